from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("imagery", "0005_import_history"),
    ]

    operations = [
        migrations.AddField(
            model_name="photo",
            name="is_finding",
            field=models.BooleanField(
                db_default=False,
                help_text="Its grade is a field check's, and only teaches the grader.",
            ),
        ),
        migrations.AddField(
            model_name="photo",
            name="is_redated",
            field=models.BooleanField(db_default=False),
        ),
        migrations.AddField(
            model_name="photo",
            name="is_vouched_for",
            field=models.BooleanField(db_default=False, help_text="It is no stock picture."),
        ),
        migrations.AddField(
            model_name="photo",
            name="set_aside",
            field=models.TextField(
                blank=True,
                choices=[
                    ("stock", "The same picture is on parcels that are not one building."),
                    ("future", "Its date lies in the future."),
                    ("removed", "An analyst removed it."),
                ],
                db_default="",
            ),
        ),
    ]
