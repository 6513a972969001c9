"""A run's old and new values by class and method. It loads no pandas, as pages use it."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple, TypedDict


class Total(NamedTuple):
    """Parcels of one class and method. The method is blank for those without a price."""

    property_class: str
    method: str
    is_new: bool
    parcels: int
    # Their values on the roll, their prices, and the prices of those that have a value on the roll.
    old: int
    new: int
    compared: int


class Line(TypedDict):
    name: str
    parcels: int
    old_value: int
    new_value: int
    # Of the priced parcels that are on the roll and not newly built.
    market_change: float | None
    # The new value less the old, of the newly built.
    new_construction: int
    # Of the tax base.
    old_share: float | None
    new_share: float | None


class Unpriced(TypedDict):
    name: str
    parcels: int
    old_value: int


class RollSummary(TypedDict):
    total: Line
    by_class: list[Line]
    by_method: list[Line]
    unpriced: list[Unpriced]


def first_new_year(valuation_year: int) -> int:
    """Buildings of this year or later count as new construction."""
    return valuation_year - 1


def summarise_roll(totals: list[Total]) -> RollSummary:
    """A total may be negative, to take an overridden parcel out of its method's."""
    old_base, new_base = (sum(getattr(each, name) for each in totals) for name in ("old", "new"))

    def line(name: str, own: list[Total]) -> Line:
        old, new = sum(each.old for each in own), sum(each.new for each in own)
        priced = [each for each in own if each.method]
        before = sum(each.old for each in priced if not each.is_new)
        after = sum(each.compared for each in priced if not each.is_new)
        return Line(
            name=name,
            parcels=sum(each.parcels for each in own),
            old_value=old,
            new_value=new,
            market_change=round(after / before - 1, 4) if before > 0 else None,
            new_construction=sum(each.new - each.old for each in priced if each.is_new),
            old_share=round(old / old_base, 4) if old_base > 0 else None,
            new_share=round(new / new_base, 4) if new_base > 0 else None,
        )

    def lines(among: Iterable[Total], name_of: Callable[[Total], str]) -> list[Line]:
        groups = defaultdict(list)
        for each in among:
            groups[name_of(each)].append(each)
        found = [line(name, own) for name, own in groups.items()]
        found.sort(key=lambda each: (-each["new_value"], -each["old_value"], each["name"]))
        return [each for each in found if each["parcels"]]

    def class_of(total: Total) -> str:
        return total.property_class or "No class"

    return RollSummary(
        total=line("All parcels", totals),
        by_class=lines(totals, class_of),
        by_method=lines(totals, lambda each: each.method or "no price"),
        unpriced=[
            Unpriced(name=each["name"], parcels=each["parcels"], old_value=each["old_value"])
            for each in lines((each for each in totals if not each.method), class_of)
        ],
    )


def largest_shifts(roll: RollSummary, count: int = 3) -> list[Line]:
    """The classes whose share of the tax base moves most."""

    def shift(line: Line) -> float:
        old, new = line["old_share"], line["new_share"]
        return 0 if old is None or new is None else abs(new - old)

    return sorted(filter(shift, roll["by_class"]), key=shift, reverse=True)[:count]
