"""One parcel's `SHOWN_FIELDS` in one prepared query, for the route that is asked most."""

from typing import Any

from parcels.models import Jurisdiction
from parcelsight.database.prepared import Prepared, argument, sql_of
from valuation.models import Run
from valuation.services.figures import SHOWN_FIELDS, parcels_with_figures
from valuation.services.per_run import per_run
from valuation.services.runs import STATE, current_run, current_state

Figures = dict[str, Any] | None
_LAST_CURRENT: dict[int, Run | None] = {}


def current_figures(jurisdiction: Jurisdiction, id: str) -> tuple[Run | None, Figures]:
    """The query reads the run that was current last time, and tells whether it still is."""
    if run := _LAST_CURRENT.get(jurisdiction.pk):
        row = _by_id(jurisdiction, run).first(id)
        if row and row[len(SHOWN_FIELDS) :] == tuple(getattr(run, name) for name in STATE):
            return run, dict(zip(SHOWN_FIELDS, row, strict=False))
    run = _LAST_CURRENT[jurisdiction.pk] = current_run(jurisdiction)
    return run, shown_figures(jurisdiction, run, id)


def shown_figures(jurisdiction: Jurisdiction, run: Run | None, id: str) -> Figures:
    row = _by_id(jurisdiction, run).first(id)
    return row and dict(zip(SHOWN_FIELDS, row, strict=False))


@per_run
def _by_id(jurisdiction: Jurisdiction, run: Run | None) -> Prepared:
    parcel = parcels_with_figures(jurisdiction, run).filter(account=argument(1))
    return Prepared(
        f"SELECT * FROM ({sql_of(parcel.values(*SHOWN_FIELDS))}) figures "
        f"LEFT JOIN ({sql_of(current_state(jurisdiction.pk))}) state ON true"
    )
