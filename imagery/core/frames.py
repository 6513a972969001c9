"""The data frame of pictures that passes between modules."""

from typing import Annotated

import pandas as pd

# A row for each picture of each parcel. `picture` is its digest. Photos also have a person's
# `grade`, and a `duplicate_group` that copies of one shot share.
PictureFrame = Annotated[pd.DataFrame, ("parcel", "picture", "taken")]
