"""Of a source's several tables, which make up the roll, how they join, and which are left out."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import combinations

from parcels.core.joins import find_join, join_layer
from parcels.core.keys import KeyIndex
from parcels.core.mapping import Columns, Mapping, evaluate, is_alike, recall_columns, used_columns
from parcels.core.membership import is_among
from parcels.core.personal import personal_columns
from parcels.core.recognition.columns import ROLL_ROLES, recognise_columns
from parcels.core.recognition.contents import MIN_TELLING, spread
from parcels.core.recognition.location import has_outlines
from parcels.core.roles import NUMBER_FACTS, TEXT_FACTS
from parcels.core.sources.archive import LOOSE_SUFFIXES
from parcels.core.table import SeveralTablesError, Table
from parcels.core.text import as_code
from parcels.core.words import words_of
from parcelsight.errors import InputError

_FACT_ROLES = {*NUMBER_FACTS, *TEXT_FACTS, "depreciation"}
_PLACE_ROLES = {"x", "geometry", "address"}
_OF_AN_OUTLINE = {"id", "pin", "parcel", "account", "map", "lot", "block", "gis", "counter"}
_OF_AN_OUTLINE |= {"shape", "area", "length"}
_UNRELATED = "No column of it names the roll's parcels."
MIN_SINGLE_ROWS = 0.95


@dataclass
class Part:
    """One table, with the columns that it is to be read by."""

    name: str
    table: Table
    stated: Columns
    roles: Columns = field(default_factory=dict)
    doubt: InputError | None = None
    # It only adds to the roll's parcels, and so can neither make nor retire one.
    is_detail: bool = False

    @property
    def played(self) -> set[str]:
        return {role for role, names in self.roles.items() if names}

    @property
    def has_outlines(self) -> bool:
        return has_outlines(self.table, self.roles)

    @property
    def has_only_keys(self) -> bool:
        """Whether a layer holds nothing but keys, and what a GIS computes for each outline."""
        return all(
            (meanings := words_of(name).meanings) & _OF_AN_OUTLINE and "other" not in meanings
            for name in self.table.cells
        ) and not self.played & {"roll_year", "parent_id", "address"}


def plan_import(
    tables: dict[str, Table], stated: Columns, remembered: Sequence[Mapping], source: str
) -> tuple[list[Part], dict[str, str]]:
    """The tables to import, in order, and why each other one is left out.

    The table that says most of parcels is the roll. Any other must name the roll's parcels.
    """
    if len(tables) == 1:
        return [Part(name, table, stated) for name, table in tables.items()], {}
    parts = [recognised(name, table, stated, remembered) for name, table in tables.items()]
    if len(usable := [part for part in parts if _may_describe_parcels(part)]) == 1:
        unused = [part.name for part in parts if part is not usable[0]]
        return [Part(usable[0].name, usable[0].table, stated)], dict.fromkeys(unused, _UNRELATED)
    for role, expressions in stated.items():
        if not any(role in part.stated for part in parts):
            raise InputError(f"No table of {source} has the column {expressions[0]!r}.")
    parts.sort(key=lambda part: (-_richness(part), -len(part.table.cells)))
    roll, *others = parts
    if roll.doubt and _richness(roll):
        raise InputError(f"{roll.name}: {roll.doubt}")
    if not (_richness(roll) and "id" in roll.played):
        raise SeveralTablesError(list(tables), source)
    chosen, left_out = [roll], {}
    layers = [part for part in others if part.has_outlines and not part.played & ROLL_ROLES]
    ids = KeyIndex(as_code(evaluate(roll.table, roll.roles["id"][0])))
    for part in others:
        if part not in layers and (reason := _add_table(part, chosen, ids)):
            left_out[part.name] = reason
    if any(_are_versions(*pair) for pair in combinations(chosen, 2)):
        raise SeveralTablesError(list(tables), source)
    _set_base_first(chosen)
    layer = None if any(p.has_outlines for p in chosen) else _join_best_layer(layers, chosen)
    left_out |= {
        part.name: "Its outlines are not the roll's parcels."
        for part in layers
        if part is not layer
    }
    return [*filter(None, [layer]), *chosen], left_out


def recognised(name: str, table: Table, stated: Columns, remembered: Sequence[Mapping]) -> Part:
    """An option applies to each table that has its columns."""
    part = Part(name, table, _applicable(table, stated))
    known = recall_columns(table, part.stated, remembered)
    private = personal_columns(list(table.cells))
    try:
        part.roles = recognise_columns(table, known, part.stated, private).columns
    except InputError as doubt:
        # It matters only if the table turns out to be wanted.
        unasked: Columns = {role: [] for role in ("id", "price", "date", "condition", "x", "y")}
        part.roles = recognise_columns(table, unasked | known, {}, private).columns
        part.doubt = doubt
    return part


def _applicable(table: Table, stated: Columns) -> Columns:
    found = {}
    for role, expressions in stated.items():
        with suppress(InputError):
            used_columns(table, {role: expressions})
            found[role] = expressions
    return found


def _may_describe_parcels(part: Part) -> bool:
    """A readme or a list of codes has no role to speak of, and few rows."""
    has_roles = part.played & {*ROLL_ROLES, "id", "map_id", "x", "geometry"}
    is_long = len(part.table.cells) >= MIN_TELLING and len(part.table.cells.columns) > 1
    return bool(has_roles or part.table.shapes is not None or (is_long and not _is_text(part)))


def _is_text(part: Part) -> bool:
    return part.name.lower().endswith(LOOSE_SUFFIXES)


def _richness(part: Part) -> float:
    """A roll outranks a list of sales that repeats some of its facts."""
    facts = len(part.played & _FACT_ROLES) + ("price" in part.played) / 2
    if not part.played & ROLL_ROLES:
        return 0
    is_all_sold = (
        "price" in part.played and evaluate(part.table, part.roles["price"][0]).notna().all()
    )
    return facts / 2 if is_all_sold and not part.played & {"total_value", "land_value"} else facts


def _add_table(part: Part, chosen: list[Part], ids: KeyIndex) -> str | None:
    """Adds a table that describes the roll's parcels, or says why it does not."""
    if twin := next((each for each in chosen if _is_laid_out_like(part, each)), None):
        part.is_detail = twin.is_detail
        chosen.append(part)
        return None
    facts = {role: part.roles[role] for role in part.played & {*_FACT_ROLES, "price", "date"}}
    join = find_join(part.table, ids, used_columns(part.table, facts))
    lists_sales = {"price", "date"} <= part.played
    if join is None and not (lists_sales and "id" in part.played):
        return _UNRELATED
    if join and "id" not in part.stated:
        part.stated["id"] = part.roles["id"] = [join.expression.split("|")[0]]
    if not lists_sales:
        # A list of sheds or permits has years and areas too, which are not the parcel's.
        supplied = {role for each in chosen for role in each.played if _describes_all(each)}
        repeated = {role: part.roles[role] for role in part.played & supplied & _FACT_ROLES}
        adds = part.played & {*_FACT_ROLES, *_PLACE_ROLES} - supplied or (
            part.table.shapes is not None
        )
        keys = spread(evaluate(part.table, part.roles["id"][0]).duplicated())
        if not adds and keys.mean() > 1 - MIN_SINGLE_ROWS:
            return "It has several rows for a parcel, and none of the facts that the roll lacks."
        part.is_detail = True
        dropped = used_columns(part.table, repeated) - used_columns(part.table, part.stated)
        part.table = replace(part.table, cells=part.table.cells.drop(columns=list(dropped)))
    chosen.append(part)
    return None


