"""Where a price model is asked for more than its sales have shown it."""

import pandas as pd

from parcels.core.text import listing
from valuation.core.buildings import is_bare
from valuation.core.price.model import PriceModel
from valuation.core.price.schema import decimal_years

UNREMARKED_YEARS = 0.25


def caveats(model: PriceModel, parcels: pd.DataFrame, least_share: float) -> list[str]:
    schema, notes = model.schema, []
    unseen = schema.years_unseen(decimal_years(parcels["date"]).to_numpy()).max(initial=0)
    if unseen > UNREMARKED_YEARS:
        notes.append(
            f"The date lies up to {unseen:.1f} years outside the market that the sales show. "
            "Prices are held level there, and intervals widen."
        )
    missing = model.blanks.missing(schema.encode(parcels), is_bare(parcels).to_numpy())
    lacking = pd.DataFrame(missing, parcels.index, model.blanks.columns)
    for name, columns in schema.groups().items():
        rows = lacking.reindex(columns=columns, fill_value=False).all(axis="columns")
        if rows.mean() > least_share and name != "pictures":
            examples = listing(parcels.loc[rows, "id"].fillna("no id"), 5)
            notes.append(
                f"{rows.sum():,} of {len(rows):,} have no {schema.label(name)} that the model "
                f"knows, so their intervals are wider: {examples}."
            )
    return notes
