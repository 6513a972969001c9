"""A generated town's roll, and all that is stored of it."""

import numpy as np
import pandas as pd

from parcels.models import Jurisdiction, Parcel, Sale
from parcels.services.frames import load_parcels, load_valid_sales, remembered_mappings
from parcels.services.importing.history import recorded_models

SALE = ["Sale Price", "Sale Date"]


def town_roll(count=60, seed=0, year=2024, west=-93.6):
    """Every other parcel has a sale."""
    rng = np.random.default_rng(seed)
    area, is_sold = rng.integers(900, 3000, count), np.arange(count) % 2 == 0
    days = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.permutation(1400)[:count], unit="D")
    price = (area * rng.uniform(140, 160, count)).round(-2)
    roll = pd.DataFrame(
        {
            "Parcel ID": [f"01-{number:03d}" for number in range(count)],
            "Address": [f"{number + 1} Oak Ave" for number in range(count)],
            "Longitude": (west + 0.02 * rng.random(count)).round(6),
            "Latitude": (42 + 0.02 * rng.random(count)).round(6),
            "Roll Year": year,
            "Year Built": rng.integers(1900, 2015, count),
            "Living Area": area,
            "Lot Sqft": rng.integers(4000, 20_000, count),
            "Rooms": rng.integers(3, 10, count),
            "Condition": rng.choice(["Good", "Average", "Poor"], count),
            "Total Value": area * 120,
            "Sale Price": pd.Series(price).where(is_sold),
            "Sale Date": pd.Series(days.strftime("%Y-%m-%d")).where(is_sold),
        }
    )
    return roll if year else roll.drop(columns="Roll Year")


def next_year(roll):
    return roll.assign(**{"Roll Year": roll["Roll Year"] + 1})


def stored_rows():
    """Every row that an import may write, key for key, and the mappings that it recalls."""
    rows = {"mappings": [remembered_mappings(each.slug) for each in Jurisdiction.objects.all()]}
    for model in recorded_models():
        names = [f.attname for f in model._meta.concrete_fields if "revision" not in f.name]
        rows[model.__name__] = list(model._default_manager.order_by("pk").values(*names))
    return rows


def as_models_read(slug="default"):
    town = Jurisdiction.objects.get(slug=slug)
    active = list(town.parcels.active().values_list("pk", flat=True))
    frames = load_parcels(town, active), load_valid_sales(town)
    return [
        *(
            each.drop(columns="parcel").dropna(axis=1, how="all").to_csv(index=False)
            for each in frames
        ),
        town.condition_scale,
        town.parcels.standing().count(),
        town.sales.count(),
    ]


def tally():
    """Active parcels, and valid sales."""
    return Parcel.objects.active().count(), Sale.objects.filter(valid=True).count()
