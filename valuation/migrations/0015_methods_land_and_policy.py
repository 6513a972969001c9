import django.contrib.gis.db.models.fields
import django.db.models.deletion
import django.db.models.expressions
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("parcels", "0005_revisions_and_account_origins"),
        ("valuation", "0014_complete_earlier_runs"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Factor",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("multiplier", models.FloatField()),
                ("property_class", models.TextField(blank=True, verbose_name="class")),
                ("neighborhood", models.TextField(blank=True)),
                (
                    "area",
                    django.contrib.gis.db.models.fields.PolygonField(
                        blank=True, null=True, spatial_index=False, srid=4326
                    ),
                ),
                ("reason", models.TextField()),
                ("actor", models.TextField()),
                ("created", models.DateTimeField(auto_now_add=True)),
                ("withdrawn", models.DateTimeField(blank=True, null=True)),
            ],
            options={
                "ordering": ["-id"],
            },
        ),
        migrations.CreateModel(
            name="MethodModelRecord",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("method", models.CharField(max_length=100)),
                ("settings", models.JSONField()),
                ("seed", models.BigIntegerField()),
                ("input_digest", models.CharField(max_length=64)),
                (
                    "scores",
                    models.JSONField(help_text="Measured on data that the model never saw."),
                ),
                ("report", models.FileField(max_length=200, upload_to="")),
                ("file", models.FileField(max_length=200, upload_to="")),
                ("format_version", models.SmallIntegerField(default=1)),
                ("created", models.DateTimeField(auto_now_add=True)),
            ],
            options={
                "verbose_name": "method model",
                "ordering": ["-id"],
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="OverrideImport",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("source", models.TextField()),
                ("actor", models.TextField(blank=True)),
                (
                    "created",
                    models.DateTimeField(
                        help_text="Also when the overrides that it replaced ended."
                    ),
                ),
                ("undone", models.DateTimeField(null=True)),
            ],
            options={
                "ordering": ["-id"],
            },
        ),
        migrations.CreateModel(
            name="RollPolicy",
            fields=[
                (
                    "jurisdiction",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="parcels.jurisdiction",
                    ),
                ),
                (
                    "assessment_level",
                    models.FloatField(
                        default=1,
                        help_text="The share of market value that is assessed, as in 0.4.",
                    ),
                ),
                ("class_levels", models.JSONField(blank=True, default=dict)),
                (
                    "rounding",
                    models.PositiveIntegerField(
                        default=1, help_text="Assessed values are multiples of this, as in 100."
                    ),
                ),
                (
                    "appeal_text",
                    models.TextField(
                        blank=True,
                        help_text="It ends every notice.",
                        max_length=1500,
                        verbose_name="how to appeal",
                    ),
                ),
                (
                    "method_choices",
                    models.JSONField(default=dict, help_text="By group, an analyst's method."),
                ),
            ],
        ),
        migrations.CreateModel(
            name="RollTotals",
            fields=[
                (
                    "run",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        primary_key=True,
                        related_name="totals",
                        serialize=False,
                        to="valuation.run",
                    ),
                ),
                ("rows", models.JSONField(help_text="Each is a `Total`.")),
            ],
        ),
        migrations.RemoveIndex(
            model_name="estimate",
            name="estimate_by_value_at_risk",
        ),
        migrations.AddField(
            model_name="estimate",
            name="far_off",
            field=models.BooleanField(
                help_text="True if it is far off the roll's value.", null=True
            ),
        ),
        migrations.AddField(
            model_name="estimate",
            name="land_price",
            field=models.BigIntegerField(help_text="The rest is the building's.", null=True),
        ),
        migrations.AddField(
            model_name="estimate",
            name="method_reason",
            field=models.TextField(blank=True, db_default=""),
        ),
        migrations.AddField(
            model_name="estimate",
            name="price_method",
            field=models.TextField(
                blank=True,
                choices=[("market", "Market"), ("cost", "Cost"), ("trend", "Trend")],
                db_default="market",
            ),
        ),
        migrations.AddField(
            model_name="estimate",
            name="roll_building_value",
            field=models.FloatField(null=True),
        ),
        migrations.AddField(
            model_name="estimate",
            name="roll_land_value",
            field=models.FloatField(null=True),
        ),
        migrations.AddField(
            model_name="estimate",
            name="steps",
            field=models.JSONField(
                help_text="What was added to the method's first figure.", null=True
            ),
        ),
        migrations.AddField(
            model_name="frozenstudy",
            name="assessment",
            field=models.JSONField(help_text="The office's levels and rounding then.", null=True),
        ),
        migrations.AddField(
            model_name="mapcell",
            name="land_price",
            field=models.FloatField(null=True),
        ),
        migrations.AlterField(
            model_name="override",
            name="author",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddIndex(
            model_name="estimate",
            index=models.Index(
                models.F("run"),
                models.OrderBy(
                    django.db.models.expressions.CombinedExpression(
                        models.F("value_at_risk"),
                        "+",
                        models.Case(models.When(far_off=True, then=1000000000000000), default=0),
                    ),
                    descending=True,
                ),
                models.F("parcel"),
                condition=models.Q(("value_at_risk__isnull", False)),
                name="estimate_by_rank",
            ),
        ),
        migrations.AddConstraint(
            model_name="estimate",
            constraint=models.CheckConstraint(
                condition=models.Q(("land_price__gte", 0), ("land_price__lte", models.F("price"))),
                name="land_is_part_of_the_price",
            ),
        ),
        migrations.AddField(
            model_name="factor",
            name="jurisdiction",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="factors",
                to="parcels.jurisdiction",
            ),
        ),
        migrations.AddField(
            model_name="methodmodelrecord",
            name="jurisdiction",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="parcels.jurisdiction",
            ),
        ),
        migrations.AddField(
            model_name="run",
            name="method_model",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                to="valuation.methodmodelrecord",
            ),
        ),
        migrations.AddField(
            model_name="overrideimport",
            name="jurisdiction",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT,
                related_name="override_imports",
                to="parcels.jurisdiction",
            ),
        ),
        migrations.AddField(
            model_name="override",
            name="batch",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="overrides",
                to="valuation.overrideimport",
            ),
        ),
        migrations.AddConstraint(
            model_name="rollpolicy",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("assessment_level__gt", 0), ("assessment_level__lte", 2), ("rounding__gt", 0)
                ),
                name="level_and_rounding_are_possible",
                violation_error_message="The level lies above 0 and up to 2, and rounding above 0.",
            ),
        ),
        migrations.AddConstraint(
            model_name="factor",
            constraint=models.CheckConstraint(
                condition=models.Q(("multiplier__range", (0.1, 10))), name="factor_is_plausible"
            ),
        ),
    ]
