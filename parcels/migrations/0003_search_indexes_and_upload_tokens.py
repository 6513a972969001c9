import datetime

import django.contrib.postgres.indexes
import django.db.models.functions.comparison
import django.db.models.functions.text
from django.conf import settings
from django.contrib.postgres.operations import TrigramExtension
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("parcels", "0002_audit_trail"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        TrigramExtension(),
        migrations.AddField(
            model_name="token",
            name="may_upload",
            field=models.BooleanField(default=False, help_text="It may add photos."),
        ),
        migrations.AddIndex(
            model_name="parcel",
            index=models.Index(
                django.db.models.functions.text.Upper("account"), name="parcel_by_start_of_id"
            ),
        ),
        migrations.AddIndex(
            model_name="parcel",
            index=django.contrib.postgres.indexes.GinIndex(
                django.contrib.postgres.indexes.OpClass(
                    django.db.models.functions.text.Upper("address"), "gin_trgm_ops"
                ),
                name="parcel_by_address",
            ),
        ),
        migrations.AddIndex(
            model_name="sale",
            index=models.Index(
                models.F("jurisdiction"),
                django.db.models.functions.comparison.Coalesce(
                    "date", models.Value(datetime.date(1, 1, 1))
                ),
                models.F("id"),
                name="sale_by_day",
            ),
        ),
        migrations.AddIndex(
            model_name="sale",
            index=models.Index(
                condition=models.Q(
                    ("decision__isnull", True),
                    ("rule__in", ["outlier", "likely_multi_parcel", "conflict"]),
                ),
                fields=["jurisdiction"],
                name="sale_held",
            ),
        ),
        migrations.AddIndex(
            model_name="sale",
            index=models.Index(
                condition=models.Q(("decision__isnull", False)),
                fields=["jurisdiction"],
                name="sale_decided",
            ),
        ),
        migrations.AddIndex(
            model_name="sale",
            index=models.Index(
                condition=models.Q(("deed", ""), _negated=True),
                fields=["deed"],
                name="sale_by_deed",
            ),
        ),
    ]
