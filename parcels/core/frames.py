"""The data frames that pass between modules, each declared with the columns that it always has.

An office's other columns come along as `ATTRIBUTE` and their name. Blank cells are missing values.
"""

from typing import Annotated, get_args

import pandas as pd

from parcels.core.roles import FACTS

# `parcel` is the database's key, and `id` the office's.
_DESCRIBED = ("parcel", "id", "longitude", "latitude", *FACTS)

# Parcels as their latest assessment describes them.
ParcelFrame = Annotated[pd.DataFrame, (*_DESCRIBED, "roll_year", "demolished")]
# Valid sales of single parcels, each with the parcel as it was sold.
SaleFrame = Annotated[pd.DataFrame, (*_DESCRIBED, "price", "date")]
# Every line that lists a sale, by its key, before the rules have judged it.
ListingFrame = Annotated[
    pd.DataFrame,
    (
        *("sale_id", "parcel", "price", "date", "unread_date", "deed", "withdrawn"),
        *("office_code", "office_valid", "parcel_count", "vacant_at_sale"),
        *("account", "address", "longitude", "latitude", *FACTS),
    ),
]
# The typed rows of a file, by row number, with a column for each role that the file has.
RowFrame = Annotated[pd.DataFrame, ()]


def columns_of(frame_type: object) -> tuple[str, ...]:
    return get_args(frame_type)[1]
