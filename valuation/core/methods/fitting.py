"""Fits the land, tries every method on held-out sales, and gives each group its method."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import date
from math import log

import numpy as np
import pandas as pd

from parcels.core.folds import random_share
from parcels.core.frames import ParcelFrame
from valuation.core.buildings import is_bare
from valuation.core.frames import TrainingSales
from valuation.core.land.model import LandModel
from valuation.core.land.roll_split import RollSplit, roll_value
from valuation.core.land.surface import Surface
from valuation.core.methods import METHODS, evidence, groups, market
from valuation.core.methods.base import Appraisal
from valuation.core.methods.groups import Group, Score
from valuation.core.methods.model import MethodModel

FOLDS = 3
MIN_FOR_LAND = 30
# Housing is the class with the most sales, and those like it that the model prices nearly as well.
MIN_FOR_HOUSING, HOUSING_ERROR = 30, 1.5
MIN_FOR_OWN_CHOICE, MIN_FOR_A_MODEL = 20, 5
# Before the sales speak, the discount's schedule is believed. It always keeps a say, so that a
# larger discount means a lower price.
SCHEDULE_SPREAD, MIN_SCHEDULE_WEIGHT = 0.5, 0.2


@dataclass
class Trial:
    """The sales to try the methods on, with what the price and discount models say of them."""

    # Each `price` is moved to the model's date, as is `held_out`, the price model's own estimate.
    sales: TrainingSales
    market: pd.DataFrame
    remaining: pd.DataFrame
    # The numbers that the price model reads.
    inputs: Collection[str]


def fit_methods(
    parcels: ParcelFrame, trial: Trial, day: date, building_share: float, assessment_level: float
) -> MethodModel:
    sales, keys = trial.sales, groups.group_keys(trial.sales)
    folds = (random_share(sales["id"], 0) * FOLDS).astype(int)
    unfitted = None
    if sales["held_out"].count() >= MIN_FOR_LAND:
        unfitted = LandModel.over(parcels, sales, trial.inputs)
    has_split = bool(unfitted.roll if unfitted else RollSplit.fit(Surface.over(parcels), parcels))
    housing, largest = _housing(sales, keys)
    model = MethodModel(day, None, has_split, building_share, 1, {}, {}, largest)

    def fitted(seen: np.ndarray) -> MethodModel:
        left = trial.remaining.loc[seen, "left"]
        return replace(model, land=unfitted and unfitted.fit(sales[seen], left, building_share))

    def appraised(by: MethodModel, rows: np.ndarray) -> Appraisal:
        return by.appraisal(
            sales[rows], trial.market[rows], trial.remaining[rows], np.ones(rows.sum())
        )

    held = [appraised(fitted(folds != fold), folds == fold) for fold in np.unique(folds)]
    model = fitted(every := np.ones(len(sales), bool))
    model.schedule_weight = _schedule_weight(appraised(model, every))
    gaps = pd.DataFrame(np.nan, sales.index, list(METHODS))
    for known in held:
        for name, method in METHODS.items():
            figure = method(known, pd.Series(1.0, known.parcels.index)).price
            gaps.loc[figure.index, name] = np.log(known.parcels["price"] / figure.where(figure > 0))
    gaps["market"] = np.log(sales["price"] / sales["held_out"])

    members = pd.concat([parcels, sales[~keys.isin(groups.group_keys(parcels))]], ignore_index=True)
    by_group = dict(iter(members.groupby(groups.group_keys(members))))
    pool_of = {
        key: pd.Series(groups.pools_of(rows, largest)).mode()[0]
        for key, rows in by_group.items()
        if key not in housing
    }
    # A parcel's sales share the roll's error about it, so only its last one counts for a level.
    voting = gaps.mask(sales["parcel"].duplicated(keep="last"), axis="index")
    levels, held_levels = _levels(voting, keys, pool_of, folds, -np.log(assessment_level))
    errors = gaps - held_levels
    enlarged = evidence.hindsight(errors[keys.isin(housing)], sales["date"])
    errors["trend"] *= enlarged if enlarged < evidence.COPIED else np.nan

    for kind in groups.POOLS:
        own = errors[keys.map(pool_of) == kind]
        scores = _scores(own, {n: levels[n].get(kind, levels[n][""]) for n in METHODS}, None)
        why = "No sale of its class can check a method, so the most cautious one is used."
        model.pools[kind] = Group(kind.capitalize(), kind, len(own), "trend", why, scores)
    for key, rows in by_group.items():
        pool, own = model.pools[pool_of.get(key, groups.SMALL)], errors[keys == key]
        level = {n: levels[n].get(key, log(pool.scores[n].level)) for n in METHODS}
        group = Group(
            groups.group_label(rows), pool.pool, len(own), "market", "", _scores(own, level, pool)
        )
        group.is_housing, group.ranges = key in housing, _ranges(sales[keys == key], key in housing)
        if group.is_housing:
            group.why = f"Its class is housing with {len(own):,} sales, so sales alone value it."
        else:
            _choose(group, rows, own, errors[keys.map(pool_of) == pool.pool])
        model.groups[key] = group
    return model


def _housing(sales: TrainingSales, keys: pd.Series) -> tuple[set[str], float]:
    """The groups that are housing, and the living area of a large house."""
    built = sales[~is_bare(sales) & sales["held_out"].notna()]
    if built.empty:
        return set(), 0
    errors, areas = np.log(built["price"] / built["held_out"]).abs(), built["living_area"]
    counts = errors.groupby(keys).size()
    main = counts.idxmax()
    largest = float(np.nan_to_num(areas[keys[areas.index] == main].quantile(0.95)))
    typical = errors.groupby(keys).median()
    is_like = (typical <= HOUSING_ERROR * typical[main]) & ~(areas.groupby(keys).median() > largest)
    return {main, *counts.index[is_like & (counts >= MIN_FOR_HOUSING)]}, largest


def _schedule_weight(known: Appraisal) -> float:
    """How much of the schedule's disagreement with the price model the held-out sales bear out."""
    gaps = np.log(market.by_schedule(known, "as_is") / known.market["as_is"])
    errors = np.log(known.parcels["price"] / known.parcels["held_out"])
    pairs = pd.DataFrame({"gap": gaps, "error": errors}).dropna()
    if pairs.empty:
        return 1
    scatter = max(1.48 * pairs["error"].abs().median(), 1e-3)
    gap, error = pairs["gap"], pairs["error"].clip(-3 * scatter, 3 * scatter)
    prior = (scatter / SCHEDULE_SPREAD) ** 2
    return float(np.clip((gap @ error + prior) / (gap @ gap + prior), MIN_SCHEDULE_WEIGHT, 1))


