"""Finds outlines and coordinates, by their content where their names say nothing."""

from itertools import combinations

from parcels.core.geometry import COORDINATE_PAIR, NORTHMOST, SOUTHMOST
from parcels.core.mapping import Columns, evaluate
from parcels.core.recognition.contents import Column, spread
from parcels.core.recognition.names import POSSIBLE
from parcels.core.recognition.search import Search
from parcels.core.table import Table
from parcels.core.text import as_text
from parcelsight.errors import InputError

# One office's parcels lie within a few degrees, and are placed to a thousandth of one.
MAX_DEGREES_ACROSS = 4
SHAPES_SAMPLED = 50
_FINE_NUMBER = r"[-+]?\d{1,3}[.,]\d{3}"


def find_location(search: Search) -> None:
    roles = search.roles
    if search.table.shapes is None and "geometry" not in roles:
        shaped = [each for each in search.free.values() if each.holds_shapes]
        # Of several geometry columns, outlines say more than points.
        search.give("geometry", max(shaped, key=lambda c: c.text.str.len().mean(), default=None))
    x, y = (None if role in roles else search.best(role) for role in "xy")
    if (x or roles.get("x")) and (y or roles.get("y")):
        search.give("x", x)
        search.give("y", y)
    elif search.table.shapes is None and not roles.keys() & {"x", "y", "geometry"}:
        _find_by_content(search)


def has_outlines(table: Table, roles: Columns) -> bool:
    if roles.get("geometry"):
        texts = as_text(spread(evaluate(table, roles["geometry"][0]).dropna(), SHAPES_SAMPLED))
        return bool((texts.str.contains("(?i)polygon|surface") | (texts.str.len() > 150)).any())
    if table.shapes is None:
        return False
    # WKB names its kind of shape after the first byte. Thousands add dimensions.
    kinds = (wkb[1:5] for wkb in spread(table.shapes.dropna(), SHAPES_SAMPLED))
    return any(int.from_bytes(kind, "little") % 2**16 % 1000 in (3, 6) for kind in kinds)


def _find_by_content(search: Search) -> None:
    pairs = [
        each
        for each in search.free.values()
        if each.cells.dtype == "str" and each.share(f"(?s).*{COORDINATE_PAIR}") > 0.5
    ]
    if pairs:
        return search.give("geometry", pairs[0])
    degrees = [each for each in search.free.values() if _holds_degrees(each)]
    order = list(search.columns)
    for first, second in combinations(degrees, 2):
        is_hinted = any(_hint(each) for each in (first, second))
        is_adjacent = order.index(second.name) - order.index(first.name) == 1
        is_far_out = max(abs(_middle(each)) for each in (first, second)) > 3 * MAX_DEGREES_ACROSS
        if is_far_out and (is_hinted or is_adjacent) and (axes := _axes(first, second)):
            search.give("x", axes[0])
            return search.give("y", axes[1])
    return None


def _holds_degrees(column: Column) -> bool:
    if not column.is_telling or "other" in column.words.meanings:
        return False
    if column.share(_FINE_NUMBER) < 0.6 or column.distinct < 10:
        return False
    low, high = column.numbers[column.numbers != 0].quantile([0.05, 0.95])
    is_narrow = high - low < min(MAX_DEGREES_ACROSS, max(abs(low) / 10, 1))
    return bool(is_narrow and low >= -180 and high <= 180)


def _middle(column: Column) -> float:
    return float(column.numbers[column.numbers != 0].median())


def _hint(column: Column) -> int:
    """1 where the name leans to a longitude, and -1 to a latitude."""
    meanings = column.words.meanings
    return bool(meanings & {"x", "longitude"}) - bool(meanings & {"y", "latitude"})


def _axes(first: Column, second: Column) -> tuple[Column, Column] | None:
    """The longitude and the latitude."""
    ways = [
        (x, y) for x, y in ((first, second), (second, first)) if SOUTHMOST < _middle(y) < NORTHMOST
    ]
    if len(ways) == 2:
        ways = [(x, y) for x, y in ways if _hint(x) - _hint(y) > POSSIBLE]
        if not ways:
            raise InputError(
                f"Columns {first.name!r} and {second.name!r} look like coordinates, but either "
                "could be the longitude. Name it with --column x=NAME and the latitude with "
                "--column y=NAME, or add --column x= if they are none."
            )
    return next(iter(ways), None)
