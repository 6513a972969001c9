"""Fits a jurisdiction's land values and valuation methods to its price and discount models."""

from dataclasses import asdict, dataclass
from datetime import date
from math import isclose

import numpy as np
import pandas as pd
from django.db.models import Sum
from django.db.models.functions import Coalesce

from parcels.core.folds import random_share
from parcels.core.frames import ParcelFrame, SaleFrame
from parcels.models import Assessment, Jurisdiction
from parcels.services.frames import load_parcels, load_valid_sales, sample_keys
from parcels.services.trained import input_digest, open_model, store_model
from parcelsight.progress import stage
from valuation.core.appraisal import Appraiser
from valuation.core.buildings import is_unbuilt
from valuation.core.land.schedule import land_schedule
from valuation.core.methods.fitting import Trial, fit_methods
from valuation.core.methods.groups import group_keys
from valuation.core.methods.model import MethodModel
from valuation.core.price.inputs.window import WINDOW_YEARS
from valuation.models import DiscountModelRecord, MethodModelRecord, PriceModelRecord
from valuation.services.training.features import FeatureLoader

# A larger office is sampled. Classes with few sales keep them all.
MAX_PARCELS, MAX_SALES = 50_000, 15_000
# A roll whose total has moved by more than this is another roll.
SAME_ROLL = 0.01
# A stored price model keeps giving the prices that it gave.
FIRST_FORMAT_WITH_METHODS = 3
_EVIDENCE = "Held-out sales, untrimmed. The trend's errors allow for the roll having seen them."


@dataclass
class Methods:
    """A method model. One that has just been fitted is stored only with the run that uses it."""

    record: MethodModelRecord
    model: MethodModel

    def store(self) -> None:
        if self.record.pk is None:
            table = [
                {"group": each["label"], "sales": each["sales"], "method": each["method"]}
                | {f"{name}_cod": score["cod"] for name, score in each["scores"].items()}
                for each in self.record.scores["groups"]
            ]
            store_model(self.record, self.model, {"evidence": _EVIDENCE, "groups": table})


def methods_for(
    features: FeatureLoader,
    appraiser: Appraiser,
    price: PriceModelRecord | None,
    discount: DiscountModelRecord | None,
    assessment_level: float,
) -> Methods:
    """The stored methods if they were fitted to these models and this roll, and else new ones."""
    jurisdiction = features.jurisdiction
    settings = {
        "models": [each and each.file.name for each in (price, discount)],
        "assessment_level": assessment_level,
        "only_fill_gaps": bool(price and price.format_version < FIRST_FORMAT_WITH_METHODS),
        "building_share": jurisdiction.building_share,
        "sales": None if price else jurisdiction.sales.filter(valid=True).count(),
    }
    rolls = Assessment.objects.filter(parcel__jurisdiction=jurisdiction)
    total = rolls.aggregate(sum=Sum(Coalesce("total_value", "land_value"), default=0))["sum"]
    record = MethodModelRecord.objects.filter(jurisdiction=jurisdiction).first()
    if (
        record
        and record.settings == settings
        and isclose(record.scores["roll"], total, rel_tol=SAME_ROLL)
    ):
        return Methods(record, open_model(record, MethodModel))
    imitates_roll = bool(price and price.settings["target"])
    model, parcels, digest = _fit(features, appraiser, imitates_roll, assessment_level)
    if settings["only_fill_gaps"]:
        model.defer_to_market(
            "The price model is an earlier release's. Revalue to compare methods."
        )
    scores = {
        "roll": total,
        "date": model.date.isoformat(),
        "schedule_weight": round(model.schedule_weight, 2),
        "roll_has_split": model.roll_has_split,
        "groups": [
            {"key": key, **asdict(group), "ranges": None}
            for key, group in sorted(model.groups.items(), key=lambda pair: -pair[1].sales)
        ],
        "land": land_schedule(model.land, parcels) if model.land else None,
    }
    record = MethodModelRecord(
        jurisdiction=jurisdiction, method="default", settings=settings, seed=0, scores=scores
    )
    record.input_digest = digest
    return Methods(record, model)


def _fit(
    features: FeatureLoader, appraiser: Appraiser, imitates_roll: bool, assessment_level: float
) -> tuple[MethodModel, ParcelFrame, str]:
    jurisdiction, model = features.jurisdiction, appraiser.price
    with stage("Valuing land and comparing methods"):
        parcels = load_parcels(
            jurisdiction, sample_keys(jurisdiction.parcels.active(), MAX_PARCELS)
        )
        sales = features.as_sold(_sampled(_held_out_sales(jurisdiction, appraiser, imitates_roll)))
        day = sales["date"].max().date() if sales["date"].count() else date.today()
        sales = sales.assign(date=sales["date"].fillna(pd.Timestamp(day)), demolished=False)
        sales = _with_todays_roll(jurisdiction, sales)
        factors = appraiser.time_factors(sales, day)
        trial = Trial(
            sales.assign(price=sales["price"] * factors, held_out=sales["held_out"] * factors),
            appraiser.market_prices(sales).mul(factors, axis="index"),
            appraiser.remaining_shares(sales),
            [] if isinstance(model, str) else list(model.schema.numbers),
        )
        fitted = fit_methods(parcels, trial, day, jurisdiction.building_share, assessment_level)
    return fitted, parcels, input_digest(sales)


def _held_out_sales(jurisdiction: Jurisdiction, appraiser: Appraiser, imitates: bool) -> SaleFrame:
    """The sales with their `held_out` estimates."""
    if isinstance(model := appraiser.price, str):
        sales = load_valid_sales(jurisdiction).assign(held_out=np.nan)
        is_old = sales["date"] < sales["date"].max() - pd.DateOffset(years=WINDOW_YEARS)
        sales = sales[~is_old & ~is_unbuilt(sales)]
    else:
        sold = model.sold
        columns = {"parcel": sold.parcels, "date": sold.dates, "price": sold.prices}
        known = pd.DataFrame(columns).astype({"date": "datetime64[s]"})
        known = known.assign(held_out=np.exp(sold.estimates)).drop_duplicates(list(columns))
        if imitates:
            return load_parcels(jurisdiction, sold.parcels.tolist()).merge(known)
        sales = load_valid_sales(jurisdiction).merge(known)
    return sales


def _with_todays_roll(jurisdiction: Jurisdiction, sales: SaleFrame) -> SaleFrame:
    """The trend moves the latest roll. It says nothing of a sale whose parcel has since changed."""
    today = load_parcels(jurisdiction, sales["parcel"].unique().tolist()).set_index("parcel")
    today = today.reindex(sales["parcel"]).set_axis(sales.index)
    values = today[["land_value", "building_value", "total_value"]]
    is_same = group_keys(today) == group_keys(sales)
    return sales.assign(**values.where(is_same, axis="index"))


def _sampled(sales: SaleFrame) -> SaleFrame:
    """Each group in turn gives its next sale, in an order that the ids decide."""
    turns = pd.Series(random_share(sales["id"], 1), sales.index).groupby(group_keys(sales)).rank()
    return sales.loc[turns.nsmallest(MAX_SALES).index.sort_values()].reset_index(drop=True)