def _levels(
    gaps: pd.DataFrame, keys: pd.Series, pool_of: dict[str, str], folds: np.ndarray, stated: float
) -> tuple[dict[str, dict[str, float]], pd.DataFrame]:
    """Each method's log levels, and for each sale those that did not see it.

    Without sales, the roll is taken to stand at its `stated` level.
    """
    levels, unseen = {"market": {"": 0.0}}, pd.DataFrame(0.0, gaps.index, gaps.columns)
    for name in (name for name in METHODS if name not in levels):
        fallback = stated if name == "trend" else 0
        levels[name] = evidence.fit_levels(gaps[name], keys, pool_of, fallback)
        for held in (folds == fold for fold in np.unique(folds)):
            others = evidence.fit_levels(gaps.loc[~held, name], keys[~held], pool_of, fallback)
            level = keys.map(others).fillna(keys.map(pool_of).map(others)).fillna(others[""])
            unseen.loc[held, name] = level[held].astype("float64")
    return levels, unseen


def _scores(errors: pd.DataFrame, levels: dict[str, float], pool: Group | None) -> dict[str, Score]:
    return {
        name: evidence.score(
            errors[name],
            levels[name],
            pool.scores[name].reach if pool else evidence.UNCHECKED_REACH,
        )
        for name in METHODS
    }


def _ranges(sales: TrainingSales, is_housing: bool) -> dict[str, tuple[float, float]]:
    sizes = groups.measures_of(sales).drop(columns=["roll_value"] * is_housing)
    known = sizes.loc[:, sizes.count() > 0.8 * len(sizes)]
    return {name: (values.min(), values.max()) for name, values in known.items()}


def _choose(group: Group, parcels: ParcelFrame, own: pd.DataFrame, pooled: pd.DataFrame) -> None:
    has_roll, has_own = roll_value(parcels).notna().any(), len(own) >= MIN_FOR_OWN_CHOICE
    usable = [name for name in METHODS if own[name].count() >= MIN_FOR_A_MODEL and name != "trend"]
    usable += ["trend"] * bool(has_roll)
    group.method, is_clear = evidence.choose(own if has_own else pooled, usable)
    sales = (
        f"{len(own):,} sales of its class" if has_own else f"{len(pooled):,} sales of {group.pool}"
    )
    if is_clear or len(own) >= evidence.ENOUGH_TO_TELL:
        group.why = f"It did best on {sales} that it had not seen."
    elif len(own) < MIN_FOR_A_MODEL:
        group.why = (
            "Its class has too few sales to check a model, so the most cautious method is used."
        )
    else:
        group.why = f"It is the most cautious method, and none did clearly better on {sales}."
