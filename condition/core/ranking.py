"""Which of a parcel's grades counts as its condition."""

from typing import Any

import numpy as np
import pandas as pd

from parcels.core.roles import CONDITIONS
from parcels.core.scale import Scale, conditions

STEP_OF = {letter: float(step) for step, letter in enumerate(CONDITIONS)}


def rank_conditions(parcels: pd.DataFrame, scale: Scale, calibrated: bool) -> pd.DataFrame:
    """`condition`, its score, source and `wear`, beside the recorded and the predicted grade.

    A grade that a person gave a photo outranks the model's reading of it, and a stale photo
    yields to the roll. `given_wear` is the wear as it would be without the model's reading.
    """
    recorded = conditions(parcels["grade"], scale)
    override, roll = (
        ("override", parcels["override"], np.nan),
        ("roll", recorded["condition"], np.nan),
    )
    given = ("photo", parcels["photo_grade"], np.nan)
    predicted = ("photo", parcels["predicted_condition"], parcels["predicted_score"])
    fresh = [
        (source, letters.mask(parcels["photo_is_stale"]), score)
        for source, letters, score in (given, predicted)
    ]
    aerial = ("aerial", parcels["aerial_condition"], parcels["aerial_score"])
    ranks = [override, *fresh[: 1 + calibrated], roll, given, predicted, aerial]
    return _first_offer(ranks, recorded).assign(
        given_wear=_first_offer([override, fresh[0], roll, given], recorded)["wear"],
        recorded_condition=recorded["condition"],
        recorded_wear=recorded["wear"],
        predicted_condition=parcels["predicted_condition"],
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
