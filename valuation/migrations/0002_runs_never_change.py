from django.db import migrations

GUARDS = """
CREATE FUNCTION valuation_guard_run() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF TG_OP = 'DELETE' THEN
        IF OLD.sealed THEN
            RAISE integrity_constraint_violation USING MESSAGE = 'A run is never deleted.';
        END IF;
        RETURN OLD;
    END IF;
    IF OLD.sealed AND (
        to_jsonb(NEW) - 'published' - 'frozen' <> to_jsonb(OLD) - 'published' - 'frozen'
        OR OLD.frozen IS NOT NULL AND NEW.frozen IS DISTINCT FROM OLD.frozen
    ) THEN
        RAISE integrity_constraint_violation USING MESSAGE = 'A run never changes.';
    END IF;
    RETURN NEW;
END $$;

CREATE TRIGGER guard BEFORE UPDATE OR DELETE ON valuation_run
FOR EACH ROW EXECUTE FUNCTION valuation_guard_run();

-- Once for each statement, so that copying in a county's estimates costs one check.
CREATE FUNCTION valuation_guard_rows() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF EXISTS (SELECT FROM valuation_run WHERE sealed AND id IN (SELECT run_id FROM touched)) THEN
        RAISE integrity_constraint_violation USING MESSAGE = 'A run never changes.';
    END IF;
    RETURN NULL;
END $$;
""" + "".join(
    f"CREATE TRIGGER guard_{event} AFTER {event} ON {table} REFERENCING {side} TABLE AS touched "
    "FOR EACH STATEMENT EXECUTE FUNCTION valuation_guard_rows();"
    for table in ("valuation_estimate", "valuation_mapcell")
    for event, side in (("insert", "NEW"), ("update", "OLD"), ("delete", "OLD"))
)


class Migration(migrations.Migration):
    dependencies = [("valuation", "0001_initial")]
    operations = [
        migrations.RunSQL(
            [GUARDS], "DROP FUNCTION valuation_guard_run, valuation_guard_rows CASCADE"
        )
    ]
