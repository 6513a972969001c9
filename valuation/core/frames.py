"""The data frames of valuation, from a parcel's features to its estimate."""

from typing import Annotated

import pandas as pd

from parcels.core.frames import SaleFrame, columns_of
from valuation.core.fields import ESTIMATE_FIELDS, TALLIED

# All that the models read of parcels or sales, at each row's `date`. `FeatureLoader` makes it.
FeatureFrame = Annotated[
    pd.DataFrame,
    (
        *(name for name in columns_of(SaleFrame) if name != "price"),
        # What the analyst, the photos and the aerial chips say of the condition.
        *("override", "has_photo", "photo_applies", "photo_grade", "photo_refusal"),
        *("predicted_condition", "predicted_probability", "aerial_condition", "recorded_condition"),
        # The one that counts. `wear` is a finer scale: below 1 for A, below 2 for B, else C.
        *("condition", "condition_source", "condition_score", "wear"),
        # The wear without a model's reading of the pictures, and by the roll alone.
        *("given_wear", "recorded_wear"),
    ),
]
# The sales that a model learns from. An `unbuilt` one is older than its building.
TrainingSales = Annotated[pd.DataFrame, (*columns_of(FeatureFrame), "price", "unbuilt")]
# Each training sale with the `estimate` of a model that never saw it, and if its interval held.
HeldOutSales = Annotated[pd.DataFrame, ("parcel", "id", "price", "estimate", "covered")]
# The models' figures for parcels, with the reason for each that is missing.
EstimateFrame = Annotated[pd.DataFrame, ESTIMATE_FIELDS]
# A whole run by the parcels' keys, as far as its totals, review queue and map need it.
RunFrame = Annotated[pd.DataFrame, (*TALLIED, "id", "longitude", "latitude")]
# The sales of a ratio study. `sale_price` is adjusted to the valuation date.
StudiedSales = Annotated[pd.DataFrame, ("estimate", "sale_price")]
