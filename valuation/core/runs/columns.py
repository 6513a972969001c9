"""A run's estimates as a few compact arrays, in which a whole county is searched in a moment."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from valuation.core.fields import RISKS

if TYPE_CHECKING:
    import pandas as pd

TEXTS = ("condition", "property_class", "neighborhood")
SOURCE_FIELDS = ("parcel_id", "price", *TEXTS, *RISKS)


@dataclass(frozen=True)
class Column:
    """A value for each parcel. Text is held as places in `labels`."""

    values: np.ndarray
    labels: list[str] = field(default_factory=list)

    def text_at(self, place: int) -> str:
        return self.labels[self.values[place]]

    def is_in(self, texts: Collection[str]) -> np.ndarray:
        return np.array([label in texts for label in self.labels], bool)[self.values]


def to_columns(estimates: "pd.DataFrame") -> dict[str, Column]:
    """A missing price is NaN, and of a value at risk only whether there is one is kept."""
    columns = {
        "parcel_id": Column(_narrowed(estimates["parcel_id"].to_numpy("int64"))),
        "price": Column(estimates["price"].to_numpy("float64", na_value=np.nan).round()),
        **{name: Column(estimates[name].notna().to_numpy()) for name in RISKS},
    }
    for name in TEXTS:
        codes, labels = estimates[name].factorize()
        columns[name] = Column(_narrowed(codes + 1), ["", *labels])
    return columns


def _narrowed(numbers: np.ndarray) -> np.ndarray:
    return numbers.astype(np.min_scalar_type(numbers.max(initial=0)))