def _describes_all(part: Part) -> bool:
    """A list of sales describes only the parcels that sold."""
    prices = part.roles.get("price")
    return (
        not prices
        or bool(evaluate(part.table, prices[0]).isna().any())
        or "total_value" in part.played
    )


def _is_laid_out_like(part: Part, other: Part) -> bool:
    return is_alike(part.table, Mapping(header=list(other.table.cells)))


def _are_versions(first: Part, second: Part) -> bool:
    """Like tables of the same parcels that name no year leave open which of them holds."""
    both = first.played & second.played
    if "id" not in both or "roll_year" in both or not _is_laid_out_like(first, second):
        return False
    ids = [as_code(evaluate(each.table, each.roles["id"][0])) for each in (first, second)]
    return bool(is_among(spread(ids[0]), ids[1]).mean() > 0.5)


def _set_base_first(chosen: list[Part]) -> None:
    """The base lists most parcels, as a table of buildings omits the bare lots.

    Yearly files follow the order of their names, and sales the parcels that they name.
    """
    rolls = [
        part
        for part in chosen
        if "id" in part.played
        and (part is chosen[0] or part.is_detail)
        and (part.played & _FACT_ROLES or part.played & _PLACE_ROLES == {"address"})
    ]
    base = max(rolls or chosen[:1], key=lambda p: evaluate(p.table, p.roles["id"][0]).nunique())
    for part in chosen:
        is_described = part.is_detail or (
            _is_laid_out_like(part, chosen[0]) and _describes_all(part)
        )
        part.is_detail = is_described and not _is_laid_out_like(part, base)
    chosen.sort(key=lambda p: (not _is_laid_out_like(p, base), not p.is_detail, p.name))


def _join_best_layer(layers: list[Part], chosen: list[Part]) -> Part | None:
    """Buildings and easements may carry a parcel's key too, but fewer parcels have them."""
    for roll in chosen:
        facts = used_columns(roll.table, {r: roll.roles[r] for r in roll.played & _FACT_ROLES})
        joins = [
            (each, *found)
            for each in layers
            if (found := join_layer(each.table, roll.table, facts))
        ]
        if joins:
            break
    else:
        return None
    layer, key, join = max(
        joins,
        key=lambda each: (round(each[2].rate, 2), "parcel" in words_of(each[0].name).meanings),
    )
    layer.stated = {role: names for role, names in layer.stated.items() if role != "id"}
    layer.stated.setdefault("map_id", [key])
    for part in chosen:
        if _is_laid_out_like(part, roll) and [join.expression] != part.roles.get("id"):
            joined = _applicable(part.table, {"map_id": [join.expression]})
            own = {"id": part.roles["id"]} if "id" in part.played else {}
            part.stated = own | joined | part.stated
    return layer
