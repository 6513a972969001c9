"""Sums the runs that exist by class, and then guards the totals and the method models."""

from django.db import migrations

TOTALS = """
    INSERT INTO valuation_rolltotals (run_id, rows)
    SELECT run.id, coalesce(jsonb_agg(total) FILTER (WHERE total IS NOT NULL), '[]')
    FROM valuation_run run LEFT JOIN LATERAL (
        SELECT jsonb_build_array(
            property_class, method, is_new, count(*), round(coalesce(sum(roll_value), 0))::bigint,
            coalesce(sum(price), 0), coalesce(sum(price) FILTER (WHERE roll_value > 0), 0))
        FROM valuation_estimate,
        LATERAL (SELECT CASE WHEN price IS NULL THEN '' ELSE 'market' END,
                        (year_built >= extract(year FROM run.valuation_date) - 1) IS TRUE
        ) kind (method, is_new)
        WHERE run_id = run.id GROUP BY property_class, method, is_new
    ) totals (total) ON true
    GROUP BY run.id
"""
GUARDS = """
CREATE TRIGGER guard_truncate BEFORE TRUNCATE ON valuation_rolltotals
EXECUTE FUNCTION valuation_guard_truncate();
CREATE TRIGGER guard AFTER UPDATE ON valuation_methodmodelrecord
FOR EACH ROW EXECUTE FUNCTION valuation_guard_model('method_model_id');
""" + "".join(
    f"CREATE TRIGGER guard_{event} AFTER {event} ON valuation_rolltotals "
    f"REFERENCING {side} TABLE AS touched FOR EACH STATEMENT EXECUTE FUNCTION valuation_guard_rows();"
    for event, side in (("insert", "NEW"), ("update", "OLD"), ("delete", "OLD"))
)


class Migration(migrations.Migration):
    dependencies = [("valuation", "0015_methods_land_and_policy")]
    operations = [
        migrations.RunSQL(["SET CONSTRAINTS ALL IMMEDIATE", TOTALS, GUARDS], migrations.RunSQL.noop)
    ]
