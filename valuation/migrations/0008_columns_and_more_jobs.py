import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("valuation", "0007_publications"),
    ]

    operations = [
        migrations.AlterField(
            model_name="job",
            name="kind",
            field=models.TextField(
                choices=[
                    ("revaluation", "Revaluation"),
                    ("export", "Export"),
                    ("freeze", "Freeze"),
                    ("import", "Import"),
                    ("recount", "Recount"),
                ]
            ),
        ),
        migrations.CreateModel(
            name="RunColumn",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "run", "name", blank=True, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("name", models.TextField()),
                ("dtype", models.TextField(help_text="NumPy's name for the type of the values.")),
                ("content", models.BinaryField()),
                (
                    "labels",
                    models.JSONField(help_text="The texts that the values stand for, if they do."),
                ),
                (
                    "run",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="columns",
                        to="valuation.run",
                    ),
                ),
            ],
        ),
        # Compressing them would take longer than reading them.
        migrations.RunSQL(
            "ALTER TABLE valuation_runcolumn ALTER content SET STORAGE EXTERNAL",
            migrations.RunSQL.noop,
        ),
    ]
