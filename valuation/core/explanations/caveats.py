"""Where a price model is asked for more than its sales have shown it."""

import pandas as pd

from parcels.core.text import listing
from valuation.core.buildings import is_bare
from valuation.core.frames import FeatureFrame
from valuation.core.price.inputs.schema import decimal_years
from valuation.core.price.model import PriceModel

UNREMARKED_YEARS = 0.25


def blanks_of(model: PriceModel, parcels: FeatureFrame) -> pd.Series:
    """The inputs that the buildings sold had and each parcel lacks, with a comma after each."""
    missing = model.blanks.missing(model.schema.encode(parcels), is_bare(parcels).to_numpy())
    lacking = pd.DataFrame(missing, parcels.index, model.blanks.columns)
    names = pd.Series("", parcels.index)
    for name, columns in model.schema.groups().items():
        rows = lacking.reindex(columns=columns, fill_value=False).all(axis="columns")
        if rows.any() and name != "pictures":
            names[rows] += f"{name},"
    return names


def caveats(model: PriceModel, parcels: FeatureFrame, least_share: float) -> list[str]:
    """`parcels` have an `id`, a `date` and their `blanks`."""
    schema, notes = model.schema, []
    years = decimal_years(parcels["date"].drop_duplicates()).to_numpy()
    if (unseen := schema.years_unseen(years).max(initial=0)) > UNREMARKED_YEARS:
        notes.append(
            f"The date lies up to {unseen:.1f} years outside the market that the sales show. "
            "Prices are held level there, and intervals widen."
        )
    patterns = parcels["blanks"].value_counts()
    for name in schema.groups():
        lacking = patterns[[name in pattern.split(",") for pattern in patterns.index]]
        if lacking.sum() > least_share * len(parcels):
            ids = parcels.loc[parcels["blanks"].isin(lacking.index), "id"].fillna("no id")
            notes.append(
                f"{len(ids):,} of {len(parcels):,} have no {schema.title(name)} that the model "
                f"knows, so their intervals are wider: {listing(ids.sort_values(), 5)}."
            )
    return notes
