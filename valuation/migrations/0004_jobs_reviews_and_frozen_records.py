import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

GUARDS = """
CREATE FUNCTION valuation_guard_records() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF EXISTS (
        SELECT FROM valuation_run WHERE frozen IS NOT NULL AND id IN (SELECT run_id FROM touched)
    ) THEN
        RAISE integrity_constraint_violation USING MESSAGE = 'A frozen run never changes.';
    END IF;
    RETURN NULL;
END $$;

-- An override as a frozen run shows it, or null if it came after every freeze.
CREATE FUNCTION valuation_as_frozen(override valuation_override) RETURNS jsonb LANGUAGE sql AS $$
    SELECT to_jsonb(override) || jsonb_build_object(
        'withdrawn', CASE WHEN override.withdrawn <= max(frozen) THEN override.withdrawn END)
    FROM valuation_run JOIN parcels_parcel parcel USING (jurisdiction_id)
    WHERE parcel.id = override.parcel_id HAVING override.created <= max(frozen)
$$;

CREATE FUNCTION valuation_guard_override() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF valuation_as_frozen(OLD) IS DISTINCT FROM valuation_as_frozen(NEW) THEN
        RAISE integrity_constraint_violation USING MESSAGE = 'A frozen run never changes.';
    END IF;
    RETURN NULL;
END $$;

CREATE TRIGGER guard AFTER INSERT OR UPDATE OR DELETE ON valuation_override
FOR EACH ROW EXECUTE FUNCTION valuation_guard_override();

CREATE FUNCTION valuation_guard_model() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF EXISTS (
        SELECT FROM valuation_run run
        WHERE frozen IS NOT NULL AND (to_jsonb(run) ->> TG_ARGV[0])::bigint = OLD.id
    ) THEN
        RAISE integrity_constraint_violation USING MESSAGE = 'A frozen run never changes.';
    END IF;
    RETURN NULL;
END $$;
"""
GUARDS += "".join(
    f"CREATE TRIGGER guard_{name} AFTER {event} ON valuation_frozenrecord REFERENCING {side} TABLE AS touched "
    "FOR EACH STATEMENT EXECUTE FUNCTION valuation_guard_records();"
    for name, event, side in (
        ("insert", "INSERT", "NEW"),
        ("update", "UPDATE", "OLD"),
        ("move", "UPDATE", "NEW"),
        ("delete", "DELETE", "OLD"),
    )
)
GUARDS += "".join(
    f"CREATE TRIGGER guard AFTER UPDATE ON {app}_{kind}modelrecord "
    f"FOR EACH ROW EXECUTE FUNCTION valuation_guard_model('{kind}_model_id');"
    for app, kind in (("valuation", "price"), ("valuation", "discount"), ("condition", "condition"))
)
GUARDS_OFF = """
DROP FUNCTION valuation_guard_records, valuation_guard_override, valuation_as_frozen,
    valuation_guard_model CASCADE
"""


class Migration(migrations.Migration):
    dependencies = [
        ("parcels", "0003_search_indexes_and_upload_tokens"),
        ("valuation", "0003_what_runs_keep"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="FrozenRecord",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "run",
                        "parcel",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("address", models.TextField(blank=True)),
                ("longitude", models.FloatField(null=True)),
                ("latitude", models.FloatField(null=True)),
                (
                    "pictures",
                    models.JSONField(
                        help_text="Each one's kind, digest and date taken.", null=True
                    ),
                ),
                (
                    "sales",
                    models.JSONField(help_text="Each valid sale's date and price.", null=True),
                ),
                (
                    "parcel",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="parcels.parcel",
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="records",
                        to="valuation.run",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Review",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "outcome",
                    models.TextField(
                        choices=[("cleared", "Cleared"), ("field_check", "Field Check")]
                    ),
                ),
                ("note", models.TextField(blank=True)),
                ("price", models.BigIntegerField(null=True)),
                (
                    "doubted_photo",
                    models.BooleanField(help_text="The photo already contradicted the record."),
                ),
                ("created", models.DateTimeField(auto_now_add=True)),
                (
                    "author",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "parcel",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="review",
                        to="parcels.parcel",
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="reviews",
                        to="valuation.run",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Job",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.TextField(
                        choices=[("revaluation", "Revaluation"), ("export", "Export")]
                    ),
                ),
                ("options", models.JSONField(default=dict)),
                (
                    "actor",
                    models.TextField(
                        blank=True, help_text="Who started it. Blank for the command line."
                    ),
                ),
                (
                    "process_id",
                    models.IntegerField(help_text="Empty for the command line.", null=True),
                ),
                (
                    "state",
                    models.TextField(
                        choices=[("running", "Running"), ("done", "Done"), ("failed", "Failed")],
                        default="running",
                    ),
                ),
                ("summary", models.JSONField(null=True)),
                ("error", models.TextField(blank=True)),
                ("started", models.DateTimeField(auto_now_add=True)),
                ("ended", models.DateTimeField(null=True)),
                (
                    "jurisdiction",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="jobs",
                        to="parcels.jurisdiction",
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="jobs",
                        to="valuation.run",
                    ),
                ),
            ],
            options={
                "ordering": ["-id"],
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("state", "running")),
                        fields=("jurisdiction", "kind"),
                        name="one_running_job_of_a_kind",
                    )
                ],
            },
        ),
        migrations.RunSQL([GUARDS], GUARDS_OFF),
    ]
