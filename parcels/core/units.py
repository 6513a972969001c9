"""Units of area. A jurisdiction keeps each area in one unit: that of the first file to give it."""

from collections.abc import Sequence

import pandas as pd

from parcels.core.mapping import Mapping
from parcels.core.text import as_text, squash
from parcels.core.words import words_of

AREAS = ("living_area", "lot_area")
SQUARE_FEET = {"sqft": 1, "sqm": 1 / 0.3048**2, "acre": 43_560, "hectare": 10_000 / 0.3048**2}
UNIT_NAMES = {"sqft": "square feet", "sqm": "square metres", "acre": "acres", "hectare": "hectares"}
_SMALL_UNITS = {"acre": "sqft", "hectare": "sqm"}
_LETTERS = {"a": "acre", "s": "sqft", "f": "sqft", "m": "sqm", "h": "hectare"}
# The usual home is over the first in square feet, and under the second in square metres.
MIN_HOME_SQUARE_FEET, MAX_HOME_SQUARE_METRES = 600, 300
MAX_LOT_ACRES, MIN_LOT_SQUARE_FEET = 25, 4000
MIN_TO_TELL = 20


def unit_of_name(name: str) -> str | None:
    named = words_of(name).meanings & SQUARE_FEET.keys()
    return next(iter(named)) if len(named) == 1 else None


def unit_of_code(code: str) -> str | None:
    return _LETTERS.get(code.casefold()) or unit_of_name(code)


def unit_by_size(role: str, usual: float, living_unit: str | None) -> str | None:
    """The unit that the median area shows, if it does. Land is measured as the homes are."""
    if role == "living_area":
        is_metric = usual < MAX_HOME_SQUARE_METRES
        return "sqft" if usual > MIN_HOME_SQUARE_FEET else "sqm" if is_metric else None
    if usual < MAX_LOT_ACRES:
        return "hectare" if living_unit == "sqm" else "acre"
    return living_unit or ("sqft" if usual > MIN_LOT_SQUARE_FEET else None)


def units_of(mapping: Mapping, role: str, by_size: str | None = None) -> list[str | None]:
    """The unit of an earlier import's column, and the unit that it was stored in.

    Release 0.3.0 recorded neither, and converted only land named for acres or hectares.
    """
    column = mapping.columns[role][0]
    if any(recorded := mapping.units.get(role, [])):
        return recorded
    for unit, small in _SMALL_UNITS.items():
        if role == "lot_area" and unit in squash(column):
            return [unit, small]
    return [unit_of_name(column) or by_size] * 2


def convert_areas(
    areas: pd.Series,
    role: str,
    row_units: pd.Series | None,
    mapping: Mapping,
    remembered: Sequence[Mapping],
) -> pd.Series:
    """In the stored unit. Writes the column's unit and the stored one into the mapping."""
    column = mapping.columns[role][0]
    earlier = [(m.columns[role][0], *units_of(m, role)) for m in remembered if m.columns.get(role)]
    stored = next((unit for _, _, unit in earlier if unit), None)
    same = (unit for name, unit, _ in earlier if squash(name or "") == squash(column))
    named = row_units.mode()[0] if row_units is not None else unit_of_name(column)
    given = named or next(same, None)
    if given is None and (stored or not earlier):
        given = _unnamed_unit(areas[areas > 0], role, mapping, stored)
    stored = stored or _SMALL_UNITS.get(given or "", given)
    mapping.units[role] = [given, stored]
    if given is None or stored is None:
        return areas
    if row_units is None:
        return areas * _factor(given, stored)
    return areas * row_units.map({unit: _factor(unit, stored) for unit in SQUARE_FEET})


def _unnamed_unit(areas: pd.Series, role: str, mapping: Mapping, stored: str | None) -> str | None:
    """Size tells acres from square feet, but too little else to convert by."""
    if areas.empty:
        return stored
    by_size = unit_by_size(role, areas.median(), mapping.units.get("living_area", [None])[0])
    is_other_order = (by_size in _SMALL_UNITS) != (stored in _SMALL_UNITS)
    if is_other_order:
        return (by_size or _SMALL_UNITS.get(stored or "")) if len(areas) >= MIN_TO_TELL else stored
    return stored or by_size


def units_in_cells(cells: pd.Series) -> pd.Series | None:
    """From codes such as `AC`, or from the end of areas such as `0.25 acres`."""
    ends = as_text(cells).str.replace(r"^[\d.,' ]+", "", regex=True)
    units = ends.map({end: unit_of_code(end) for end in ends.dropna().unique() if end})
    return units.astype("str") if units.notna().any() else None


def _factor(given: str, stored: str) -> float:
    # Rounded, so that a hectare is exactly 10,000 square metres.
    return float(f"{SQUARE_FEET[given] / SQUARE_FEET[stored]:.12g}")
