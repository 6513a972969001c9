"""Trains, scores and stores a jurisdiction's price model."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date

import numpy as np

from imagery.core.aerial.layout import unpin
from imagery.services.vectors import pinned_encoder
from parcels.core.folds import random_share
from parcels.models import Jurisdiction
from parcels.services.trained import input_digest, store_model, write_report
from parcelsight.errors import NotEnoughDataError
from parcelsight.storage import stored_path
from parcelsight.summary import Summary
from valuation.core.frames import HeldOutSales
from valuation.core.price.inputs.leaky_names import OF_MEANS
from valuation.core.price.inputs.parcel_map import MAP_FACTS
from valuation.core.price.inputs.protected import PROTECTED
from valuation.core.price.stages.ensemble import find_learner
from valuation.core.price.training import comparison, validation
from valuation.core.price.training.fitting import train_price_model
from valuation.core.price.training.map_trial import try_map_facts
from valuation.core.price.training.training_set import TrainingSet
from valuation.core.ratio_study.statistics import accuracy
from valuation.models import PriceModelRecord
from valuation.services.training.encoder_pairs import PAIR
from valuation.services.training.features import FeatureLoader
from valuation.services.training.fine_tuning import with_tuned_encoder
from valuation.services.training.price_report import report_figures
from valuation.services.training.training_set import IGNORED, load_training_set, picture_encoders
from valuation.services.valuation_date import dates_asked

PUBLISHED_ENCODER = "inception-v3"
VALIDATIONS = {"later": validation.validate_on_later_sales, "area": validation.validate_by_area}
MIN_PER_CLASS = 20
# The sales on which the map's facts are tried.
MAX_TRIED = 5_000


def train_price(
    *,
    jurisdiction: Jurisdiction,
    method: str = "default",
    valuation_date: date | None = None,
    target: str | None = None,
    encoder: str | None = None,
    tuned_blocks: int = 0,
    validations: Sequence[str] = (),
    test_on: Jurisdiction | None = None,
    seed: int = 0,
) -> Summary:
    learner = find_learner(method)
    encoders = picture_encoders(jurisdiction, encoder) if learner.is_stacked else {}
    encoders = _published_encoders(jurisdiction, encoder) if learner.takes_vectors else encoders
    features = FeatureLoader.latest(jurisdiction)
    training_set, account = load_training_set(
        features, {} if tuned_blocks else encoders, valuation_date, target
    )
    if tuned_blocks:
        training_set = with_tuned_encoder(features, training_set, encoders, tuned_blocks, seed)
        encoders = dict(training_set.encoders)
    trained = train_price_model(training_set, method, seed)
    on_the_map = _try_map(features, trained.held_out) if learner.is_stacked else {}
    if map_facts := [name for name, evidence in on_the_map.items() if evidence["used"]]:
        sales = features.map.added_to(training_set.sales, map_facts)
        training_set = replace(training_set, sales=sales)
        trained = train_price_model(training_set, method, seed)
    tests = {name: _attempt(VALIDATIONS[name], training_set, method, seed) for name in validations}
    if test_on:
        theirs = {kind: _repinned(test_on, kind, name) for kind, name in encoders.items()}
        other, _ = load_training_set(FeatureLoader.latest(test_on), theirs, target=target)
        tests[f"on_{test_on.slug}"] = _attempt(
            validation.validate_elsewhere, training_set, other, method, seed
        )

    held_out, schema = trained.held_out, trained.model.schema
    scores = _scores(held_out)
    record = PriceModelRecord(
        jurisdiction=jurisdiction,
        method=method,
        settings={
            "target": target,
            "encoders": trained.model.encoders,
            "sales": account["sales"],
            "dates": dates_asked(jurisdiction, valuation_date),
            "left_out": _left_out(training_set, jurisdiction),
            "map_facts": map_facts,
        },
        seed=seed,
        input_digest=input_digest(training_set.sales, *training_set.vectors.values()),
        scores=scores,
    )
    classes = [
        (name, rows)
        for name, rows in held_out.groupby("property_class")
        if len(rows) >= MIN_PER_CLASS
    ]
    summary = {
        "model": method,
        "target": target or "sale price",
        "inputs": ", ".join(map(schema.label, trained.importance)),
        "held_out": scores,
        "pull_of_own_sale": round(trained.chasing, 2),
        "sales": account["sales"],
        "pictures": trained.pictures or None,
        "map_facts": {"tried": list(on_the_map.values())} if on_the_map else None,
        "validation": tests,
        "classes": {"held_out": [{"class": name, **_scores(rows)} for name, rows in classes]}
        if len(classes) > 1
        else None,
        "leakage": {"left_out": account["left_out"]},
    }
    return store_model(record, trained.model, summary, report_figures(trained))


def compare_price_models(
    *,
    jurisdiction: Jurisdiction,
    valuation_date: date | None,
    target: str | None,
    encoder: str | None,
    seed: int,
) -> Summary:
    """Stores no model, so the next run is as it would have been."""
    features = FeatureLoader.latest(jurisdiction)
    training_set, _ = load_training_set(
        features, picture_encoders(jurisdiction, encoder), valuation_date, target
    )
    encoders = _published_encoders(jurisdiction, encoder)
    published = replace(
        training_set, vectors=features.vectors(training_set.sales, encoders), encoders=encoders
    )
    summary = {
        "jurisdiction": jurisdiction.slug,
        "target": target or "sale price",
        **comparison.compare_models(training_set, published, seed),
    }
    return summary | {
        "report": stored_path(write_report(jurisdiction, "Price models compared", summary))
    }


def _try_map(features: FeatureLoader, held_out: HeldOutSales) -> dict[str, Summary]:
    if not (held_out["longitude"].count() and features.map.is_affordable):
        return {}
    choices = features.jurisdiction.attribute_choices
    names = [name for name in MAP_FACTS if choices.get(name, True)]
    sales = held_out.iloc[np.argsort(random_share(held_out["id"], 0), kind="stable")[:MAX_TRIED]]
    facts = features.map.added_to(sales, names)[names]
    evidence = try_map_facts(facts, np.log(sales["price"] / sales["estimate"]))
    return {
        name: found | {"used": choices.get(name, found["used"])} for name, found in evidence.items()
    }


def _left_out(training_set: TrainingSet, jurisdiction: Jurisdiction) -> list[Summary]:
    """For the Model page, and for the ratio study's groups of people."""
    off_the_map = [name for name in MAP_FACTS if jurisdiction.attribute_choices.get(name) is False]
    labels = {name: label for name, (label, _) in MAP_FACTS.items()} | dict(training_set.labels)
    reasons = dict(training_set.left_out) | dict.fromkeys(off_the_map, IGNORED)
    return [
        {
            "name": name,
            "column": labels.get(name, name.replace("_", " ")),
            "reason": reason,
            "may_be_used": reason != PROTECTED,
            "is_of_people": reason in (PROTECTED, OF_MEANS),
        }
        for name, reason in reasons.items()
    ]


def _published_encoders(jurisdiction: Jurisdiction, encoder: str | None) -> dict[str, str]:
    return dict(list(picture_encoders(jurisdiction, encoder or PUBLISHED_ENCODER).items())[:1])


def _repinned(other: Jurisdiction, kind: str, encoder: str) -> str:
    """The same encoder on the other office's chips, whose scales may differ."""
    return PAIR.join(pinned_encoder(other, kind, unpin(name)[0]) for name in encoder.split(PAIR))


def _attempt(validate: Callable[..., Summary], *arguments: object) -> Summary:
    """A test that the data cannot support does not cost the model."""
    try:
        return validate(*arguments)
    except NotEnoughDataError as error:
        return {"skipped": str(error)}


def _scores(held_out: HeldOutSales) -> Summary:
    return accuracy(held_out["estimate"], held_out["price"], held_out["covered"])
