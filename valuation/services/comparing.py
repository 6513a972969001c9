"""How two runs differ in the model's own figures."""

from typing import Any

from django.db import connection

from parcelsight.summary import Summary
from valuation.models import Run
from valuation.services.remembering import remembered

BAND_EDGES = [-0.2, -0.1, -0.05, -0.01, 0.01, 0.05, 0.1, 0.2]
LARGEST_CHANGES = 25
_PAIRS = """
    SELECT parcel_id, a.run_id IS NULL AS added, b.run_id IS NULL AS dropped,
           a.price AS before, b.price AS after, a.price + b.price IS NOT NULL AS paired,
           a.condition AS condition_before, b.condition AS condition_after,
           coalesce(b.property_class, a.property_class) AS class,
           width_bucket(b.price::float8 / nullif(a.price, 0) - 1, %(edges)s::float8[]) AS band
    FROM (SELECT * FROM valuation_estimate WHERE run_id = %(before)s) a
    FULL JOIN (SELECT * FROM valuation_estimate WHERE run_id = %(after)s) b USING (parcel_id)
"""
_TOTALS = f"""
    SELECT class, band, grouping(class) AS all_classes, grouping(band) AS all_bands,
           count(*) FILTER (WHERE paired) AS parcels,
           sum(before) FILTER (WHERE paired)::bigint AS before,
           sum(after) FILTER (WHERE paired)::bigint AS after,
           count(*) FILTER (WHERE before <> after) AS repriced,
           count(*) FILTER (WHERE condition_before <> condition_after) AS regraded,
           count(*) FILTER (WHERE before IS NULL AND after IS NOT NULL) AS gained_price,
           count(*) FILTER (WHERE before IS NOT NULL AND after IS NULL) AS lost_price,
           count(*) FILTER (WHERE added) AS added, count(*) FILTER (WHERE dropped) AS dropped
    FROM ({_PAIRS}) pairs GROUP BY GROUPING SETS ((), (class), (band)) ORDER BY parcels DESC, class
"""
_LARGEST = f"""
    SELECT parcel_id, before, after, condition_before, condition_after FROM ({_PAIRS}) pairs
    WHERE before <> after ORDER BY abs(after - before) DESC, parcel_id LIMIT {LARGEST_CHANGES}
"""


def usual_baseline(run: Run) -> Run | None:
    """The published run, or else the one before."""
    runs = run.jurisdiction.runs.exclude(pk=run.pk)
    return runs.filter(published=True).first() or runs.filter(pk__lt=run.pk).first()


def compare_runs(before: Run, after: Run) -> Summary:
    """Totals count the parcels that have a price in both."""

    def compare() -> Summary:
        keys = {"before": before.pk, "after": after.pk, "edges": BAND_EDGES}
        totals = _changes(_TOTALS, keys)
        bands = {row["band"]: row["parcels"] for row in totals if not row["all_bands"]}
        return {
            "whole": next(row for row in totals if row["all_classes"] and row["all_bands"]),
            "classes": [row for row in totals if not row["all_classes"] and row["parcels"]],
            "bands": [bands.get(band, 0) for band in range(len(BAND_EDGES) + 1)],
            "largest": _changes(_LARGEST, keys),
        }

    return remembered(compare, before.pk, before.created, after.pk, after.created)


def _changes(query: str, keys: dict[str, Any]) -> list[Summary]:
    with connection.cursor() as cursor:
        cursor.execute(query, keys)
        names = [column.name for column in cursor.description]
        rows = [dict(zip(names, row, strict=True)) for row in cursor]
    for row in rows:
        row["change"] = row["after"] - row["before"] if row["before"] is not None else None
        row["share"] = row["change"] / row["before"] if row["before"] else None
    return rows
