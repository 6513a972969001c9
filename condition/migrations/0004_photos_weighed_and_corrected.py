import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("condition", "0003_model_status"),
        ("imagery", "0006_photos_weighed_and_corrected"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        # A finding that a photo shows no building is a person's answer, which imports leave alone.
        migrations.RunSQL(
            [
                "SET CONSTRAINTS ALL IMMEDIATE",
                "UPDATE imagery_photo photo SET graded_by_id = author_id FROM condition_dismissal "
                "WHERE photo_id = photo.id AND grade = ''",
            ],
            migrations.RunSQL.noop,
        ),
        migrations.AlterField(
            model_name="conditionmodelrecord",
            name="status",
            field=models.CharField(
                choices=[
                    ("calibrated", "overrules the roll's grade where it is more likely right"),
                    ("uncalibrated", "used where the roll has no grade"),
                    ("unused", "not used, as it did not beat guessing"),
                ]
            ),
        ),
        migrations.CreateModel(
            name="Offer",
            fields=[
                (
                    "picture",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="imagery.picture",
                    ),
                ),
                ("expires", models.DateTimeField()),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
    ]
