"""The sales that a price model learns from."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from parcels.core.folds import random_share
from parcelsight.errors import NotEnoughDataError
from valuation.core.frames import TrainingSales
from valuation.core.price.inputs.choices import InputChoice
from valuation.core.price.inputs.examples import Examples
from valuation.core.price.inputs.schema_fitting import fit_schema
from valuation.core.price.inputs.window import MIN_SALES
from valuation.core.price.model import Vectors, encode

SAMPLING_SEED = 7


@dataclass(frozen=True)
class TrainingSet:
    """Sales with their `wear` and whether they are `unbuilt`, and what may be learned from them."""

    sales: TrainingSales
    vectors: Vectors = field(default_factory=dict)
    encoders: Mapping[str, str] = field(default_factory=dict)
    left_out: Mapping[str, str] = field(default_factory=dict)
    labels: Mapping[str, str] = field(default_factory=dict)
    choices: Mapping[str, InputChoice] = field(default_factory=dict)
    # The levels that the roll has of each short list of texts, whether or not they have sold.
    roll_levels: Mapping[str, list[str]] = field(default_factory=dict)

    def where(self, keep: pd.Series | np.ndarray) -> "TrainingSet":
        # A slice does not copy, and a county's vectors are large.
        rows = slice(None) if keep.all() else np.asarray(keep)
        vectors = {kind: values[rows] for kind, values in self.vectors.items()}
        return replace(self, sales=self.sales[keep].reset_index(drop=True), vectors=vectors)

    def pictured(self) -> "TrainingSet":
        """The sales with the first kind of picture, which a network of images learns from."""
        training_set = (
            self.where(~np.isnan(next(iter(self.vectors.values()))[:, 0])) if self.vectors else None
        )
        if training_set is None or len(training_set.sales) < MIN_SALES:
            raise NotEnoughDataError(
                f"This model needs {MIN_SALES} sales with an aerial chip or a photo."
            )
        return training_set


def to_examples(
    training_set: TrainingSet, takes_vectors: bool, wear_column: str = "wear"
) -> Examples:
    sales = training_set.sales
    schema = fit_schema(
        sales,
        training_set.left_out,
        training_set.labels,
        training_set.choices,
        training_set.roll_levels,
        wear_column,
    )
    if takes_vectors:
        schema.vector_width = next(iter(training_set.vectors.values())).shape[1]
    if not schema.groups() and not training_set.vectors:
        raise NotEnoughDataError(
            "The sales have no attributes, location or pictures to learn prices from. Import the "
            "roll too."
        )
    matrix = encode(schema, sales, training_set.vectors)
    return Examples(
        schema,
        matrix,
        np.log(sales["price"].to_numpy()),
        sales["parcel"].to_numpy("int64"),
        random_share(sales["id"], SAMPLING_SEED),
    )
