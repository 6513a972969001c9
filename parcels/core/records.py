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
    alternatives,
    evaluate,
    evaluate_each,
    is_alike,
    recall_columns,
    used_columns,
)
from parcels.core.numbers import MIN_AMOUNT, DecimalMark, find_decimal_mark, parse_numbers
from parcels.core.personal import personal_columns
from parcels.core.recognition.columns import estimate_columns, recognise_columns
from parcels.core.recognition.contents import spread
from parcels.core.remarks import Remarks
from parcels.core.roles import NUMBER_FACTS, ROLES, TEXT_FACTS, attribute_name
from parcels.core.sale_marks import read_marks, read_parcel_counts, read_vacancy
from parcels.core.table import Table
from parcels.core.text import SHAPE_START, as_code, as_text, loose_key, squash
from parcels.core.units import AREAS, convert_areas, unit_of_name, units_in_cells
from parcels.core.validity import codes_that_follow_values, is_worded, parse_validity, roll_values
from parcelsight.errors import InputError

EARLIEST_YEAR_BUILT = 1300
LARGEST_AMOUNT = 1e13
_MONEY = ("price", "replacement_cost", "land_value", "building_value", "total_value")
_LEAST_USUAL = dict.fromkeys(_MONEY, MIN_AMOUNT) | {"living_area": 15, "year_built": 3}
KEY_SEPARATOR = "\x1f"
# No building loses a tenth of its worth in its first two years.
NEW_YEARS, MAX_UNFINISHED_PERCENT = 2, 90
_PERCENTAGES = ("percent_good", "percent_complete")
# Where release 0.3.0 missed one of these, it read the file wrongly.
_VITAL_ROLES = {"x", "y", "geometry", "living_area", "price", "date", "valid", "lot_unit"}
_VITAL_ROLES |= {"parcel_count", "vacant_at_sale", "sale_mark", "percent_complete"}
_VITAL_ROLES |= {"share", "share_group"}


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
    alike = next((m for m in remembered if is_alike(table, m)), Mapping(by_evidence=True))
    decimal = find_decimal_mark(table, stated.decimal, alike.decimal)
    closed = _closed_roles(table, alike)
    found = recognise_columns(table, known, stated.columns, [*private, *estimates], decimal, closed)
    mapping = replace(stated, columns=found.columns, header=list(table.cells), units={})
    mapping.by_evidence, mapping.suggested = not closed, found.suggestions
    reader = _Reader(table, mapping, remembered, alike, decimal)
    # Without an id or a place, a row is known by all its cells, its counter among them.
    is_identified = any(found.columns.get(role) for role in ("id", "address", "x", "geometry"))
    left_out = {*reader.used, *estimates, *(found.row_counters if is_identified else [])}
    others = [name for name in table.cells if name not in left_out]
    personal = [] if keep_personal else [name for name in others if name in private]
    # The sales come first, as their dates show the order of other dates.
    sales = reader.sales()
    attributes = {
        attribute_name(name): reader.attribute(table.cells[name])
        for name in others
        if name not in personal
    }
    rows = pd.DataFrame(reader.identity() | reader.facts() | attributes, index=table.cells.index)
    rows = rows.join(reader.location())
    has_own = any(each.columns.get("percent_complete") for each in (mapping, *remembered))
    if mapping.by_evidence and not has_own and {"percent_good", "year_built"} <= {*rows}:
        _find_unfinished(rows, sales)
    return Records(rows, sales, mapping, reader.remarks, personal)


def map_keys(table: Table, expression: str) -> pd.Series:
    """By row, the keys under which to look for its outline, in turn."""
    first, *others = (loose_key(as_code(key)) for key in evaluate_each(table, expression))
    for key in others:
        first = (first + KEY_SEPARATOR + key).fillna(first).fillna(key)
    return first


def _find_unfinished(rows: RowFrame, sales: pd.DataFrame) -> None:
    """Some systems write how far a new building has come as its percent good."""
    years = rows.get("roll_year", sales["date"].dt.year)
    year = years[years <= date.today().year + 1].max()
    is_new = rows["year_built"] >= (date.today().year if pd.isna(year) else year) - NEW_YEARS
    is_unfinished = is_new & rows["percent_good"].between(1, MAX_UNFINISHED_PERCENT)
    rows["percent_complete"] = rows["percent_good"].where(is_unfinished)
    rows["percent_good"] = rows["percent_good"].mask(is_unfinished)


def _closed_roles(table: Table, alike: Mapping) -> set[str]:
    """A layout that release 0.3.0 imported is read as it was, but for what would hurt the values.

    Ids that were made from the rows' content would change with any new role.
    """
    if alike.by_evidence:
        return set()
    if not (alike.columns.get("id") or alike.columns.get("map_id")):
        return set(ROLES)
    return set(ROLES) - _VITAL_ROLES if alike.header == list(table.cells) else set()


