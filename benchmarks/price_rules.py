"""Whether the price model keeps its rules in six offices, and what accuracy is left.

Each office is imported whole, and a fifth of the parcels with valid sales is then held out.
Name offices as arguments to measure only those.
"""

import os
import re
import sys
from itertools import pairwise

import django
import numpy as np
import pandas as pd

from benchmarks.accuracy import tuned_lightgbm
from benchmarks.datasets import LEBANON_OPTIONS, ames, hash_of, king_county, lucas
from benchmarks.harness import DATA, Installation, installation, show
from parcels.core.text import as_text
from valuation.core.frames import FeatureFrame
from valuation.core.price.model import PriceModel
from valuation.core.price.training.fitting import train_price_model
from valuation.core.price.training.training_set import TrainingSet
from valuation.core.ratio_study.statistics import cod

OFFICES = ("lebanon", "burlington", "milwaukee", "ames", "king-county", "lucas")
MAX_PROBED = 1_500
MIN_PER_GROUP = 100
MOVED = np.log(1.05)
# Named here, and not by the model, so that an input that it fails to recognise counts against it.
MUST_RISE = re.compile(r"area|sq_?ft|sf$|bath|garage(cars|area|sqft)|grade|qual")
_FACTS = ["longitude", "latitude", "living_area", "lot_area", "year_built"]
_CODES = ["property_class", "neighborhood", "grade"]


def imports(installed: Installation, office: str) -> list[tuple[object, ...]]:
    if office == "lebanon":
        return [(DATA / "lebanon/LebParcels.shp",), (DATA / "lebanon/nhdra.csv", *LEBANON_OPTIONS)]
    if office in ("burlington", "milwaukee"):
        return [(path,) for path in sorted((DATA / office).glob("*.csv"))]
    sales = {"ames": ames, "king-county": king_county, "lucas": lucas}[office]()
    return [(installed.save(sales.rows, "sales.csv"), *sales.options)]


def load(office: str) -> tuple[TrainingSet, FeatureFrame]:
    from parcels.models import Jurisdiction
    from parcels.services.frames import load_parcels
    from valuation.services.training.features import FeatureLoader
    from valuation.services.training.training_set import load_training_set

    features = FeatureLoader.latest(Jurisdiction.objects.get(slug=office))
    sold, _ = load_training_set(features, {})
    parcels = load_parcels(features.jurisdiction).assign(date=sold.sales["date"].max())
    return sold.where(~sold.sales["unbuilt"]), features.as_is(parcels)


def prices(model: PriceModel, parcels: FeatureFrame) -> pd.Series:
    return model.value(parcels, {})[0]["price"]


def falls(model: PriceModel, parcels: FeatureFrame) -> tuple[int, int]:
    """How many inputs were raised by a step, and how many prices fell for it."""
    schema, raised = model.schema, {"wear": (parcels["wear"] - 0.4).clip(0)}
    for name in filter(MUST_RISE.search, schema.columns):
        if name in schema.numbers:
            numbers = pd.to_numeric(parcels[name], errors="coerce")
            raised[name] = numbers + 1 if numbers.nunique() < 40 else numbers * 1.1
        elif order := schema.categories[name][: schema.ranked.get(name, 0)]:
            raised[name] = parcels[name].replace(dict(pairwise(order)))
    before = prices(model, parcels)
    after = (prices(model, parcels.assign(**{name: more})) for name, more in raised.items())
    return len(raised), sum(int((each < before).sum()) for each in after)


def rules(sold: TrainingSet, model: PriceModel, parcels: FeatureFrame) -> dict[str, object]:
    probed = parcels.sample(min(len(parcels), MAX_PROBED), random_state=0)
    twins = probed[::-1].assign(parcel=-probed["parcel"], id="twin")
    dates = sold.sales["date"]
    month_earlier = sold.where(~(dates > dates.max() - pd.DateOffset(months=1)))
    own = prices(model, parcels)
    by_seed, by_month = (
        np.log(own / prices(train_price_model(each, "default", seed).model, parcels)).dropna()
        for each, seed in ((sold, 1), (month_earlier, 0))
    )
    inputs, fallen = falls(model, probed)
    return {
        "inputs raised": inputs,
        "prices fell": fallen,
        "twins differ": int(((prices(model, twins) - prices(model, probed)).abs() > 0).sum()),
        "moved by seed": (by_seed.abs() > MOVED).mean(),
        "moved by month": ((by_month - by_month.median()).abs() > MOVED).mean(),
    }


def measure(office: str) -> dict[str, object]:
    sold, parcels = load(office)
    sales, test = sold.sales, sold.sales["id"].map(hash_of) % 5 == 0
    trained = train_price_model(sold.where(~test), "default", 0)
    valued = trained.model.value(sales[test], {})[0].dropna(subset="price")
    paid, held_out = sales["price"][valued.index], trained.held_out
    attributes = sales.filter(like="attribute:").columns.difference(list(sold.left_out))
    texts = sales[[*_FACTS, *_CODES, *attributes]].apply(as_text).fillna("")
    baseline = pd.Series(
        tuned_lightgbm(texts, sales["date"], sales["price"], test), test.index[test]
    )
    ours, theirs = (
        cod((each[paid.index] / paid).to_numpy()) for each in (valued["price"], baseline)
    )
    covered = paid.between(valued["price_low"], valued["price_high"])
    # Groups are judged on the test sales and the folds' together, as few have 100 test sales.
    every = pd.concat([held_out, sales.loc[paid.index].assign(covered=covered)], ignore_index=True)
    classes, fifths = (
        every["covered"].groupby(key).agg(["mean", "size"]).query("size >= @MIN_PER_GROUP")["mean"]
        for key in (every["property_class"].fillna(""), pd.qcut(every["price"], 5))
    )
    return {
        "office": office,
        "test sales": len(paid),
        "declined": int(test.sum()) - len(paid),
        "COD": ours,
        "LightGBM": theirs,
        "gain %": 100 * (1 - ours / theirs),
        "coverage": covered.mean(),
        "with folds": every["covered"].mean(),
        "worst class": classes.min(),
        "worst fifth": fifths.min(),
        "pull": trained.chasing,
        **rules(sold.where(~test), trained.model, parcels),
    }


if __name__ == "__main__":
    with installation() as installed:
        os.environ.update(installed.environment, DJANGO_SETTINGS_MODULE="parcelsight.settings")
        django.setup()
        for office in sys.argv[1:] or OFFICES:
            for arguments in imports(installed, office):
                installed.run("import_data", *arguments, f"--jurisdiction={office}")
            show(office, [measure(office)])
