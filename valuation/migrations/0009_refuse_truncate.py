"""TRUNCATE fires none of the triggers that guard runs and the audit trail."""

from django.db import migrations

GUARDS = """
CREATE FUNCTION valuation_guard_truncate() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE integrity_constraint_violation
    USING MESSAGE = 'Runs, overrides and the audit trail are never emptied.';
END $$;
""" + "".join(
    f"CREATE TRIGGER guard_truncate BEFORE TRUNCATE ON {table} "
    "EXECUTE FUNCTION valuation_guard_truncate();"
    for table in (
        "parcels_auditentry",
        "valuation_estimate",
        "valuation_frozenrecord",
        "valuation_mapcell",
        "valuation_override",
        "valuation_publication",
        "valuation_run",
        "valuation_study",
    )
)


class Migration(migrations.Migration):
    dependencies = [("valuation", "0008_columns_and_more_jobs")]
    operations = [migrations.RunSQL([GUARDS], "DROP FUNCTION valuation_guard_truncate CASCADE")]
