"""Photos that were stored before fingerprints were get theirs."""

from django.core.files.storage import default_storage
from django.db import migrations

# A featureless fingerprint matches no other.
BLANK = bytes(12 * 12 * 3)


def add_fingerprints(apps, schema_editor):
    pictures = apps.get_model("imagery", "Picture").objects
    for picture in pictures.filter(fingerprint=None, photos__isnull=False).distinct():
        from imagery.core.pictures import fingerprint_of
        from parcelsight.errors import InputError

        digest = picture.digest
        try:
            name = f"pictures/{digest[:2]}/{digest[2:4]}/{digest}.{picture.format}"
            with default_storage.open(name) as file:
                picture.fingerprint = fingerprint_of(file.read())
        except (FileNotFoundError, InputError):
            # A lost file must not keep the whole database from opening.
            picture.fingerprint = BLANK
        picture.save(update_fields=["fingerprint"])


class Migration(migrations.Migration):
    dependencies = [("imagery", "0003_chips_and_backgrounds")]
    operations = [migrations.RunPython(add_fingerprints, migrations.RunPython.noop)]
