"""Recognises roles from columns' names and contents, and stops at a real doubt."""

import re
import shlex
from typing import NoReturn

from parcels.core.contents import (
    counts_rows,
    holds_keys,
    holds_unique_codes,
    sample_of,
    share_of_shapes,
)
from parcels.core.dates import looks_like_date
from parcels.core.mapping import Columns, evaluate, used_columns
from parcels.core.numbers import looks_numeric
from parcels.core.roles import NUMBER_FACTS, ROLES
from parcels.core.table import Table
from parcels.core.text import as_text, listing, squash, unpunctuated
from parcels.core.vocabulary import name_rank
from parcelsight.errors import InputError

_NUMERIC_ROLES = {*NUMBER_FACTS, "price", "x", "y", "roll_year"}
# Taking the wrong one of these would change every figure, so a tie is the user's to break.
_DECISIVE_ROLES = {"id", "price", "date", "condition"}
# A table with none of these is a map, not a roll.
_ROLL_ROLES = {"price", "year_built", "living_area", "total_value", "land_value", "condition"}
_ID_HINT = re.compile(r"((?<!pa)(?<!b)(?<!val)(?<!gr)id|no|nr|num|number|key|ref|code)$")
# A second column named ID becomes "id (2)".
_PARCEL_KEY = re.compile(
    r"(?!parent|old|prior|prev)(id2|.+(pin|apn)|(.*(parcel|prcl|property|account|acct)|prop|roll"
    r"|tax(map|lot)?|cama|assess(or|ment))(id|no|nr|nbr|num|number|key|ref|reference|code))"
)
_ESTIMATE = re.compile(r"price|condition|discount|override|rerun")
_AMOUNT = re.compile(r"price|amount|amt|prc")
_EARLIER_SALE = re.compile(r"prior|prev|earlier|\d")
_ROW_COUNTER = re.compile(
    r"(ogc)?fid|objectid\d*|oid|gid|index|rownames?|order|column\d+|unnamed\d+"
)


def recognise_columns(table: Table, known: Columns, stated: Columns, ignored: list[str]) -> Columns:
    """Completes `known` with every role that the table's other columns play."""
    columns = dict(known)
    search = _Search(table, taken={*used_columns(table, known), *ignored})
    for role in ROLES:
        if role not in columns and (found := search.role(role)):
            columns[role] = [found]
    if "id" not in known and columns.get("id") and counts_rows(table.cells[columns["id"][0]]):
        search.replace_row_counter(columns)
    if "price" not in columns and (found := search.unusual_price()):
        columns["price"] = [found]
    if columns.get("price") and "price" not in known:
        search.add_earlier_sales(columns)
    if bool(columns.get("x")) != bool(columns.get("y")):
        if stated.keys() & {"x", "y"}:
            raise InputError("Coordinates need both --column x=NAME and --column y=NAME.")
        columns = {role: names for role, names in columns.items() if role not in ("x", "y")}
    if is_map(table, columns, stated):
        return {role: columns[role] for role in ("map_id", "geometry", "x", "y") if role in columns}
    if "id" not in columns and (key := columns.get("map_id") or search.unusual_id()):
        columns["id"] = key
    if (
        "roll_year" not in columns
        and not columns.get("price")
        and (year := search.year_of_repeats(columns))
    ):
        columns["roll_year"] = [year]
    return {role: columns[role] for role in ROLES if role in columns}


def estimate_columns(table: Table) -> list[str]:
    """In one of Parcelsight's own exports, all but the id. Its prices must never pass for sales."""
    is_export = all(map(table.find_column, ("price_low", "price_high", "condition_source")))
    return [name for name in table.cells if is_export and _ESTIMATE.search(squash(name))]


def is_map(table: Table, columns: Columns, stated: Columns) -> bool:
    """Whether a table only gives outlines to accounts that come in another."""
    has_shapes = table.shapes is not None or columns.get("geometry") or columns.get("x")
    lacks_accounts = not columns.get("id") or ("map_id" in stated and "id" not in stated)
    has_facts = any(columns.get(role) for role in _ROLL_ROLES)
    return bool(has_shapes and columns.get("map_id") and lacks_accounts and not has_facts)


