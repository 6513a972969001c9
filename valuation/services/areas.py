"""Sums up and exports the parcels in a drawn area."""

import tempfile
from pathlib import Path
from typing import Any

from django.contrib.gis.geos import Polygon
from django.db.models import BooleanField, QuerySet, Sum
from django.db.models.expressions import RawSQL

from parcels.core.roles import CONDITIONS
from parcels.models import Token, Topic
from parcels.services.audit import record
from parcelsight.database.frames import read_frame
from parcelsight.errors import InputError
from parcelsight.summary import Summary
from valuation.core.fields import MEASURES
from valuation.core.ratios import cod, rounded
from valuation.core.tiling import CELL_BITS
from valuation.models import Run
from valuation.services.exporting import write_figures
from valuation.services.figures import DETAIL_FIELDS

MOST_PARCELS = 50_000
# A county has about a thousand cells at this zoom.
_COUNTING_ZOOM = 8
_MEDIANS = ("price", "discount", *MEASURES)


def within(parcels: QuerySet[Any], area: Polygon) -> QuerySet[Any]:
    """By their centres, so that neighbouring areas share out the parcels on their border."""
    # Without `coalesce` the planner expects three parcels, and joins them accordingly.
    has_centre = RawSQL(
        "coalesce(ST_Intersects(ST_MakeValid(%s::geometry), ST_Point(longitude, latitude, 4326)), "
        "false)",
        [area.hexewkb.decode()],
        BooleanField(),
    )
    return parcels.filter(has_centre, geometry__bboverlaps=area)


def check_cells_within(run: Run, area: Polygon) -> None:
    """Refuses an area whose whole cells alone hold too many, without reading a parcel."""
    is_inside = RawSQL(
        "ST_Covers(ST_MakeValid(%s::geometry), ST_Transform(ST_TileEnvelope(%s, x, y), 4326))",
        [area.hexewkb.decode(), _COUNTING_ZOOM + CELL_BITS],
        BooleanField(),
    )
    cells = run.cells.filter(is_inside, zoom=_COUNTING_ZOOM)
    _check_count(cells.aggregate(count=Sum("parcels", default=0))["count"])


def _check_count(count: int) -> None:
    if count > MOST_PARCELS:
        raise InputError(
            f"The area holds over {MOST_PARCELS:,} parcels. Draw a smaller one, or export the run."
        )


def summarise_area(*, parcels: QuerySet[Any]) -> Summary:
    frame = read_frame(parcels[: MOST_PARCELS + 1], "condition", "override", *_MEDIANS)
    _check_count(len(frame))
    frame = frame.astype(dict.fromkeys(_MEDIANS, "float64"))
    ratios = frame["sale_ratio"].dropna().to_numpy()
    return {
        "parcels": len(frame),
        "with_price": int(frame["price"].count()),
        "overridden": int(frame["override"].count()),
        "conditions": {letter: int((frame["condition"] == letter).sum()) for letter in CONDITIONS},
        "total_price": int(frame["price"].sum()),
        **{f"median_{name}": rounded(frame[name].median()) for name in _MEDIANS},
        "sales": len(ratios),
        "cod": rounded(cod(ratios)) if len(ratios) > 1 else None,
    }


def export_area(*, run: Run, parcels: QuerySet[Any], name: str, user: Any) -> bytes:
    """The file, in the format that its name asks for."""
    _check_count(parcels[: MOST_PARCELS + 1].count())
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / name
        rows = write_figures(parcels, path, "address", *DETAIL_FIELDS)
        text = f"Exported {len(rows):,} parcels of run {run.pk} from an area of the map."
        actor = f"token {user}" if isinstance(user, Token) else user
        record(jurisdiction=run.jurisdiction, user=actor, topic=Topic.EXPORT, text=text)
        return path.read_bytes()
