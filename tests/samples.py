"""Generated sales, as a file's table and as the core's frames."""

import numpy as np
import pandas as pd

from parcels.core.mapping import Mapping
from parcels.core.records import read_records
from parcels.core.roles import NUMBER_FACTS, TEXT_FACTS
from parcels.core.scale import conditions, parse_scale
from parcels.core.table import make_table
from valuation.core.price.inputs.screening import screen_attributes
from valuation.core.price.inputs.window import Window, training_sales
from valuation.core.price.training.training_set import TrainingSet


def sales_table(count=400, seed=0):
    """Houses whose price follows size, place, age, time and condition, where grade 1 is best."""
    rng = np.random.default_rng(seed)
    east, north, days = rng.random(count), rng.random(count), rng.integers(0, 1400, count)
    area, built = rng.lognormal(7.4, 0.3, count).round(), rng.integers(1930, 2015, count)
    grade = rng.choice([1, 2, 3, 4, 5], count, p=[0.1, 0.2, 0.4, 0.2, 0.1])
    log_price = (
        7.5 + 0.7 * np.log(area) + 0.4 * east + 0.003 * (built - 1970) - 0.06 * grade + days / 7000
    )
    return pd.DataFrame(
        {
            "id": [f"{number:05d}" for number in range(count)],
            "lon": (-93.65 + 0.05 * east).round(6),
            "lat": (42 + 0.05 * north).round(6),
            "living_area": area,
            "year_built": built,
            "bedrooms": (area / 600).round(),
            "condition": grade,
            "date": (pd.Timestamp("2020-01-01") + pd.to_timedelta(days, unit="D")).strftime(
                "%Y-%m-%d"
            ),
            "price": np.exp(log_price + rng.normal(0, 0.05, count)).round(-2),
        }
    )


def as_sales(table):
    records = read_records(make_table(table), Mapping())
    sales = records.rows.drop(columns="geometry", errors="ignore").join(
        records.sales[["price", "date"]]
    )
    blanks = dict.fromkeys([*NUMBER_FACTS, "longitude", "latitude"], np.nan)
    blanks |= {name: pd.Series(dtype="str") for name in TEXT_FACTS.values()}
    sales = sales.assign(**{name: blank for name, blank in blanks.items() if name not in sales})
    wear = conditions(sales["grade"], parse_scale("A=1,2;B=3;C=4,5"))["wear"]
    return sales.assign(
        parcel=pd.factorize(sales["id"], sort=True)[0], wear=wear, given_wear=wear
    ).reset_index(drop=True)


def as_training_set(table, **vectors):
    sales, _ = training_sales(as_sales(table), Window())
    return TrainingSet(
        sales, vectors, dict.fromkeys(vectors, "test"), screen_attributes(sales, sales, {})
    )
