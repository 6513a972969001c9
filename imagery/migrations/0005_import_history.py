import django.db.models.deletion
from django.db import migrations, models

TABLES = {"imagery_photo": "'edited by people'", "imagery_tile": ""}
KEEP = "".join(
    f"""
    CREATE TRIGGER keep_updated AFTER UPDATE ON {table}
    REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows
    FOR EACH STATEMENT EXECUTE FUNCTION parcels_keep_former_rows({argument});
    """
    for table, argument in TABLES.items()
)


class Migration(migrations.Migration):
    dependencies = [("imagery", "0004_fingerprint_every_photo"), ("parcels", "0006_import_history")]

    operations = [
        migrations.CreateModel(
            name="FrozenPicture",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "jurisdiction",
                        "picture",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                (
                    "jurisdiction",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="parcels.jurisdiction",
                    ),
                ),
                (
                    "picture",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="imagery.picture",
                    ),
                ),
            ],
        ),
        migrations.RunSQL([KEEP], [f"DROP TRIGGER keep_updated ON {table}" for table in TABLES]),
    ]