class _Search:
    def __init__(self, table: Table, taken: set[str]) -> None:
        self.table, self.cells = table, table.cells
        self.free = [name for name in table.cells if name not in taken]

    def role(self, role: str) -> str | None:
        if role == "geometry":
            shaped = (name for name in self.free if share_of_shapes(self.cells[name]) > 0.5)
            return (
                None if self.table.shapes is not None else self._take(self._richest(list(shaped)))
            )
        found = self._named(role)
        if role == "date" and not found and (year := self._named("sale_year")):
            month = self._named("sale_month")
            return "+".join(filter(None, [year, month, month and self._named("sale_day")]))
        if role == "deed" and not found and self._ranked("book") and self._ranked("page"):
            return f"{self._named('book')}+{self._named('page')}"
        return found

    def unusual_price(self) -> str | None:
        names = [
            name
            for name in self.free
            if "price" in squash(name)
            and not re.search(r"per|sq|sf|m2|unit|list|ask|index|log", squash(name))
            and self._suits(name, "price")
        ]
        latest = [name for name in names if not re.search(r"prior|prev|[2-9]", squash(name))]
        if len(latest) > 1:
            _doubt("price", latest)
        return self._take(next(iter(latest), None))

    def unusual_id(self) -> list[str]:
        """A column of codes that all differ is the id if its name hints so, and else a doubt."""
        codes = [name for name in self.free if self._is_code(name)]
        hinted = [n for n in codes if _ID_HINT.search(squash(n))]
        if len(hinted) == 1:
            return hinted
        if codes and len(self.cells) >= 5:
            _doubt("id", hinted or codes, "or --column id= if the file has none")
        return []

    def replace_row_counter(self, columns: Columns) -> None:
        """A bare `ID` of 1, 2, 3… means another parcel in each file, so a real key beats it."""
        if name_rank(columns["id"][0], "id") == 0:
            return
        keys = [
            n for n in self.free if _PARCEL_KEY.fullmatch(squash(n)) and holds_keys(self.cells[n])
        ]
        if len(keys) > 1:
            _doubt("id", [*keys, *columns["id"]])
        if keys:
            self.free.remove(keys[0])
            columns["id"] = keys
        elif (map_id := columns.get("map_id")) and squash(map_id[0]) != "mapid":
            outline_keys = evaluate(self.table, map_id[0])
            if outline_keys.notna().all() and outline_keys.is_unique:
                del columns["id"]

    def year_of_repeats(self, columns: Columns) -> str | None:
        """A bare `Year` is the roll's where ids repeat."""
        year = next((name for name in self.free if squash(name) in ("year", "yr", "jahr")), None)
        ids = columns.get("id")
        return (
            year
            if ids and year and evaluate(self.table, ids[0]).dropna().duplicated().any()
            else None
        )

    def add_earlier_sales(self, columns: Columns) -> None:
        """Pairs such as `Prior Sale Price` and `Prior Sale Date`, with their deeds."""
        if not columns.get("date"):
            if (twin := self._date_beside(columns["price"][0])) is None:
                return
            columns["date"] = [twin]
        for name in self.free:
            stem = squash(name)
            if (
                _EARLIER_SALE.search(stem)
                and re.search("sale|price", stem)
                and (twin := self._date_beside(name))
            ):
                before = re.sub(rf"(sale)?({_AMOUNT.pattern}).*", "", stem)
                deeds = [
                    other
                    for other in self.free
                    if before
                    and squash(other).startswith(before)
                    and name_rank(squash(other).removeprefix(before), "deed") is not None
                ]
                if deeds and len(columns.get("deed", [])) == len(columns["price"]):
                    columns["deed"] = [*columns["deed"], deeds[0]]
                columns["price"] = [*columns["price"], name]
                columns["date"] = [*columns["date"], twin]

    def _date_beside(self, price: str) -> str | None:
        """The date that is named as a price is, whole or as a year and a month."""

        def twin(*words: str) -> str | None:
            found = (self.table.find_column(_AMOUNT.sub(word, squash(price))) for word in words)
            return next((name for name in found if name in self.free and name != price), None)

        year = twin("year", "yr")
        return twin("date", "dt") or (year and "+".join(filter(None, [year, twin("month", "mo")])))

    def _ranked(self, role: str) -> list[str]:
        """The free columns that share the best rank for a role."""
        ranks = {name: name_rank(name, role) for name in self.free}
        fitting = {n: r for n, r in ranks.items() if r is not None and self._suits(n, role)}
        return [name for name, rank in fitting.items() if rank == min(fitting.values())]

    def _named(self, role: str) -> str | None:
        names = self._ranked(role)
        if role in _DECISIVE_ROLES and len(names) > 1:
            texts = {name: unpunctuated(as_text(self.cells[name])) for name in names}
            if role == "id":
                names = [n for n in names if not counts_rows(self.cells[n])] or names
                most = max(texts[name].nunique() for name in names)
                names = [name for name in names if texts[name].nunique() == most]
            if not all(texts[name].equals(texts[names[0]]) for name in names):
                _doubt(role, names)
        return self._take(next(iter(names), None))

    def _take(self, name: str | None) -> str | None:
        if name is not None:
            self.free.remove(name)
        return name

    def _richest(self, names: list[str]) -> str | None:
        """Of several geometry columns, outlines say more than points."""
        return max(
            names, key=lambda name: sample_of(self.cells[name]).str.len().mean(), default=None
        )

    def _suits(self, name: str, role: str) -> bool:
        sample = sample_of(self.cells[name])
        if sample.empty:
            return role not in ("id", "x", "y")
        if role in _NUMERIC_ROLES:
            # The price keeps its role however badly filled, so that the fault is reported.
            return role in ("price", "roll_year") or looks_numeric(sample).mean() >= 0.5
        if role == "address":
            return share_of_shapes(self.cells[name]) < 0.5
        if role == "date" and name_rank(name, role) != 0:
            return sample.map(looks_like_date).mean() >= 0.5
        return role != "condition" or sample.nunique() <= 40

    def _is_code(self, name: str) -> bool:
        return not _ROW_COUNTER.fullmatch(squash(name)) and holds_unique_codes(
            self.cells[name], is_named_as_key=bool(_ID_HINT.search(squash(name)))
        )


def _doubt(role: str, names: list[str], otherwise: str = "") -> NoReturn:
    options = listing((f"--column {shlex.quote(f'{role}={name}')}" for name in names), most=4)
    raise InputError(
        f"It is unclear which column holds the {role}. "
        f"Add {'one of ' if len(names) > 1 else ''}{options}{otherwise and ', '}{otherwise}."
    )
