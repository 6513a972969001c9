"""A run's guards yield only once its jurisdiction is gone, which a frozen run prevents."""

from django.db import migrations

GUARDS = """
CREATE FUNCTION valuation_guard_jurisdiction() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF EXISTS (SELECT FROM valuation_run WHERE jurisdiction_id = OLD.id AND frozen IS NOT NULL) THEN
        RAISE integrity_constraint_violation USING MESSAGE = 'A frozen run is never deleted.';
    END IF;
    RETURN OLD;
END $$;

CREATE TRIGGER guard BEFORE DELETE OR UPDATE OF id ON parcels_jurisdiction
FOR EACH ROW EXECUTE FUNCTION valuation_guard_jurisdiction();

DROP TRIGGER guard ON valuation_run;
CREATE TRIGGER guard BEFORE UPDATE ON valuation_run
FOR EACH ROW EXECUTE FUNCTION valuation_guard_run();
CREATE TRIGGER guard_delete BEFORE DELETE ON valuation_run
FOR EACH ROW WHEN (parcels_has_jurisdiction(OLD.jurisdiction_id))
EXECUTE FUNCTION valuation_guard_run();

-- Once for each statement, as an undo may delete a county.
CREATE FUNCTION valuation_guard_parcels() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF (SELECT count(*) FROM valuation_run run
        JOIN parcels_jurisdiction ON parcels_jurisdiction.id = run.jurisdiction_id
        JOIN touched ON touched.jurisdiction_id = run.jurisdiction_id
        JOIN valuation_estimate ON run_id = run.id AND parcel_id = touched.id) > 0 THEN
        RAISE foreign_key_violation USING MESSAGE = 'A valued parcel is retired, never deleted.';
    END IF;
    RETURN NULL;
END $$;

DROP TRIGGER guard_estimates ON parcels_parcel;
CREATE TRIGGER guard_estimates AFTER UPDATE OF id ON parcels_parcel
FOR EACH ROW EXECUTE FUNCTION valuation_guard_parcel();
CREATE TRIGGER guard_delete AFTER DELETE ON parcels_parcel REFERENCING OLD TABLE AS touched
FOR EACH STATEMENT EXECUTE FUNCTION valuation_guard_parcels();

-- A picture that a frozen run shows is still served after its photo or chip has gone.
CREATE FUNCTION valuation_keep_frozen_pictures() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO imagery_frozenpicture (jurisdiction_id, picture_id)
    SELECT DISTINCT run.jurisdiction_id, picture_id
    FROM valuation_run run JOIN valuation_frozenrecord record ON record.run_id = run.id
    JOIN touched USING (parcel_id)
    WHERE run.frozen IS NOT NULL
      AND pictures @> jsonb_build_array(jsonb_build_object('digest', picture_id))
    ON CONFLICT DO NOTHING;
    RETURN NULL;
END $$;
""" + "".join(
    f"CREATE TRIGGER keep_frozen AFTER DELETE ON {table} REFERENCING OLD TABLE AS touched "
    "FOR EACH STATEMENT EXECUTE FUNCTION valuation_keep_frozen_pictures();"
    for table in ("imagery_photo", "imagery_tile")
)
GUARDS_OFF = """
DROP FUNCTION valuation_guard_jurisdiction, valuation_guard_parcels,
    valuation_keep_frozen_pictures CASCADE;
DROP TRIGGER guard_delete ON valuation_run;
CREATE OR REPLACE TRIGGER guard BEFORE UPDATE OR DELETE ON valuation_run
FOR EACH ROW EXECUTE FUNCTION valuation_guard_run();
CREATE OR REPLACE TRIGGER guard_estimates AFTER DELETE OR UPDATE OF id ON parcels_parcel
FOR EACH ROW EXECUTE FUNCTION valuation_guard_parcel();
"""


class Migration(migrations.Migration):
    dependencies = [
        ("imagery", "0005_import_history"),
        ("valuation", "0016_totals_of_earlier_runs"),
    ]
    operations = [migrations.RunSQL([GUARDS], [GUARDS_OFF])]
