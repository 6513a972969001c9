from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("valuation", "0022_comparable_choices"),
    ]

    operations = [
        migrations.AddField(
            model_name="publication",
            name="since",
            field=models.DateTimeField(help_text="When it was last published.", null=True),
        ),
    ]
