"""Turns a table into typed records: one for each row, with the sales that the row lists."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import zip_longest

import numpy as np
import pandas as pd

from parcels.core import geometry
from parcels.core.dates import parse_dates, parse_years, respell_dates
from parcels.core.frames import RowFrame
from parcels.core.mapping import (
    Mapping,
    evaluate,
    evaluate_each,
    is_alike,
    recall_columns,
    used_columns,
)
from parcels.core.numbers import MIN_AMOUNT, find_decimal_mark, parse_numbers
from parcels.core.personal import personal_columns
from parcels.core.recognition import estimate_columns, recognise_columns
from parcels.core.remarks import Remarks
from parcels.core.roles import NUMBER_FACTS, TEXT_FACTS, attribute_name
from parcels.core.table import Table
from parcels.core.text import as_code, as_text, loose_key, squash
from parcels.core.validity import parse_validity
from parcelsight.errors import InputError

EARLIEST_YEAR_BUILT = 1300
LARGEST_AMOUNT = 1e13
SQUARE_FEET_PER_ACRE, SQUARE_METRES_PER_HECTARE = 43_560, 10_000
_MONEY = ("price", "replacement_cost", "land_value", "building_value", "total_value")
_LEAST_USUAL = dict.fromkeys(_MONEY, MIN_AMOUNT) | {"living_area": 15, "year_built": 3}
KEY_SEPARATOR = "\x1f"


@dataclass
class Records:
    """`rows` and `sales` are indexed by row number, and hold only what the table supplies."""

    rows: RowFrame
    sales: pd.DataFrame
    mapping: Mapping
    remarks: Remarks
    personal_columns: list[str]


def read_records(
    table: Table, stated: Mapping, remembered: Sequence[Mapping] = (), keep_personal: bool = False
) -> Records:
    private = personal_columns(list(table.cells))
    estimates = estimate_columns(table)
    known = recall_columns(table, stated.columns, [] if estimates else remembered)
    columns = recognise_columns(table, known, stated.columns, ignored=[*private, *estimates])
    mapping = replace(stated, columns=columns, header=list(table.cells))
    reader = _Reader(table, mapping, remembered)
    others = [name for name in table.cells if name not in {*reader.used, *estimates}]
    personal = [] if keep_personal else [name for name in others if name in private]
    # The sales come first, as their dates show the order of other dates.
    sales = reader.sales()
    attributes = {
        attribute_name(name): reader.attribute(table.cells[name])
        for name in others
        if name not in personal
    }
    rows = pd.DataFrame(reader.identity() | reader.facts() | attributes, index=table.cells.index)
    return Records(rows.join(reader.location()), sales, mapping, reader.remarks, personal)


class _Reader:
    """Reads role by role, and writes what it works out on the way into the mapping."""

    def __init__(self, table: Table, mapping: Mapping, remembered: Sequence[Mapping]) -> None:
        self.table, self.mapping, self.remembered = table, mapping, remembered
        self.alike = next((m for m in remembered if is_alike(table, m)), Mapping())
        self.used = used_columns(table, mapping.columns)
        self.remarks = Remarks({row: reason for row, (reason, _) in table.malformed.items()})
        self.decimal = find_decimal_mark(table, mapping.decimal, self.alike.decimal)
        mapping.decimal = self.decimal.mark

    def column(self, role: str) -> pd.Series | None:
        expressions = self.mapping.columns.get(role)
        return evaluate(self.table, expressions[0]) if expressions else None

    def identity(self) -> dict[str, pd.Series]:
        found = {
            role: as_code(column)
            for role in ("id", "address", "building", "parent_id")
            if (column := self.column(role)) is not None
        }
        for expression in self.mapping.columns.get("map_id", []):
            first, *others = (loose_key(as_code(k)) for k in evaluate_each(self.table, expression))
            for key in others:
                first = (first + KEY_SEPARATOR + key).fillna(first).fillna(key)
            found["map_keys"] = first
            self.remarks.reject_overlong(first, "The map id")
        if (years := self.column("roll_year")) is not None:
            found["roll_year"] = parse_years(years)
            unread = years[years.notna() & found["roll_year"].isna()]
            self.remarks.reject("The roll year " + as_text(unread) + " is not a year.")
        return found

    def facts(self) -> dict[str, pd.Series]:
        found = {
            name: as_code(column)
            for role, name in TEXT_FACTS.items()
            if (column := self.column(role)) is not None
        }
        for role in NUMBER_FACTS:
            if (column := self.column(role)) is not None:
                found[role] = self._within_range(role, self.numbers(column, role))
        if "lot_area" in found:
            # An office's files seldom agree on the unit of land.
            unit = squash(self.mapping.columns["lot_area"][0])
            found["lot_area"] *= (
                SQUARE_FEET_PER_ACRE
                if "acre" in unit
                else SQUARE_METRES_PER_HECTARE
                if "hectare" in unit
                else 1
            )
        return found

    def numbers(self, column: pd.Series, role: str) -> pd.Series:
        values = parse_numbers(column, self.decimal, _LEAST_USUAL.get(role, 0))
        self._report_unreadable(column, values, role, "a number")
        return values

    def attribute(self, column: pd.Series) -> pd.Series:
        """Numbers if all cells are; otherwise text, with numbers and dates spelled one way."""
        if pd.api.types.is_datetime64_any_dtype(column):
            return column.dt.strftime("%Y-%m-%d")
        order = self.mapping.date_order or self.alike.date_order
        if column.dtype == "str" and (days := respell_dates(column, order)) is not None:
            return days
        values = parse_numbers(column, self.decimal)
        if column.dtype == "str" and values.notna().any():
            values = values.mask(column.str.match(r"0\d+$|\d{16}"))
            if values.count() < column.count():
                return as_text(values).fillna(column)
        return values if values.count() or not column.count() else as_text(column)

    def location(self) -> pd.DataFrame:
        shapes, crs = self.table.shapes, self.table.crs
        x, y, text = self.column("x"), self.column("y"), self.column("geometry")
        if text is not None:
            shapes, crs = geometry.parse_shapes(as_text(text), self.remarks)
        elif shapes is None and x is not None and y is not None:
            shapes, crs = geometry.points(self.numbers(x, "x"), self.numbers(y, "y")), None
        elif shapes is None:
            return pd.DataFrame(index=self.table.cells.index)
        if not self.mapping.crs and crs is None:
            self.mapping.crs = self._remembered_crs()
            if self.mapping.crs is None and shapes is self.table.shapes:
                raise InputError(
                    "The file does not say its coordinate system, as happens when a shapefile's "
                    ".prj is missing. Add --crs, as in --crs EPSG:2263."
                )
        return geometry.place(shapes, self.mapping.crs or crs, self.remarks)

    def sales(self) -> pd.DataFrame:
        """One line for each price or date column pair; `place` counts the pairs from 0."""
        roles = [self.mapping.columns.get(role, []) for role in ("price", "date", "deed", "valid")]
        prices, dates = roles[:2]
        if len(prices) > 1 and len(prices) != len(dates):
            raise InputError("Give one --column date=NAME for each --column price=NAME.")
        groups = list(zip_longest(*roles))[: max(len(prices), 1)] or [(None,) * 4]
        sales = pd.concat([self._sale(*group).assign(place=n) for n, group in enumerate(groups)])
        corrects_a_roll = bool(self.alike.columns.get("price")) and not self.alike.lists_sales
        all_priced = len(prices) == 1 and sales["price"].notna().mean() >= 0.98
        self.mapping.lists_sales = bool(all_priced) and not corrects_a_roll
        return sales

    def _sale(self, *expressions: str | None) -> pd.DataFrame:
        blank = pd.Series(np.nan, self.table.cells.index, dtype="str")
        price, day, deed, valid = (evaluate(self.table, e) if e else blank for e in expressions)
        amounts = self._within_range("price", self.numbers(price, "price"))
        days = self._dates(day)
        if expressions[1]:
            # A zero with no date is how a roll says that the parcel has not been sold.
            amounts = amounts.mask((amounts == 0) & days.isna())
        self.mapping.valid_codes = self.mapping.valid_codes or self.alike.valid_codes
        self.remarks.reject_overlong(as_text(deed), "The deed")
        codes = as_text(valid).where(amounts.notna())
        return pd.DataFrame(
            {
                "price": amounts,
                "date": days,
                "unread_date": as_text(day).where(days.isna()),
                "deed": as_text(deed),
                "office_code": codes,
                "office_valid": parse_validity(codes, self.mapping.valid_codes),
            }
        )

    def _dates(self, column: pd.Series) -> pd.Series:
        column = column.mask(as_text(column).str.fullmatch(r"[0/.: -]+"))
        try:
            days, order = parse_dates(column, self.mapping.date_order)
        except InputError:
            if self.alike.date_order is None:
                raise
            days, order = parse_dates(column, self.alike.date_order)
        self.mapping.date_order = self.mapping.date_order or order
        self._report_unreadable(column, days, "date", "a date")
        return days

    def _remembered_crs(self) -> str | None:
        roles = ("x", "y", "geometry")
        own = [self.mapping.columns.get(role) for role in roles]
        same = (m for m in self.remembered if [m.columns.get(role) for role in roles] == own)
        return next(same, self.alike).crs if any(own) else self.alike.crs

    def _report_unreadable(self, cells: pd.Series, values: pd.Series, role: str, kind: str) -> None:
        unread = cells[cells.notna() & values.isna()]
        if len(unread) > max(cells.count() / 2, 2) and (role != "price" or not values.count()):
            raise InputError(
                f"Column {cells.name!r} should give the {role}, but {str(unread.iloc[0])[:40]!r} "
                "in row "
                f"{unread.index[0]} is not {kind}, nor are most others. Name the right column "
                f"with --column {role}=NAME, or none with --column {role}=."
            )
        self.remarks.warn(unread, f"The {role.replace('_', ' ')} is not {kind}.")

    def _within_range(self, role: str, values: pd.Series) -> pd.Series:
        low, high = 0.0, LARGEST_AMOUNT
        if role == "year_built":
            values, low, high = (
                values.mask(values == 0).round(),
                EARLIEST_YEAR_BUILT,
                date.today().year + 2,
            )
        elif role == "percent_good":
            values, high = (values * 100 if values.max() <= 1 else values), 100
        outside = values.notna() & ~values.between(low, high)
        self.remarks.warn(
            values[outside], f"The {role.replace('_', ' ')} is impossible and counts as unknown."
        )
        return values.mask(outside)
