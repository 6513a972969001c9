"""Recognises roles by the evidence of names, contents and relations, and stops at a real doubt.

A wrong role is worse than a missed one, so a role with weak evidence is only suggested.
"""

import re
from collections.abc import Collection
from dataclasses import dataclass

from parcels.core.mapping import Columns
from parcels.core.numbers import DecimalMark
from parcels.core.recognition import identity, relations, sales
from parcels.core.recognition.location import find_location, has_outlines
from parcels.core.recognition.names import LIKELY, POSSIBLE
from parcels.core.recognition.search import Search
from parcels.core.roles import ROLES
from parcels.core.table import Table
from parcels.core.text import squash
from parcelsight.errors import InputError

# These need nothing but their own column's name and content.
_PLAIN_ROLES = (
    *("map_id", "address", "roll_year", "building", "parent_id", "neighborhood", "class"),
    *("year_built", "living_area", "lot_area", "percent_good", "percent_complete"),
    *("replacement_cost", "share", "share_group"),
)
# A table with none of these is a map, not a roll.
ROLL_ROLES = {"price", "year_built", "living_area", "total_value", "land_value", "condition"}
_ACCOUNT_ROLES = (*ROLL_ROLES, "roll_year", "parent_id")
_MAP_ROLES = ("map_id", "geometry", "x", "y")
_SUGGESTED = ("living_area", "class", "price", "date", "valid", "x", "y")
_ESTIMATE = re.compile(
    r"price|condition|discount|override|rerun|predicted"
    r"|^(propertyclass|address|neighborhood)$"
    r"|^(roll(land|building)?value|assessed(value|land|building))$"
)


@dataclass
class Recognition:
    columns: Columns
    # For roles that no column plays, the likeliest one.
    suggestions: dict[str, str]
    row_counters: list[str]


def recognise_columns(
    table: Table,
    known: Columns,
    stated: Columns,
    ignored: Collection[str] = (),
    decimal: DecimalMark | None = None,
    closed: Collection[str] = (),
) -> Recognition:
    """Completes `known` with every role that the table's other columns play, but the `closed`."""
    unplayed: Columns = {role: [] for role in closed if role not in known}
    decimal = decimal or DecimalMark(table.usual_decimal_mark)
    search = Search(table, known | unplayed, ignored, decimal)
    roles = search.roles
    if "id" not in roles:
        identity.find_id(search)
    find_location(search)
    if bool(roles.get("x")) != bool(roles.get("y")):
        if any(stated.get(role) for role in "xy"):
            raise InputError("Coordinates need both --column x=NAME and --column y=NAME.")
        roles |= {role: [] for role in "xy" if role in roles}
    sales.find_sale(search)
    _find_facts(search)
    if roles.get("price") or roles.get("date"):
        if "valid" not in roles and roles.get("price"):
            sales.find_validity(search)
        sales.find_marks(search)
    if "price" not in known | unplayed:
        sales.find_earlier_sales(search)
    is_bare_layer = has_outlines(table, roles) and not any(map(roles.get, _ACCOUNT_ROLES))
    if is_bare_layer and not known.keys() & {"id", "map_id"} and "id" not in closed:
        identity.find_map_key(search)
    if is_map(table, roles, stated):
        kept = [role for role in _MAP_ROLES if role in roles and role not in unplayed]
        return Recognition({role: roles[role] for role in kept}, {}, [])
    if "id" not in roles and roles.get("map_id"):
        roles["id"] = roles["map_id"]
    elif "id" not in roles:
        identity.find_unnamed_id(search)
    if "roll_year" not in roles and not roles.get("price"):
        relations.find_year_of_repeats(search)
    for role in unplayed:
        del roles[role]
    return Recognition(
        {role: roles[role] for role in ROLES if role in roles},
        _suggestions(search),
        [name for name, column in search.free.items() if column.is_row_counter],
    )


def estimate_columns(table: Table) -> list[str]:
    """In one of Parcelsight's own exports, all but the id. Its prices must never pass for sales."""
    is_export = all(map(table.find_column, ("price_low", "price_high", "condition_source")))
    return [name for name in table.cells if is_export and _ESTIMATE.search(squash(name))]


def is_map(table: Table, columns: Columns, stated: Columns) -> bool:
    """Whether a table only gives outlines to accounts that come in another."""
    has_shapes = table.shapes is not None or columns.get("geometry") or columns.get("x")
    lacks_accounts = not columns.get("id") or ("map_id" in stated and "id" not in stated)
    has_facts = any(columns.get(role) for role in ROLL_ROLES)
    return bool(has_shapes and columns.get("map_id") and lacks_accounts and not has_facts)


def _find_facts(search: Search) -> None:
    roles = search.roles
    relations.find_values(search)
    number, street, whole = (search.best(role) for role in ("house_number", "street", "address"))
    if "address" not in roles and number and street and not (whole and whole.share(r".*\d") > 0.3):
        search.give("address", number, street)
    # The surest pair goes first, so that a column which suits two roles takes the likelier.
    pairs = [
        (role, each) for role in _PLAIN_ROLES if role not in roles for each in search.ranked(role)
    ]
    for role, column in sorted(pairs, key=lambda pair: -search.score(pair[1], pair[0])):
        if role not in roles and column.name in search.free:
            search.give(role, column)
    if "lot_area" not in roles:
        relations.find_lot_by_size(search)
    if "lot_unit" not in roles and roles.get("lot_area"):
        search.give("lot_unit", search.best("lot_unit"))
    if not roles.keys() & {"percent_good", "depreciation"}:
        search.give("depreciation", search.best("depreciation"))
    if "condition" not in roles:
        search.give("condition", search.best("condition"))
    if "condition" not in roles:
        relations.find_condition_by_wear(search)


def _suggestions(search: Search) -> dict[str, str]:
    found = {role: search.best(role, POSSIBLE) for role in _SUGGESTED if role not in search.roles}
    codes = found.get("valid")
    if codes and not (
        search.roles.get("price")
        and codes.distinct > 1
        and (search.score(codes, "valid") >= LIKELY - 0.06)
    ):
        del found["valid"]
    return {role: column.name for role, column in found.items() if column}
