"""How pages write the value of an input."""

from parcelsight.summary import readable
from valuation.core.explanations.results import Value


def written(value: Value, name: str, unit: str = "") -> str:
    text = readable(value, name.lower()).removesuffix(".0")
    return f"{text} {unit}" if unit and isinstance(value, int | float) else text
