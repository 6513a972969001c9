"""Trains and stores a jurisdiction's discount model."""

from datetime import date

import pandas as pd
from django.db.models import Exists, OuterRef, Q

from parcels.models import Assessment, Jurisdiction
from parcels.services.frames import load_parcels, sample_keys
from parcels.services.trained import input_digest, store_model
from parcelsight.errors import NotEnoughDataError
from parcelsight.summary import Summary
from valuation.core import charts
from valuation.core.buildings import is_bare
from valuation.core.discount.cost import MAX_BUILDINGS, fit_cost_discount, remaining_share
from valuation.core.discount.market import fit_market_discount
from valuation.core.discount.model import DiscountModel, ages_at
from valuation.core.discount.published import comparable_buildings, published_regressions
from valuation.models import Basis, DiscountModelRecord
from valuation.services.training.features import FeatureLoader
from valuation.services.training.training_set import load_training_set
from valuation.services.valuation_date import default_valuation_date

Fitted = tuple[DiscountModel, pd.DataFrame, Summary, list[str]]


def train_discount(
    *,
    jurisdiction: Jurisdiction,
    basis: str | None = None,
    valuation_date: date | None = None,
    seed: int = 0,
) -> Summary:
    """On the cost basis where the roll supports it, and else on sales."""
    features, obstacles = FeatureLoader.latest(jurisdiction), []
    for name, fit in ((Basis.COST, _on_cost), (Basis.MARKET, _on_market)):
        if basis in (None, name):
            try:
                return _store(jurisdiction, fit(features, valuation_date, seed), seed)
            except NotEnoughDataError as error:
                obstacles.append(str(error))
    raise NotEnoughDataError(" ".join(obstacles))


def _on_cost(features: FeatureLoader, valuation_date: date | None, seed: int) -> Fitted:
    costed = Assessment.objects.filter(
        Q(percent_good__gt=0) | Q(replacement_cost__gt=0), parcel=OuterRef("pk")
    )
    active = features.jurisdiction.parcels.active().filter(Exists(costed))
    parcels = load_parcels(features.jurisdiction, sample_keys(active, MAX_BUILDINGS))
    day = pd.Timestamp(valuation_date or default_valuation_date(features.jurisdiction))
    parcels = features.as_is(parcels.assign(date=day))
    buildings = parcels.assign(
        remaining=remaining_share(parcels),
        age=ages_at(parcels["roll_year"].fillna(day.year), parcels["year_built"]),
        # The office set its percent good from its own grade.
        wear=parcels["recorded_wear"].fillna(parcels["wear"]),
    )
    model, used, scores = fit_cost_discount(buildings, seed)
    published = published_regressions(buildings)
    figures = [charts.discounts_by_source(*comparable_buildings(buildings))] if published else []
    return model, used, {"held_out": scores, "published_regression": published}, figures


def _on_market(features: FeatureLoader, valuation_date: date | None, seed: int) -> Fitted:
    training_set, _ = load_training_set(features, {}, valuation_date)
    sales = training_set.sales[
        ~training_set.sales["unbuilt"]
        & ~(is_bare(training_set.sales) & training_set.sales["year_built"].notna())
    ]
    years = sales["date"].dt.year.fillna(
        (valuation_date or default_valuation_date(features.jurisdiction)).year
    )
    aged = sales.assign(age=ages_at(years, sales["year_built"]))
    return *fit_market_discount(
        aged, training_set.left_out, features.jurisdiction.building_share, seed
    ), []


def _store(jurisdiction: Jurisdiction, fitted: Fitted, seed: int) -> Summary:
    model, used, account, figures = fitted
    notes = account.pop("notes", [])
    if not model.knows_age:
        notes.append("Years built are not recorded, so the discount counts condition only.")
    if not model.knows_wear:
        notes.append(
            "Too few buildings have differing conditions, so the discount counts age only."
        )
    effects = model.effects(used["age"].to_numpy(), used["wear"].to_numpy())
    record = DiscountModelRecord(
        jurisdiction=jurisdiction,
        method=model.basis,
        settings={
            name: value for name, value in account.items() if name.startswith("building_share")
        },
        seed=seed,
        input_digest=input_digest(used),
        scores=account["held_out"],
    )
    curves = [charts.discount_curves(model, used)] if model.knows_age else []
    summary = {
        "basis": model.basis,
        "notes": notes,
        "classes_with_own_model": ", ".join(model.by_class) or None,
        "effects": effects,
        **account,
    }
    return store_model(record, model, summary, curves + figures)
