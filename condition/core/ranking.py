"""Which of a parcel's grades counts as its condition."""

from typing import Any

import numpy as np
import pandas as pd

from condition.core.readings import STEPS, SUPPORT, as_labels
from condition.core.weighing import Chances, likeliest, weigh
from parcels.core.roles import CONDITIONS
from parcels.core.scale import Scale, conditions

STEP_OF = {letter: float(step) for step, letter in enumerate(CONDITIONS)}


def rank_conditions(
    parcels: pd.DataFrame, scale: Scale, chances: Chances, calibrated: bool
) -> pd.DataFrame:
    """`condition`, its score, source and `wear`, beside the recorded and the predicted grade.

    A person's grade of a recent photo outranks the roll. A calibrated model's does only where,
    with the roll weighed in, it is more likely right than wrong.
    `given_wear` is the wear as it would be without the model's reading.
    """
    recorded = conditions(parcels["grade"], scale)
    override, roll = (
        ("override", parcels["override"], np.nan),
        ("roll", recorded["condition"], np.nan),
    )
    given = ("photo", parcels["photo_grade"], np.nan)
    # A sale is described by the roll nearest to it in time, whose year is not kept.
    years = parcels["photographed"].dt.year - parcels.get("roll_year", np.nan)
    likely = weigh(parcels[SUPPORT].to_numpy(float), recorded["condition"], years, chances)
    letters = likeliest(likely, recorded["condition"])
    predicted = ("photo", letters, pd.Series(likely @ STEPS, parcels.index))
    is_stale = parcels["photo_is_stale"]
    fresh = ("photo", parcels["photo_grade"].mask(is_stale), np.nan)
    overrules = ~is_stale & (letters != recorded["condition"]) & calibrated
    overruling = ("photo", letters.where(overrules), predicted[2])
    aerial = ("aerial", parcels["aerial_condition"], parcels["aerial_score"])
    ranks = [override, fresh, overruling, roll, given, predicted, aerial]
    return _first_offer(ranks, recorded).assign(
        given_wear=_first_offer([override, fresh, roll, given], recorded)["wear"],
        recorded_condition=recorded["condition"],
        recorded_wear=recorded["wear"],
        predicted_condition=parcels["predicted_condition"],
        predicted_probability=likely[
            np.arange(len(likely)), as_labels(parcels["predicted_condition"])
        ].round(3),
    )


def _first_offer(ranks: list[tuple[str, pd.Series, Any]], recorded: pd.DataFrame) -> pd.DataFrame:
    letters, sources = (pd.Series(index=recorded.index, dtype="str") for _ in range(2))
    scores = pd.Series(np.nan, recorded.index)
    for source, offered, score in ranks:
        taken = letters.isna() & offered.notna()
        letters, sources, scores = (
            letters.mask(taken, offered),
            sources.mask(taken, source),
            scores.mask(taken, score),
        )
    step = letters.map(STEP_OF).astype("float64")
    # Within a letter, the office's finer grade or the model's doubt tells more.
    finer = recorded["wear"].where(recorded["condition"] == letters)
    doubt = (0.5 + 2 * scores).clip(step, step + 0.99)
    return pd.DataFrame(
        {
            "condition": letters,
            "condition_source": sources,
            "condition_score": scores.fillna(step / 2).round(4),
            "wear": finer.fillna(doubt).fillna(step + 0.5),
        }
    )
