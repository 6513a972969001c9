import numpy as np
import pandas as pd
import pytest

from condition.core.grading import train_grader
from condition.core.ranking import rank_conditions
from condition.core.scores import beats_guessing
from condition.core.splitting import buildings_of, split_by_building
from imagery.core.vectors import Pictures
from parcels.core.scale import parse_scale
from parcelsight.errors import NotEnoughDataError


def photos(grades, signal, each=1):
    """Photos of one building are nearly the same vector, whatever its grade."""
    rng, labels = np.random.default_rng(0), pd.Index(list("ABC")).get_indexer(list(grades))
    vectors = np.repeat(
        rng.normal(size=(len(grades), 60)) + signal * np.eye(3, 60)[labels], each, axis=0
    )
    shown = pd.DataFrame(
        {"parcel": np.repeat(range(len(grades)), each), "grade": np.repeat(list(grades), each)}
    )
    shown = shown.assign(picture=shown.index.astype("str"), taken=pd.Series(dtype="datetime64[s]"))
    return Pictures(shown, vectors + rng.normal(0, 0.01, vectors.shape))


def test_a_rare_grade_is_learned():
    _, scores = train_grader(photos("A" * 40 + "B" * 150 + "C" * 15, signal=6), "linear", 0)
    assert scores["balanced_accuracy"] > 0.9
    assert beats_guessing(scores)


def test_remembering_buildings_earns_nothing():
    graded = photos("ABC" * 15, signal=0, each=4)
    model, scores = train_grader(graded, "linear", 0)
    assert not beats_guessing(scores)
    assert (model.grade_parcels(graded)["predicted_condition"] == list("ABC" * 15)).mean() < 0.55


def test_two_grades_are_enough_and_one_is_not():
    graded = photos("B" * 20 + "C" * 20 + "A", signal=6)
    model, scores = train_grader(graded, "linear", 0)
    assert (scores["balanced_accuracy"] > 0.9, model.likelihoods(graded)[:, 0].max()) == (True, 0)
    with pytest.raises(NotEnoughDataError, match="two grades"):
        train_grader(photos("B" * 20 + "C", signal=6), "linear", 0)


def test_parcels_that_share_a_picture_share_a_fold():
    shown = pd.DataFrame({"parcel": [1, 1, 2, 3, 3, 4], "picture": list("abbcde")})
    folds = split_by_building(np.zeros(6, int), buildings_of(shown), 3, seed=0)
    assert len(set(folds[:3])) == len(set(folds[3:5])) == 1
    assert len(set(folds)) == 3


def test_a_photo_unlike_the_graded_ones_gets_no_grade():
    graded = photos("ABC" * 20, signal=8)
    graded.vectors[:, -1] += 10
    model, _ = train_grader(graded, "linear", 0)
    graded.vectors[0, -1] = -10
    assert model.grade_parcels(graded).index.tolist() == list(range(1, 60))


def test_an_old_photo_yields_to_a_new_one():
    graded = photos("ABC" * 20, signal=8)
    model, _ = train_grader(graded, "linear", 0)
    shown = pd.DataFrame(
        {
            "parcel": 999,
            "picture": list("xyz"),
            "taken": pd.to_datetime(["2015-01-01", "2015-01-01", "2024-01-01"]),
        }
    )
    assert (
        model.grade_parcels(Pictures(shown, graded.vectors[[2, 5, 0]]))[
            "predicted_condition"
        ].item()
        == "A"
    )


@pytest.mark.parametrize(
    ("override", "given", "predicted", "grade", "calibrated", "expected"),
    [
        ("C", "B", "B", "1", True, "C override"),
        (None, "B", "C", "1", True, "B photo"),
        (None, None, "C", "1", True, "C photo"),
        (None, None, "C", "1", False, "A roll"),
        (None, None, "C", None, False, "C photo"),
        (None, None, None, "9", True, ""),
    ],
)
def test_the_order_of_sources(override, given, predicted, grade, calibrated, expected):
    letters = {
        "override": override,
        "photo_grade": given,
        "predicted_condition": predicted,
        "grade": grade,
    }
    parcels = pd.DataFrame(letters, index=[0], dtype="str").assign(
        predicted_score=0.8, photo_is_stale=False
    )
    ranked = rank_conditions(parcels, parse_scale("A=1;B=2;C=3"), calibrated).iloc[0]
    assert " ".join(ranked[["condition", "condition_source"]].dropna()) == expected
    assert (ranked["recorded_condition"] == "A") == (grade == "1")
