"""What an analyst has settled about one input. Pages use this without loading pandas."""

from typing import TypedDict

UP, FREE, DOWN = 1, 0, -1


class InputChoice(TypedDict, total=False):
    """Whatever is absent is worked out from the data."""

    direction: int
    # The levels of a grade, from worst to best.
    order: list[str]
    label: str
    unit: str
