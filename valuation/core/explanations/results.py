"""What explanations consist of. Pages use these without loading pandas."""

from datetime import date
from typing import NotRequired, TypedDict

# What a parcel has of one input: a number, a category, or nothing.
Value = float | str | None


class Driver(TypedDict):
    name: str
    value: Value
    typical: Value
    amount: int


class Drivers(TypedDict):
    """The amounts add up from a first figure to this parcel's price."""

    # What the first figure is: a typical parcel's price, the land or the roll's value.
    start: str
    typical_price: int
    drivers: list[Driver]


class Comparable(TypedDict):
    id: str
    sale_date: date | None
    sale_price: int
    time_adjustment: int
    other_adjustments: int
    adjusted_price: int
    distance_metres: int | None
    living_area: Value
    year_built: Value
    condition: Value
    address: NotRequired[str]


class Fact(TypedDict):
    """An input that a what-if may change: to one of its `choices`, or within its limits."""

    name: str
    label: str
    value: Value
    choices: list[str] | None
    minimum: float | None
    maximum: float | None