class _Reader:
    """Reads role by role, and writes what it works out on the way into the mapping."""

    def __init__(
        self,
        table: Table,
        mapping: Mapping,
        remembered: Sequence[Mapping],
        alike: Mapping,
        decimal: DecimalMark,
    ) -> None:
        self.table, self.mapping, self.remembered = table, mapping, remembered
        self.alike, self.decimal = alike, decimal
        self.used = used_columns(table, mapping.columns)
        self.remarks = Remarks({row: reason for row, (reason, _) in table.malformed.items()})
        mapping.decimal = self.decimal.mark

    def column(self, role: str) -> pd.Series | None:
        expressions = self.mapping.columns.get(role)
        # Release 0.3.0 joined the parts of an address as it did any others.
        separator = " " if role == "address" and self.mapping.by_evidence else "-"
        return evaluate(self.table, expressions[0], separator) if expressions else None

    def identity(self) -> dict[str, pd.Series]:
        found = {
            role: as_code(column)
            for role in ("id", "address", "building", "parent_id")
            if (column := self.column(role)) is not None
        }
        ids = self.column("id") if self.table.may_lack_zeros else None
        if ids is not None and pd.api.types.is_numeric_dtype(ids):
            lengths = found["id"].str.len()
            self.remarks.warn(
                found["id"][(lengths < lengths.max()) | (lengths.nunique() == 1)],
                "The workbook's formats cannot be read, so the id may have lost leading zeros. "
                "If it has, save the sheet as CSV and import that.",
            )
        for expression in self.mapping.columns.get("address", []):
            *number, street = alternatives(self.table, expression)[0]
            if (
                len(number) == 1
                and self.mapping.by_evidence
                and not self.table.find_column("street")
            ):
                # The street says where a parcel is, which the whole address cannot tell a model.
                found[attribute_name("street")] = as_text(self.table.cells[street])
        for expression in self.mapping.columns.get("map_id", []):
            found["map_keys"] = map_keys(self.table, expression)
            self.remarks.reject_overlong(found["map_keys"], "The map id")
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
        if "percent_good" not in found and (column := self.column("depreciation")) is not None:
            lost = self.numbers(column, "depreciation")
            good = 100 - (lost * 100 if lost.max() <= 1 else lost).clip(lower=0)
            found["percent_good"] = self._within_range("depreciation", good.round(6))
        for role in AREAS:
            if role in found:
                units = self._row_units(role, found[role])
                found[role] = convert_areas(found[role], role, units, self.mapping, self.remembered)
        return found

    def _row_units(self, role: str, areas: pd.Series) -> pd.Series | None:
        """Each row's own unit, from a column of units or from the area's cell."""
        cells = evaluate(self.table, self.mapping.columns[role][0])
        codes = self.column("lot_unit") if role == "lot_area" else None
        if codes is not None and not unit_of_name(str(cells.name)):
            units = units_in_cells(codes)
            if units is not None:
                unknown = areas[(areas > 0) & units.isna()]
                self.remarks.warn(unknown, "The lot area has no known unit and counts as unknown.")
                return units.mask(areas == 0, units.mode()[0])
        if cells.dtype != "str" or not spread(cells).str.contains(r"\d ?[^\W\d_eE]").any():
            return None
        units = units_in_cells(cells.where(areas.notna()))
        return (
            None
            if units is None
            else units.fillna(unit_of_name(str(cells.name)) or units.mode()[0])
        )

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
        if text is not None and _holds_pairs(text := as_text(text)):
            stated = (self.mapping.crs or self._remembered_crs() or "").upper()
            is_longitude_first = "CRS84" in stated or squash(str(text.name)).startswith(
                ("lon", "lng", "xy")
            )
            shapes, crs = geometry.parse_pairs(text, is_longitude_first, self.remarks), None
        elif text is not None:
            shapes, crs = geometry.parse_shapes(text, self.remarks)
        elif shapes is None and x is not None and y is not None:
            x, y = self.numbers(x, "x"), self.numbers(y, "y")
            if geometry.are_whole_degrees(x, y):
                problem = "The coordinates are cut to whole degrees, and give no location."
                self.remarks.warn(x.dropna(), problem)
                return pd.DataFrame(index=self.table.cells.index)
            shapes, crs = geometry.points(x, y), None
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
        latest, *earlier = (self._sale(*group).assign(place=n) for n, group in enumerate(groups))
        sales = pd.concat([self._marked(latest), *earlier])
        sales = sales.astype({"parcel_count": "Int64", "vacant_at_sale": "boolean"})
        corrects_a_roll = bool(self.alike.columns.get("price")) and not self.alike.lists_sales
        all_priced = len(prices) == 1 and sales["price"].notna().mean() >= 0.98
        self.mapping.lists_sales = bool(all_priced) and not corrects_a_roll
        return sales

    def _marked(self, sales: pd.DataFrame) -> pd.DataFrame:
        """Adds what the file's marks say. One against a sale outweighs the office's code."""
        sales = sales.assign(parcel_count=np.nan, vacant_at_sale=pd.Series(dtype="boolean"))
        if (counts := self.column("parcel_count")) is not None:
            sales["parcel_count"] = read_parcel_counts(counts)
        if (vacancy := self.column("vacant_at_sale")) is not None:
            sales["vacant_at_sale"] = read_vacancy(vacancy, str(vacancy.name))
        for expression in self.mapping.columns.get("sale_mark", []):
            marks = read_marks(evaluate(self.table, expression))
            is_marked = marks.notna() & sales["office_valid"].fillna(True) & sales["price"].notna()
            sales["office_code"] = sales["office_code"].mask(is_marked, marks)
            sales["office_valid"] = sales["office_valid"].mask(is_marked, False)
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
        if not (self.mapping.valid_codes or is_worded(codes.dropna())):
            values = roll_values(self.table, self.mapping.columns, self.decimal)
            self.mapping.valid_codes = codes_that_follow_values(codes, amounts, values, days) or []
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
        elif role in _PERCENTAGES:
            values, high = (values * 100 if values.max() <= 1 else values), 100
        elif role == "share":
            values, high = (values / 100 if values.median() > 1 else values), 1
        outside = values.notna() & ~values.between(low, high)
        self.remarks.warn(
            values[outside], f"The {role.replace('_', ' ')} is impossible and counts as unknown."
        )
        return values.mask(outside)


def _holds_pairs(text: pd.Series) -> bool:
    sample = spread(text.dropna())
    is_pair = sample.str.match(f"(?s).*{geometry.COORDINATE_PAIR}") & ~sample.str.match(SHAPE_START)
    return bool(is_pair.any())
