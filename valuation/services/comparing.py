"""How two runs differ in the model's own figures."""

from parcelsight.summary import Summary
from valuation.core.comparison import compare_columns
from valuation.models import Run
from valuation.services.columns import column_of
from valuation.services.remembering import remembered


def usual_baseline(run: Run) -> Run | None:
    """The published run, or else the one before."""
    runs = run.jurisdiction.runs.exclude(pk=run.pk)
    return runs.filter(published=True).first() or runs.filter(pk__lt=run.pk).first()


def compare_runs(before: Run, after: Run) -> Summary:
    def compare() -> Summary:
        names = ("parcel_id", "price", "condition")
        return compare_columns(
            {name: column_of(before, name) for name in names},
            {name: column_of(after, name) for name in (*names, "property_class")},
        )

    return remembered(compare, before.pk, before.created, after.pk, after.created)
