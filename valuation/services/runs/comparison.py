"""How two runs differ, each with the overrides that it shows."""

from valuation.core.runs.columns import Column
from valuation.core.runs.comparison import Comparison, compare_columns, with_overrides
from valuation.models import Run
from valuation.services.runs.cache import on_disk
from valuation.services.runs.columns import column_of
from valuation.services.runs.reader import RunReader


def usual_baseline(reader: RunReader) -> Run | None:
    """The published run, or else the latest before this one that the user may see."""
    number = reader.required_run.pk
    others = reader.runs().exclude(pk=number)
    return others.filter(published=True).first() or others.filter(pk__lt=number).first()


def compare_runs(before: RunReader, after: RunReader) -> Comparison:
    def compare() -> Comparison:
        return compare_columns(_shown(before), _shown(after, "property_class"))

    comparison, _ = on_disk(compare, after.jurisdiction, [before.required_run, after.required_run])
    assert comparison
    return comparison


def _shown(reader: RunReader, *more: str) -> dict[str, Column]:
    names = ("parcel_id", "price", "condition", *more)
    columns = {name: column_of(reader.required_run, name) for name in names}
    return with_overrides(columns, reader.overrides().values_list("parcel", "price", "condition"))
