"""Finds a row's sales: the latest with its marks, and any earlier ones beside it."""

import copy
from collections import defaultdict

import pandas as pd

from parcels.core.dates import parse_dates
from parcels.core.numbers import MIN_AMOUNT, parse_numbers
from parcels.core.recognition.contents import Column, spread
from parcels.core.recognition.fit import evidence
from parcels.core.recognition.names import LIKELY, POSSIBLE, SURE, earlier_sale
from parcels.core.recognition.search import Search
from parcels.core.sale_marks import read_flags, speaks_against
from parcels.core.table import Table
from parcels.core.validity import codes_that_follow_values, is_worded, roll_values
from parcelsight.errors import InputError

MAX_SALES_COMPARED = 20_000


def find_sale(search: Search) -> None:
    roles = search.roles
    finds_price = "price" not in roles
    if "date" not in roles:
        if day := search.only("date"):
            search.give("date", day)
        elif year := search.best("sale_year"):
            month = search.best("sale_month")
            search.give("date", year, month, month and search.best("sale_day"))
    if finds_price:
        # Beside a sale's date, a bare `Amount` is its price.
        dated = search.playing("date")
        is_sale = dated is not None and dated.named("date") >= SURE
        search.give(
            "price", search.only("price") or search.best("price", POSSIBLE if is_sale else 1)
        )
    if "date" not in roles and roles.get("price"):
        written = [each for each in search.free.values() if _may_be_sale_date(each)]
        search.give("date", written[0] if len(written) == 1 else None)
    if "deed" not in roles:
        book, page, deed = (search.best(role) for role in ("book", "page", "deed"))
        if book and page and not (deed and search.score(deed, "deed") >= SURE - 0.1):
            search.give("deed", book, page)
        else:
            search.give("deed", deed)


def find_earlier_sales(search: Search) -> None:
    """Pairs such as `Prior Sale Price` and `Prior Sale Date`, with their deeds and codes."""
    groups: dict[object, list[Column]] = defaultdict(list)
    for column in search.free.values():
        words, mark = earlier_sale(column.words)
        if any(mark):
            plain = copy.copy(column)
            plain.words = words
            groups[mark].append(plain)
    for group in groups.values():

        def best(role: str, least: float = LIKELY, group: list[Column] = group) -> Column | None:
            fitting = (each for each in group if evidence(each, role) >= least)
            return max(fitting, key=lambda each: each.named(role), default=None)

        price, day, year = best("price", 0.6), best("date", 0.6), best("sale_year")
        count = len(search.roles.get("price", []))
        if not (price and (day or year)) or len(search.roles.get("date", [])) != count:
            continue
        search.give("price", price)
        search.give("date", *([day] if day else [year, best("sale_month")]))
        if len(search.roles.get("deed", [])) == count:
            deed, book, page = best("deed", 0.6), best("book"), best("page")
            search.give("deed", *([book, page] if book and page and not deed else [deed]))
        latest = search.playing("valid")
        if latest and len(search.roles["valid"]) == count:
            meant = earlier_sale(latest.words)[0].meanings
            search.give("valid", next((e for e in group if e.words.meanings == meant), None))


def find_validity(search: Search) -> None:
    """A vague name needs words of validity, or a code under which prices follow values."""
    rivals = [
        each
        for each in search.ranked("valid", POSSIBLE)
        if not _is_flag_against(search, each) and search.score(each, "vacant_at_sale") < LIKELY
    ]
    named = [each for each in rivals if search.score(each, "valid") >= 0.6]
    worded = [
        each
        for each in rivals
        if is_worded(each.text, is_named=each in named) and not each.text.empty
    ]
    if found := next((each for each in [*named, *rivals] if each in worded), None):
        return search.give("valid", found)
    coded = (
        each
        for each in named or rivals
        if "deed" not in each.words.meanings and _separates_sales(search, each)
    )
    return search.give("valid", next(coded, None) or next(iter(named), None))


def find_marks(search: Search) -> None:
    for role in ("parcel_count", "vacant_at_sale"):
        if role not in search.roles:
            search.give(role, search.best(role))
    if "sale_mark" in search.roles:
        return
    for column in list(search.free.values()):
        is_described = search.score(column, "sale_terms") >= LIKELY
        if _is_flag_against(search, column) or (is_described and speaks_against(column.text).any()):
            search.give("sale_mark", column)


def _may_be_sale_date(column: Column) -> bool:
    meanings = column.words.meanings
    is_named = meanings and meanings <= {"date", "month", "sale"}
    return bool(is_named) and column.is_telling and not column.is_numeric and column.dates > 0.9


def _is_flag_against(search: Search, column: Column) -> bool:
    is_named = search.score(column, "sale_flag") >= LIKELY
    return is_named and not column.text.empty and bool(read_flags(column.text).notna().all())


def _separates_sales(search: Search, codes: Column) -> bool:
    if not (price := search.playing("price")):
        return False
    rows = spread(price.cells.dropna(), MAX_SALES_COMPARED).index
    prices = parse_numbers(price.cells[rows], price.decimal, MIN_AMOUNT)
    values = roll_values(Table(search.table.cells.loc[rows]), search.roles, price.decimal)
    dated = search.playing("date")
    days = _days(dated.cells[rows]) if dated else None
    return codes_that_follow_values(codes.cells[rows], prices, values, days) is not None


def _days(cells: pd.Series) -> pd.Series | None:
    try:
        return parse_dates(cells)[0]
    except InputError:
        # Their order is in doubt, which the import reports.
        return None
