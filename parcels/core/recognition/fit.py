"""Weighs a column's name with its content, which can support a role or rule it out."""

import re
from collections.abc import Callable
from datetime import date

import pandas as pd

from parcels.core.dates import parse_years
from parcels.core.numbers import MIN_AMOUNT, parse_numbers
from parcels.core.recognition.contents import Column
from parcels.core.recognition.names import POSSIBLE, SURE
from parcels.core.sale_marks import read_flags, read_vacancy
from parcels.core.scale import conditions, named_scale
from parcels.core.units import unit_of_code

VETO = -1.0
# A column that is blank, or the same throughout, gives way to one that says something.
IDLE_COST = 0.3
MAX_GRADES, MAX_CODES = 40, 60
_USE = (
    r"(?i).*\b(resid|res\b|commerc|comm?\b|indust|vacant|exempt|condo|apartment|agric|farm|single"
    r"|duplex|town ?ho|multi|[1-4] ?fam|house|unit\b|flat\b|detached|manufact|land\b)"
)


def evidence(column: Column, role: str) -> float:
    """The name's score, moved by the content."""
    named = column.named(role)
    if named < POSSIBLE / 2:
        return 0
    if column.text.empty:
        return 0 if role in _NEED_CONTENT else named - IDLE_COST
    return max(named + _CHECKS.get(role, _anything)(column), 0)


def _anything(column: Column) -> float:
    return 0


def _positive(column: Column, least: float = 0) -> pd.Series:
    numbers = parse_numbers(column.text, column.decimal, least) if least else column.numbers
    return numbers[numbers > 0]


def _is_years(column: Column) -> bool:
    years = _positive(column, 3)
    return bool(years.between(1300, date.today().year + 5).mean() >= 0.5)


def _measure(low: float, high: float, least: float = 0) -> Callable[[Column], float]:
    """For numbers whose usual one, zeros aside, lies in a range."""

    def check(column: Column) -> float:
        if not column.is_numeric:
            return VETO
        if (positive := _positive(column, least)).empty:
            return -IDLE_COST
        if not column.is_telling:
            return 0
        is_year = positive.between(1800, date.today().year + 2).mean() > 0.98
        is_code = positive.max() < MIN_AMOUNT <= least or (is_year and positive.nunique() < 3)
        if is_code or not low <= positive.median() <= high:
            return VETO
        # Of two like columns, the one that describes more parcels wins.
        return 0.1 * (len(positive) / len(column.text) * column.filled - 1)

    return check


_money = _measure(100, 1e11, MIN_AMOUNT)


def _price(column: Column) -> float:
    # A sure price keeps its role however badly it is filled, so that the fault is reported.
    return 0 if column.named("price") >= SURE else _money(column)


def _year_built(column: Column) -> float:
    if column.is_numeric and _positive(column).empty:
        return -IDLE_COST
    is_excused = column.is_numeric and not column.is_telling and column.named("year_built") >= SURE
    return 0 if is_excused or (column.is_numeric and _is_years(column)) else VETO


def _roll_year(column: Column) -> float:
    is_short = column.share(r"\D*(\d[,.' ]?\d{3}|\d\d)(\.0+)?(\D.*)?$") >= 0.5
    is_read = parse_years(column.text).notna().mean() >= 0.5
    return 0 if is_short and is_read and column.distinct <= MAX_CODES else VETO


def _category(column: Column) -> float:
    if not column.is_telling:
        return 0
    is_measure = column.share(r"-?\d*\.\d{3}") > 0.5
    if is_measure or (column.distinct > 0.8 * len(column.text) and len(column.text) > 100):
        return VETO
    return (-0.08 if column.distinct == 1 else 0) + 0.25 * (column.filled - 1)


def _class(column: Column) -> float:
    if column.is_telling and read_flags(column.text).notna().all() and column.named("class") < SURE:
        return VETO
    names_uses = column.distinct > 1 and column.share(_USE) >= 0.6
    return _category(column) + (0.3 if names_uses and column.named("class") < 0.4 else 0)


def _condition(column: Column) -> float:
    if column.distinct > MAX_GRADES:
        return VETO
    # Words say which way the scale runs, and codes do not.
    return 0.1 if holds_grades(column) else 0


def holds_grades(column: Column) -> bool:
    """Whether the cells are words or codes of condition, such as Good, Fair and VG."""
    if not 3 <= column.distinct <= MAX_GRADES:
        return False
    scale = named_scale(column.text.unique())
    return bool(conditions(column.text, scale)["wear"].notna().mean() >= 0.9)


def _address(column: Column) -> float:
    if column.holds_shapes or column.share(r"\W*-?\d+\.\d+\W+\d+\.\d+\W*$") > 0.5:
        return VETO
    if not column.is_telling:
        return 0
    is_varied = column.distinct > 0.2 * len(column.text) or column.named("address") >= SURE
    if column.is_numeric or not is_varied:
        return VETO
    return 0 if column.share(r".*\d") >= 0.3 else -0.3


