"""What the roll and the sales say about the buildings in pictures."""

import pandas as pd
from django.db.models import Max

from imagery.core.frames import PictureFrame
from imagery.core.vectors import from_last_visit
from parcels.core.scale import conditions
from parcels.models import Jurisdiction, SaleListing
from parcels.services.frames import load_parcels
from parcels.services.grades import stored_scale
from parcelsight.database.frames import read_frame
from parcelsight.database.keys import key_list


def parcel_facts(jurisdiction: Jurisdiction, keys: list[int]) -> pd.DataFrame:
    """By parcel, with its `recorded` condition and a `value`: the roll's, or else a price."""
    parcels = load_parcels(jurisdiction, keys).set_index("parcel")
    values = parcels["total_value"].where(parcels["total_value"] > 0)
    if values.isna().all():
        sold = SaleListing.objects.filter(parcel__in=key_list(keys), sale__valid=True)
        prices = read_frame(sold.values("parcel").annotate(most=Max("price")), "parcel", "most")
        values = prices.set_index("parcel")["most"].astype("float64")
    recorded = conditions(parcels["grade"], stored_scale(jurisdiction))["condition"]
    return parcels[["roll_year", "year_built", "longitude", "latitude"]].assign(
        account=parcels["id"], recorded=recorded, value=values
    )


def with_facts(jurisdiction: Jurisdiction, shown: PictureFrame) -> pd.DataFrame:
    """Photos with their building's `age` when they were taken, and the roll's present grade."""
    facts = shown.join(parcel_facts(jurisdiction, shown["parcel"].unique().tolist()), on="parcel")
    facts["year"] = facts["taken"].dt.year
    # An undated photo counts as recent by the data, not by the clock, so that training repeats.
    latest = facts[["year", "roll_year", "year_built"]].max(axis=None)
    ages = facts.pop("year").fillna(latest) - facts["year_built"]
    # A photo older than the building shows another one.
    return facts.assign(
        age=ages.where(ages >= 0),
        recorded=facts["recorded"].where(from_last_visit(shown) & ~(ages < 0)),
    )
