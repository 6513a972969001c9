"""Roles that show in how columns go together, where their names leave a doubt."""

from itertools import product

import pandas as pd

from parcels.core.recognition.contents import MIN_TELLING, Column
from parcels.core.recognition.fit import holds_grades
from parcels.core.recognition.names import LIKELY, POSSIBLE
from parcels.core.recognition.search import Search
from parcels.core.scale import conditions, named_scale

VALUES = ("land_value", "building_value", "total_value")
MAX_RIVALS = 5
# What adding up is worth to each of three names.
SUM_SUPPORT = 0.3
MAX_LOT_CORRELATION = 0.55
MIN_WEAR_CORRELATION = 0.25


def find_values(search: Search) -> None:
    """Land plus building is the total. That tells which values belong together."""
    rivals = [
        [search.playing(role)]
        if role in search.roles
        else search.ranked(role, POSSIBLE / 2)[:MAX_RIVALS]
        for role in VALUES
    ]
    sums = [
        trio
        for trio in product(*rivals)
        if all(trio) and len(set(trio)) == 3 and _adds_up(*trio)  # type: ignore[arg-type]
    ]

    def worth(trio: tuple[Column | None, ...]) -> float:
        return sum(
            search.score(each, role) for each, role in zip(trio, VALUES, strict=True) if each
        )

    by_name = tuple(search.playing(role) or search.best(role) for role in VALUES)
    best = max(sums, key=worth, default=None)
    # A total that is named surely stands, even where only taxable parts of another add up.
    chosen = best if best and worth(best) + 3 * SUM_SUPPORT > worth(by_name) else by_name
    for role, column in zip(VALUES, chosen, strict=True):
        if role not in search.roles and column and column.name in search.free:
            search.give(role, column)
    _find_third_value(search)


def _find_third_value(search: Search) -> None:
    known = [search.playing(role) for role in VALUES]
    missing = [role for role in VALUES if role not in search.roles]
    if len(missing) != 1 or sum(map(bool, known)) != 2:
        return
    for column in search.free.values():
        if "prior" not in column.words.meanings and column.share(r"\W*\d") > 0.9:
            land, building, total = (each or column for each in known)
            if _adds_up(land, building, total, leeway=0.005):
                search.give(missing[0], column)
                return


def _adds_up(land: Column, building: Column, total: Column, leeway: float = 0.1) -> bool:
    """The total may also hold yard items and outbuildings, up to `leeway` of it."""
    is_built = (land.amounts > 0) & (building.amounts > 0) & (total.amounts > 0)
    share = ((land.amounts + building.amounts) / total.amounts)[is_built]
    return len(share) >= MIN_TELLING / 4 and share.between(1 - leeway, 1.005).mean() >= 0.8


def find_lot_by_size(search: Search) -> None:
    """Beside a living area, a bare `Total Area` is the land's if it hardly follows the home's."""
    living = search.playing("living_area")
    bare = {"area", "sqft", "sqm", "total", "property", "calculated"}
    areas = [c for c in search.free.values() if {"area"} <= c.words.meanings <= bare]
    if not (living and len(areas) == 1 and areas[0].is_telling and not areas[0].words.unknown):
        return
    both = pd.concat([living.numbers, areas[0].numbers], axis="columns", keys=["home", "other"])
    both = both[(both > 0).all(axis="columns")]
    is_varied = len(both) >= MIN_TELLING and both["other"].nunique() > len(both) / 10
    if is_varied and both.corr("spearman").iloc[0, 1] < MAX_LOT_CORRELATION:
        search.give("lot_area", areas[0])


def find_condition_by_wear(search: Search) -> None:
    """Grades under a name that says nothing are the condition if depreciation follows them."""
    worn = search.playing("percent_good") or search.playing("depreciation")
    built = search.playing("year_built")
    if not (worn and built and worn.is_telling):
        return
    good = worn.numbers * (1 if search.playing("percent_good") else -1)
    decades = built.numbers.reindex(good.index) // 10
    beyond_age = good - good.groupby(decades).transform("median")
    ties = {
        each.name: -_wear(each).corr(beyond_age, method="spearman")
        for each in search.free.values()
        if not each.words.meanings & {"quality", "grade", "class", "zone", "exterior", "other"}
        and holds_grades(each)
    }
    if len(found := [name for name, tie in ties.items() if tie >= MIN_WEAR_CORRELATION]) == 1:
        search.give("condition", search.free[found[0]])


def _wear(column: Column) -> pd.Series:
    return conditions(column.text, named_scale(column.text.unique()))["wear"]


def find_year_of_repeats(search: Search) -> None:
    """A bare `Year` is the roll's where ids repeat."""
    ids = search.playing("id")
    for column in search.free.values():
        is_bare = column.words.meanings == {"year"} and not column.words.unknown
        if is_bare and ids and column.share(r"\D*(19|2,?0)\d\d") >= LIKELY:
            if ids.cells.dropna().duplicated().any():
                search.give("roll_year", column)
            return
