import django.db.models.functions.comparison
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("parcels", "0003_search_indexes_and_upload_tokens"),
        ("valuation", "0005_pin_chip_scales"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="estimate",
            index=models.Index(
                models.F("run"),
                models.OrderBy(
                    django.db.models.functions.comparison.Coalesce("roll_value", 0.0),
                    descending=True,
                ),
                models.F("parcel"),
                condition=models.Q(("price__isnull", True)),
                name="estimate_unpriced",
            ),
        ),
    ]
