"""The sales that a price model learns from."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from parcelsight.errors import NotEnoughDataError
from valuation.core.price.learners.base import Examples
from valuation.core.price.model import Vectors, encode
from valuation.core.price.schema import Schema
from valuation.core.price.window import FEWEST_SALES


@dataclass(frozen=True)
class Lesson:
    """Sales with their `wear` and whether they are `unbuilt`, and what may be learned from them."""

    sales: pd.DataFrame
    vectors: Vectors = field(default_factory=dict)
    encoders: Mapping[str, str] = field(default_factory=dict)
    left_out: Mapping[str, str] = field(default_factory=dict)
    labels: Mapping[str, str] = field(default_factory=dict)

    def where(self, keep: pd.Series | np.ndarray) -> "Lesson":
        # A slice does not copy, and a county's vectors are large.
        rows = slice(None) if keep.all() else np.asarray(keep)
        vectors = {kind: values[rows] for kind, values in self.vectors.items()}
        return Lesson(
            self.sales[keep].reset_index(drop=True),
            vectors,
            self.encoders,
            self.left_out,
            self.labels,
        )

    def pictured(self) -> "Lesson":
        """The sales with the first kind of picture, which a network of images learns from."""
        lesson = (
            self.where(~np.isnan(next(iter(self.vectors.values()))[:, 0])) if self.vectors else None
        )
        if lesson is None or len(lesson.sales) < FEWEST_SALES:
            raise NotEnoughDataError(
                f"This model needs {FEWEST_SALES} sales with an aerial chip or a photo."
            )
        return lesson


def to_examples(lesson: Lesson, takes_vectors: bool, wear_column: str = "wear") -> Examples:
    sales = lesson.sales
    schema = Schema.fit(sales, lesson.left_out, lesson.labels, wear_column)
    if takes_vectors:
        schema.vector_width = next(iter(lesson.vectors.values())).shape[1]
    if not schema.groups() and not lesson.vectors:
        raise NotEnoughDataError(
            "The sales have no attributes, location or pictures to learn prices from. Import the "
            "roll too."
        )
    matrix = encode(schema, sales, lesson.vectors)
    return Examples(
        schema, matrix, np.log(sales["price"].to_numpy()), sales["parcel"].to_numpy("int64")
    )
