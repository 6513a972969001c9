"""Sums up the parcels in a drawn area, and exports those or a list's."""

import tempfile
from pathlib import Path

from django.contrib.gis.geos import Polygon
from django.db.models import BooleanField, Sum
from django.db.models.expressions import RawSQL

from parcels.core.roles import CONDITIONS
from parcels.models import Topic
from parcels.services.audit import Actor, record
from parcelsight.database.frames import read_frame
from parcelsight.errors import InputError
from parcelsight.summary import Summary
from valuation.core.fields import MEASURES, METHOD_FIELDS, ROLL_PARTS
from valuation.core.map.grid import CELL_BITS
from valuation.core.ratio_study.statistics import cod, rounded
from valuation.models import Run
from valuation.services.runs.export import write_figures
from valuation.services.runs.figures import DETAIL_FIELDS, ParcelsWithFigures
from valuation.services.runs.reader import RunReader

MAX_PARCELS = 50_000
# A county has about a thousand cells at this zoom.
_COUNTING_ZOOM = 8
_MEDIANS = ("price", "discount", *MEASURES)


def within(parcels: ParcelsWithFigures, area: Polygon) -> ParcelsWithFigures:
    """Selects parcels by their centres, so that neighbouring areas never share one."""
    # Without `coalesce` the planner expects three parcels, and joins them accordingly.
    has_centre = RawSQL(
        "coalesce(ST_Intersects(ST_MakeValid(%s::geometry), "
        "ST_Point(parcels_parcel.longitude, parcels_parcel.latitude, 4326)), false)",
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


def _check_count(count: int, of: str = "area") -> None:
    if count > MAX_PARCELS:
        raise InputError(
            f"The {of} holds over {MAX_PARCELS:,} parcels. Narrow it down, or export the run."
        )


def summarise_area(*, parcels: ParcelsWithFigures) -> Summary:
    frame = read_frame(parcels[: MAX_PARCELS + 1], "condition", "override", *_MEDIANS)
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


def export_parcels(
    *, run: Run, parcels: ParcelsWithFigures, name: str, actor: Actor, of: str
) -> bytes:
    """The file, in the format that its name asks for. The parcels are `of` an area or a list."""
    _check_count(parcels[: MAX_PARCELS + 1].count(), of)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / name
        rows = write_figures(
            RunReader.of(run),
            parcels,
            path,
            "run_address",
            *DETAIL_FIELDS,
            *METHOD_FIELDS,
            *ROLL_PARTS,
        )
        text = f"Exported {len(rows):,} parcels of run {run.pk} from the chosen {of}."
        record(run.jurisdiction, actor, Topic.EXPORT, text)
        return path.read_bytes()
