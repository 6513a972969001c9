"""How well predicted grades agree with given ones."""

import numpy as np
import pandas as pd

from parcels.core.roles import CONDITIONS
from parcelsight.summary import Summary

WORTHWHILE_GAIN = 0.2


def score_grades(given: np.ndarray, predicted: np.ndarray, buildings: np.ndarray) -> Summary:
    """Balanced accuracy leads, since always guessing the commonest grade is mostly right."""
    photos = pd.DataFrame({"given": given, "right": given == predicted, "building": buildings})
    by_grade = photos.groupby("given")
    recall, independent = by_grade["right"].mean(), by_grade["building"].nunique()
    # Two imagined hits and misses keep a perfect score on few buildings from looking certain.
    shrunk = (recall * independent + 2) / (independent + 4)
    margin = 1.96 * np.sqrt((shrunk * (1 - shrunk) / (independent + 4)).sum()) / len(recall)
    low, high = max(shrunk.mean() - margin, 0), min(max(shrunk.mean() + margin, recall.mean()), 1)
    return {
        "photos": len(given),
        "buildings": len(np.unique(buildings)),
        "balanced_accuracy": round(float(recall.mean()), 4),
        "balanced_accuracy_interval": [round(float(low), 4), round(float(high), 4)],
        "balanced_accuracy_of_guessing": round(1 / len(recall), 4),
        "accuracy": round(float(photos["right"].mean()), 4),
        "accuracy_of_commonest_grade": round(float(by_grade.size().max() / len(given)), 4),
        "right_when_predicted": {
            name: round(float((given[predicted == n] == n).mean()), 4)
            for n, name in enumerate(CONDITIONS)
            if (predicted == n).any()
        },
        "confusion": [
            {"given": CONDITIONS[grade]}
            | {
                f"predicted_{name}": int((predicted[given == grade] == n).sum())
                for n, name in enumerate(CONDITIONS)
            }
            for grade in recall.index
        ],
    }


def beats_guessing(scores: Summary) -> bool:
    return scores["balanced_accuracy_interval"][0] > scores["balanced_accuracy_of_guessing"]


def is_no_better_than_guessing(scores: Summary) -> bool:
    """Whether there were photos enough to rule out a worthwhile gain."""
    hope = scores["balanced_accuracy_interval"][1] - scores["balanced_accuracy_of_guessing"]
    return hope < WORTHWHILE_GAIN
