"""What explanations consist of. Pages use these without loading pandas."""

from datetime import date
from typing import NotRequired, TypedDict

# What a parcel has of one input: a number, a category, or nothing.
Value = float | str | None
# The lines of an adjustment grid, in their order.
GRID_LINES = {
    "time": "Time",
    "location": "Location",
    "size": "Size",
    "lot": "Lot",
    "age": "Age",
    "condition": "Condition",
    "quality": "Quality",
    "rooms": "Rooms and amenities",
    "other": "Other features",
    "pictures": "What pictures show",
    "unfinished": "Unfinished or shared",
}


class Driver(TypedDict):
    name: str
    value: Value
    typical: Value
    amount: int
    unit: NotRequired[str]


class Drivers(TypedDict):
    """The amounts add up from a first figure to this parcel's price."""

    # What the first figure is: a typical parcel's price, the land or the roll's value.
    start: str
    typical_price: int
    drivers: list[Driver]


class Difference(TypedDict):
    """An input in which a sold parcel differs from the one that is valued."""

    name: str
    value: Value
    own: Value
    unit: str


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
    # By line of the grid. Models of release 0.3.0 have only `time` and `other`.
    adjustments: dict[str, int]
    differences: dict[str, list[Difference]]
    net_adjustment: int
    gross_adjustment: int
    # Its share in the indicated value.
    weight: float
    is_added: bool
    address: NotRequired[str]


class Fact(TypedDict):
    """An input that a what-if may change: to one of its `choices`, or within its limits."""

    name: str
    label: str
    value: Value
    choices: list[str] | None
    minimum: float | None
    maximum: float | None
    unit: str


class Rate(TypedDict):
    """The typical parcel's price with one value of an input, and the sales that had that value."""

    value: Value
    sales: int | None
    price: int
    change: int


class RatedInput(TypedDict):
    name: str
    label: str
    unit: str
    direction: int
    is_number: bool
    # For a grade, its levels from worst to best.
    order: list[str]
    typical: Value
    rates: list[Rate]


class RateTable(TypedDict):
    typical_price: int
    sales: int
    inputs: list[RatedInput]
    dates: list[Rate]


def indicated_value(comparables: list[Comparable]) -> int | None:
    weighted = (sale["weight"] * sale["adjusted_price"] for sale in comparables)
    return round(sum(weighted)) if comparables else None
