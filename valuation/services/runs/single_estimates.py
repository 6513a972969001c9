"""One parcel's `ESTIMATE_ANSWER` in one prepared query, for the route that is asked most."""

from parcels.models import Jurisdiction
from parcelsight.database.prepared import Prepared, argument, sql_of
from valuation.models import Run
from valuation.services.runs.cache import in_memory
from valuation.services.runs.figures import ESTIMATE_ANSWER, Figures
from valuation.services.runs.reader import RunReader, current_state_sql

_LAST_CURRENT: dict[int, Run | None] = {}


def current_figures(jurisdiction: Jurisdiction, id: str) -> tuple[Run | None, Figures | None]:
    """Reads the run that was current last time, in a query that also tells whether it still is."""
    if run := _LAST_CURRENT.get(jurisdiction.pk):
        row = _by_id(jurisdiction, run).first(id)
        if row and row[len(ESTIMATE_ANSWER) :] == run.state:
            return run, dict(zip(ESTIMATE_ANSWER, row, strict=False))
    reader = RunReader.open(jurisdiction)
    _LAST_CURRENT[jurisdiction.pk] = reader.run
    return reader.run, shown_figures(reader, id)


def shown_figures(reader: RunReader, id: str) -> Figures | None:
    row = _by_id(reader.jurisdiction, reader.run).first(id)
    return row and dict(zip(ESTIMATE_ANSWER, row, strict=False))


@in_memory()
def _by_id(jurisdiction: Jurisdiction, run: Run | None) -> Prepared:
    parcel = RunReader(jurisdiction, run).parcels(details=False).filter(account=argument(1))
    return Prepared(
        f"SELECT * FROM ({sql_of(parcel.values(*ESTIMATE_ANSWER))}) figures "
        f"LEFT JOIN ({current_state_sql(jurisdiction.pk)}) state ON true"
    )
