"""Which of a parcel's grades counts as its condition."""

import numpy as np
import pandas as pd

from parcels.core.roles import CONDITIONS
from parcels.core.scale import Scale, conditions

_STEPS = {letter: float(step) for step, letter in enumerate(CONDITIONS)}
SOURCES = ["override", "photo_grade", "predicted_condition", "predicted_score"]


def rank_conditions(parcels: pd.DataFrame, scale: Scale, calibrated: bool) -> pd.DataFrame:
    """`condition`, its score, source and `wear`, beside the recorded and the predicted grade.

    `parcels` has the roll's `grade` and the `SOURCES`. A grade that a person gave a photo
    outranks the model's reading of that photo.
    """
    recorded = conditions(parcels["grade"], scale)
    predicted = ("photo", parcels["predicted_condition"], parcels["predicted_score"])
    roll = ("roll", recorded["condition"], np.nan)
    ranks = [
        ("override", parcels["override"], np.nan),
        ("photo", parcels["photo_grade"], np.nan),
        *([predicted, roll] if calibrated else [roll, predicted]),
    ]
    result = pd.DataFrame(
        index=parcels.index, columns=["condition", "condition_source", "condition_score"]
    )
    for source, letters, scores in reversed(ranks):
        offer = pd.DataFrame(
            {"condition": letters, "condition_source": source, "condition_score": scores}
        )
        result = result.mask(letters.notna(), offer, axis="index")
    result = result.astype(
        {"condition": "str", "condition_source": "str", "condition_score": "float64"}
    )

    step = result["condition"].map(_STEPS).astype("float64")
    # Within a letter, the office's finer grade or the model's doubt tells more.
    finer = recorded["wear"].where(recorded["condition"] == result["condition"])
    doubt = (0.5 + 2 * result["condition_score"]).clip(step, step + 0.99)
    return result.assign(
        condition_score=result["condition_score"].fillna(step / 2).round(4),
        wear=finer.fillna(doubt).fillna(step + 0.5),
        recorded_condition=recorded["condition"],
        recorded_wear=recorded["wear"],
        predicted_condition=parcels["predicted_condition"],
    )
