from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("valuation", "0017_guards_for_undo_and_deletion"),
    ]

    operations = [
        migrations.AddField(
            model_name="estimate",
            name="predicted_probability",
            field=models.FloatField(null=True),
        ),
    ]
