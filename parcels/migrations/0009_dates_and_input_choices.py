import django.db.models.functions.comparison
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("parcels", "0008_plain_address_index"),
    ]

    operations = [
        migrations.AddField(
            model_name="jurisdiction",
            name="input_choices",
            field=models.JSONField(db_default={}, default=dict, editable=False),
        ),
        migrations.AddField(
            model_name="jurisdiction",
            name="sales_from",
            field=models.DateField(
                blank=True,
                help_text="Blank means six years back, or further for 500 sales.",
                null=True,
            ),
        ),
        migrations.AddField(
            model_name="jurisdiction",
            name="sales_to",
            field=models.DateField(
                blank=True,
                help_text="It may be after the valuation date, which a blank means.",
                null=True,
            ),
        ),
        migrations.AddField(
            model_name="jurisdiction",
            name="valuation_date",
            field=models.DateField(
                blank=True, help_text="Blank means the day of the latest valid sale.", null=True
            ),
        ),
        migrations.AddConstraint(
            model_name="jurisdiction",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    (
                        "sales_from__lte",
                        django.db.models.functions.comparison.Coalesce(
                            "sales_to", "valuation_date"
                        ),
                    )
                ),
                name="sales_window_runs_forwards",
                violation_error_message="The sales window must begin before it ends.",
            ),
        ),
    ]