def _street(column: Column) -> float:
    return (
        0 if column.share(r"[^\W\d]|\d+(?i:st|nd|rd|th)") >= 0.7 and column.distinct > 2 else VETO
    )


def _house_number(column: Column) -> float:
    return 0.1 * (column.filled - 1) if column.share(r"\d[\w /.-]{0,9}$") >= 0.8 else VETO


def _building(column: Column) -> float:
    """Most accounts have one building, which is number 1. A house number is not, nor a count."""
    if re.match(r"(?i)n(o|um|br|r)|#", column.name):
        return VETO
    return VETO if column.is_telling and column.share(r"0*[01aA](\.0+)?$") < 0.4 else 0


def _percent(column: Column) -> float:
    fits = column.is_numeric and column.numbers.dropna().between(-5, 100).mean() >= 0.9
    return 0 if fits or (column.is_numeric and not column.is_telling) else VETO


def _share(column: Column) -> float:
    """Most parcels have their whole building. A condominium's share of common parts is small."""
    if _percent(column) or (shares := _positive(column)).empty:
        return VETO
    return 0 if shares.median() >= (0.2 if shares.max() <= 1 else 20) else VETO


def _date(column: Column) -> float:
    if column.named("date") >= 0.95 and not column.is_telling:
        return 0
    if column.named("date") <= 0.5 and column.is_numeric:
        return VETO
    # As with a price, a sure date that cannot be read is reported.
    return 0 if column.dates >= 0.5 else -0.4 if column.named("date") >= 0.95 else VETO


def _deed(column: Column) -> float:
    """A deed covers a few rows. A kind of deed covers many."""
    numbered = column.text[column.text.str.contains("[1-9]")]
    if not column.is_telling:
        return 0 if len(numbered) or column.named("deed") >= SURE else VETO
    return 0 if numbered.nunique() > 0.3 * len(numbered) > 0 else VETO


def _codes(column: Column) -> float:
    is_amount = column.is_numeric and column.numbers.median() >= MIN_AMOUNT
    is_date = not column.is_numeric and column.share(r"\d+[-/.]\d+[-/.]\d") > 0.5
    return VETO if column.distinct > 2 * MAX_CODES or is_amount or is_date else 0


def _parcel_count(column: Column) -> float:
    counts = column.numbers
    if counts.notna().all() and (counts % 1 == 0).all() and counts.between(0, 5000).all():
        is_mostly_single = (counts <= 1).mean() >= 0.5 or column.filled < 0.5
        is_told = column.is_telling or column.words.meanings & {"count", "sale", "multi"}
        return 0.05 if is_mostly_single and is_told and counts.median() < 10 else VETO
    is_flag = "multi" in column.words.meanings and read_flags(column.text).notna().all()
    return 0 if is_flag else VETO


def _vacant_at_sale(column: Column) -> float:
    says_it = bool(column.words.meanings & {"vacant", "improved", "land"})
    vacancy = read_vacancy(column.text, column.name)
    if says_it:
        return 0 if vacancy.notna().mean() >= 0.9 else VETO
    is_worded = column.share(r"[^\W\d]{3}") >= 0.9 and read_flags(column.text).isna().all()
    return 0 if is_worded and vacancy.notna().mean() >= 0.9 and vacancy.any() else VETO


def _lot_unit(column: Column) -> float:
    return 0 if column.text.map(unit_of_code).notna().mean() >= 0.8 else VETO


def _coordinate(column: Column) -> float:
    if not column.is_numeric:
        return VETO
    return -IDLE_COST if (column.numbers.fillna(0) == 0).all() else 0


def _key(column: Column) -> float:
    """Sales, years and buildings repeat an id, but no id covers a good part of a table."""
    if column.holds_shapes or column.share(r"-?\d+\.\d*[1-9]\d{4}") > 0.5:
        return VETO
    return VETO if column.is_telling and column.distinct < 0.1 * len(column.text) else 0


_CHECKS: dict[str, Callable[[Column], float]] = {
    **dict.fromkeys(("land_value", "building_value", "total_value", "replacement_cost"), _money),
    **dict.fromkeys(("percent_good", "depreciation", "percent_complete"), _percent),
    **dict.fromkeys(("id", "map_id"), _key),
    **dict.fromkeys(("x", "y"), _coordinate),
    "price": _price,
    "living_area": _measure(15, 200_000, 15),
    "lot_area": _measure(0, 1e9),
    "lot_unit": _lot_unit,
    "year_built": _year_built,
    "roll_year": _roll_year,
    "neighborhood": _category,
    "class": _class,
    "condition": _condition,
    "address": _address,
    "street": _street,
    "house_number": _house_number,
    "building": _building,
    "share": _share,
    "date": _date,
    "deed": _deed,
    "valid": _codes,
    "parcel_count": _parcel_count,
    "vacant_at_sale": _vacant_at_sale,
}
_NEED_CONTENT = {"id", "x", "y", "lot_unit", "street", "house_number", "parcel_count"}
