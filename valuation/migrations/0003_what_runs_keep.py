import django.db.models.deletion
from django.db import migrations, models

GUARDS = "".join(
    f"CREATE TRIGGER guard_{event} AFTER {event} ON valuation_study REFERENCING {side} TABLE AS touched "
    "FOR EACH STATEMENT EXECUTE FUNCTION valuation_guard_rows();"
    for event, side in (("insert", "NEW"), ("update", "OLD"), ("delete", "OLD"))
)


class Migration(migrations.Migration):
    dependencies = [
        ("parcels", "0002_audit_trail"),
        ("valuation", "0002_runs_never_change"),
    ]

    operations = [
        migrations.CreateModel(
            name="Study",
            fields=[
                (
                    "run",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        primary_key=True,
                        related_name="study",
                        serialize=False,
                        to="valuation.run",
                    ),
                ),
                ("summary", models.JSONField(null=True)),
                ("reason", models.TextField(blank=True, help_text="Why there is no summary.")),
            ],
        ),
        migrations.AddField(
            model_name="estimate",
            name="adjusted_sale_price",
            field=models.BigIntegerField(
                help_text="Its last sale in the ratio study, at the valuation date.", null=True
            ),
        ),
        migrations.AddField(
            model_name="estimate",
            name="change_stake",
            field=models.BigIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="estimate",
            name="condition_before_override",
            field=models.TextField(
                blank=True,
                choices=[("A", "A, good"), ("B", "B, normal"), ("C", "C, needs repair")],
                db_default="",
            ),
        ),
        migrations.AddField(
            model_name="estimate",
            name="interval_stake",
            field=models.BigIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="estimate",
            name="living_area",
            field=models.FloatField(null=True),
        ),
        migrations.AddField(
            model_name="estimate",
            name="lot_area",
            field=models.FloatField(null=True),
        ),
        migrations.AddField(
            model_name="estimate",
            name="neighborhood",
            field=models.TextField(blank=True, db_default=""),
        ),
        migrations.AddField(
            model_name="estimate",
            name="photo_stake",
            field=models.BigIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="estimate",
            name="property_class",
            field=models.TextField(blank=True, db_default="", verbose_name="class"),
        ),
        migrations.AddField(
            model_name="estimate",
            name="roll_value",
            field=models.FloatField(help_text="The roll's total when the run was made.", null=True),
        ),
        migrations.AddField(
            model_name="estimate",
            name="stake",
            field=models.BigIntegerField(help_text="The largest of the three stakes.", null=True),
        ),
        migrations.AddField(
            model_name="estimate",
            name="wear",
            field=models.FloatField(help_text="Below 1 for A, below 2 for B, else C.", null=True),
        ),
        migrations.AddField(
            model_name="estimate",
            name="year_built",
            field=models.SmallIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="mapcell",
            name="change",
            field=models.FloatField(null=True),
        ),
        migrations.AddField(
            model_name="mapcell",
            name="price_per_area",
            field=models.FloatField(null=True),
        ),
        migrations.AddField(
            model_name="mapcell",
            name="sale_ratio",
            field=models.FloatField(null=True),
        ),
        migrations.AddField(
            model_name="mapcell",
            name="uncertainty",
            field=models.FloatField(null=True),
        ),
        migrations.AddIndex(
            model_name="estimate",
            index=models.Index(
                condition=models.Q(("stake__isnull", False)),
                fields=["run", "-stake", "parcel"],
                name="estimate_by_stake",
            ),
        ),
        migrations.AddIndex(
            model_name="estimate",
            index=models.Index(
                condition=models.Q(("change_stake__isnull", False)),
                fields=["run", "-change_stake", "parcel"],
                name="estimate_by_change_stake",
            ),
        ),
        migrations.AddIndex(
            model_name="estimate",
            index=models.Index(
                condition=models.Q(("interval_stake__isnull", False)),
                fields=["run", "-interval_stake", "parcel"],
                name="estimate_by_interval_stake",
            ),
        ),
        migrations.AddIndex(
            model_name="estimate",
            index=models.Index(
                condition=models.Q(("photo_stake__isnull", False)),
                fields=["run", "-photo_stake", "parcel"],
                name="estimate_by_photo_stake",
            ),
        ),
        migrations.RunSQL([GUARDS], migrations.RunSQL.noop),
    ]
