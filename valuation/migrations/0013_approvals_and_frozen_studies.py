import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

GUARDS = """
CREATE OR REPLACE FUNCTION valuation_guard_run() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    may_change text[] := CASE WHEN OLD.frozen IS NULL
        THEN ARRAY['published', 'frozen', 'frozen_while_published'] ELSE ARRAY['published'] END;
BEGIN
    IF TG_OP = 'DELETE' THEN
        IF OLD.sealed THEN
            RAISE integrity_constraint_violation USING MESSAGE = 'A run is never deleted.';
        END IF;
        RETURN OLD;
    END IF;
    IF OLD.sealed AND to_jsonb(NEW) - may_change <> to_jsonb(OLD) - may_change THEN
        RAISE integrity_constraint_violation USING MESSAGE = 'A run never changes.';
    END IF;
    RETURN NEW;
END $$;

-- An override as it was at the last freeze, or null if it came later.
CREATE OR REPLACE FUNCTION valuation_as_frozen(override valuation_override) RETURNS jsonb
LANGUAGE sql AS $$
    SELECT to_jsonb(override) || jsonb_build_object(
        'withdrawn', CASE WHEN override.withdrawn <= max(frozen) THEN override.withdrawn END,
        'approved', CASE WHEN override.approved <= max(frozen) THEN override.approved END,
        'withdrawal_approved',
        CASE WHEN override.withdrawal_approved <= max(frozen) THEN override.withdrawal_approved END)
    FROM valuation_run JOIN parcels_parcel parcel USING (jurisdiction_id)
    WHERE parcel.id = override.parcel_id HAVING override.created <= max(frozen)
$$;

CREATE TRIGGER guard_truncate BEFORE TRUNCATE ON valuation_frozenstudy
EXECUTE FUNCTION valuation_guard_truncate();
""" + "".join(
    f"CREATE TRIGGER guard_{event} AFTER {event} ON valuation_frozenstudy REFERENCING {side} TABLE AS touched "
    "FOR EACH STATEMENT EXECUTE FUNCTION valuation_guard_records();"
    for event, side in (("insert", "NEW"), ("update", "OLD"), ("delete", "OLD"))
)


class Migration(migrations.Migration):
    dependencies = [
        ("parcels", "0005_revisions_and_account_origins"),
        ("valuation", "0012_the_fields_own_names"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="FrozenStudy",
            fields=[
                (
                    "run",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        primary_key=True,
                        related_name="frozen_study",
                        serialize=False,
                        to="valuation.run",
                    ),
                ),
                ("summary", models.JSONField(null=True)),
                ("reason", models.TextField(blank=True, help_text="Why there is no summary.")),
            ],
        ),
        migrations.AddField(
            model_name="override",
            name="approved",
            field=models.DateTimeField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="override",
            name="withdrawal_approved",
            field=models.DateTimeField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="run",
            name="frozen_while_published",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="run",
            name="inputs_revision",
            field=models.UUIDField(help_text="The one that its models have read.", null=True),
        ),
        migrations.AddField(
            model_name="run",
            name="revision",
            field=models.UUIDField(help_text="The jurisdiction's, when it was made.", null=True),
        ),
        migrations.AlterField(
            model_name="estimate",
            name="row_hash",
            field=models.BigIntegerField(help_text="Of the records it was made from.", null=True),
        ),
        migrations.AlterField(
            model_name="estimate",
            name="value_at_risk",
            field=models.BigIntegerField(help_text="The largest of the next three.", null=True),
        ),
        migrations.AlterField(
            model_name="frozenrecord",
            name="parcel",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="frozen_records",
                to="parcels.parcel",
            ),
        ),
        migrations.AlterField(
            model_name="job",
            name="kind",
            field=models.TextField(),
        ),
        migrations.AddConstraint(
            model_name="override",
            constraint=models.UniqueConstraint(
                condition=models.Q(("approved__isnull", False), ("withdrawal_approved", None)),
                fields=("parcel",),
                name="one_published_override",
            ),
        ),
        migrations.RunSQL([GUARDS], migrations.RunSQL.noop),
    ]
