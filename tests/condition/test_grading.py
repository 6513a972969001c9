import msgspec
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression

from condition.core.aerial import try_aerial
from condition.core.graders.bayes import fit_logistic
from condition.core.grading import train_grader
from condition.core.model import ConditionModel
from condition.core.ranking import rank_conditions
from condition.core.readings import SUPPORT, as_readings, combine, letters
from condition.core.scores import beats_guessing
from condition.core.splitting import (
    buildings_of,
    sample_buildings,
    split_by_building,
    whole_buildings,
)
from condition.core.weighing import chances_by_roll, likeliest, weigh
from imagery.core.vectors import Pictures
from parcels.core.scale import parse_scale
from parcelsight.errors import NotEnoughDataError
from parcelsight.model_file import dump_model, load_model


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


def linear(graded):
    return train_grader(graded, "linear", False, 0)


def test_a_rare_grade_is_learned():
    scores = linear(photos("A" * 40 + "B" * 150 + "C" * 15, signal=6)).scores
    assert scores["balanced_accuracy"] > 0.9
    assert beats_guessing(scores)


def test_remembering_buildings_earns_nothing():
    graded = photos("ABC" * 15, signal=0, each=4)
    trained = linear(graded)
    assert not beats_guessing(trained.scores)
    assert (letters(trained.model.read(graded)) == graded.shown["grade"]).mean() < 0.55


def test_two_grades_are_enough_and_one_is_not():
    trained = linear(photos("B" * 20 + "C" * 20 + "A", signal=6))
    assert (trained.scores["balanced_accuracy"] > 0.8, trained.readings["A"].max()) == (True, 0)
    with pytest.raises(NotEnoughDataError, match="two grades"):
        linear(photos("B" * 20 + "C", signal=6))


def test_parcels_that_share_a_picture_or_a_copy_of_it_share_a_fold():
    shown = pd.DataFrame(
        {"parcel": [1, 1, 2, 3, 4, 5], "picture": list("abbcde"), "duplicate_group": list("abbcce")}
    )
    folds = split_by_building(np.zeros(6, int), buildings_of(shown), 3, seed=0)
    assert len(set(folds[:3])) == len(set(folds[3:5])) == 1
    assert len(set(folds)) == 3


def test_a_model_stored_without_a_gate_still_grades_and_passes_over_odd_photos():
    graded = photos("ABC" * 20, signal=8)
    graded.vectors[:, -1] += 10
    trained = linear(graded)
    stored = msgspec.msgpack.decode(dump_model(trained.model))
    earlier = {
        key: stored[key] for key in ("method", "folds", "graders", "usual_view", "least_likeness")
    }
    graded.vectors[0, -1] = -10
    readings = load_model(msgspec.msgpack.encode(earlier), ConditionModel).read(graded)
    assert readings["refusal"].tolist() == ["unfamiliar"] + [""] * 59
    assert readings["score"][1:].tolist() == pytest.approx(trained.readings["score"][1:].tolist())


@given(st.integers(0, 1000))
def test_the_posterior_mode_is_ridge_logistic_regression(seed):
    rng = np.random.default_rng(seed)
    features, outcomes = rng.normal(size=(30, 4)) * 5, np.arange(30) % 2
    expected = LogisticRegression(fit_intercept=False, tol=1e-9).fit(features, outcomes).coef_[0]
    assert fit_logistic(features, np.zeros(30), outcomes).weights == pytest.approx(
        expected, abs=1e-3
    )


@pytest.mark.parametrize(
    ("shots", "expected"),
    [
        ([("C", 2015), ("C", 2015), ("A", 2024)], ("A", 2024)),
        ([("C", "2023-08"), ("A", "2024-06")], ("A", 2024)),
        ([("C", 2024), ("C", 2024), ("A", 2024)], ("C", 2024)),
        ([("C", 2020), ("interior", 2024)], ("C", 2020)),
        ([("interior", 2024)], ("The photo shows an interior.", 2024)),
    ],
)
def test_a_parcels_photos_combine_the_recent_ones_first(shots, expected):
    seen, dates = zip(*shots, strict=True)
    support = np.eye(3)[["ABC".find(each) for each in seen]]
    readings = as_readings(support, [each if len(each) > 1 else None for each in seen])
    taken = pd.to_datetime(list(map(str, dates)))
    parcel = combine(readings.assign(parcel=1, taken=taken, grade=pd.Series(dtype="str"))).iloc[0]
    said = parcel[["predicted_condition", "photo_refusal"]].dropna().iloc[0]
    assert (said, parcel["photographed"].year) == expected


@pytest.mark.parametrize(("shown_by_chips", "used"), [("condition", True), ("age", False)])
def test_chips_grade_only_if_they_beat_year_built(shown_by_chips, used):
    rng = np.random.default_rng(0)
    age, neglect = rng.normal(size=(2, 300))
    known = pd.qcut(age + neglect, 3, list("ABC")).astype("str")
    parcels = pd.DataFrame({"known": known, "year_built": 1970 - 20 * age})
    parcels[["longitude", "latitude"]] = rng.random((300, 2))
    vectors = rng.normal(size=(300, 40))
    vectors[:, 0] = 3 * (neglect if shown_by_chips == "condition" else age)
    grader, verdict = try_aerial(parcels, vectors, seed=0)
    assert (grader is not None, verdict["used"]) == (used, used)
    if grader:
        vectors[0] = np.nan
        grades = grader.grade(vectors, parcels["year_built"])["aerial_condition"]
        assert (grades.isna().sum(), (grades == known).mean() > 0.8) == (1, True)


@pytest.mark.parametrize(
    ("override", "given", "predicted", "grade", "calibrated", "expected"),
    [
        ("C", "B", "B", "1", True, "C override"),
        (None, "B", "C", "1", True, "B photo"),
        (None, None, "C", "1", True, "C photo"),
        (None, None, "C", "1", False, "A roll"),
        (None, None, "A", "1", True, "A roll"),
        (None, None, "C", None, False, "C photo"),
        (None, None, None, "2", True, "B roll"),
        (None, None, None, "9", True, "A aerial"),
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
        photo_is_stale=False, aerial_condition="A", aerial_score=0.1, roll_year=2024
    )
    parcels = parcels.assign(photographed=pd.Timestamp("2024-05-01"))
    parcels[SUPPORT] = (
        [[0.999 if predicted == each else 0.0005 for each in "ABC"]] if predicted else np.nan
    )
    scale = parse_scale("A=1;B=2;C=3")
    ranked = rank_conditions(parcels, scale, chances_by_roll(), calibrated).iloc[0]
    assert " ".join(ranked[["condition", "condition_source"]].dropna()) == expected
    assert (ranked["recorded_condition"] == "A") == (grade == "1")


@given(st.lists(st.tuples(st.integers(0, 15), st.integers(0, 25), st.booleans()), min_size=1))
def test_samples_and_batches_never_split_a_building(photos):
    shown = pd.DataFrame(photos, columns=["parcel", "picture", "wanted"]).reset_index()
    shown = shown.assign(building=buildings_of(shown), grade=pd.Series("A", shown.index[:2]))
    sizes, batches = shown["building"].value_counts(), whole_buildings(shown, shown["wanted"], 4)
    sample = sample_buildings(shown, 6, seed=0)
    for part in (sample, *batches):
        assert len(part) == sizes[part["building"].unique()].sum()
    assert min(len(shown), 6) <= len(sample) < 6 + sizes.max()
    wanted = shown[shown["building"].isin(shown["building"][shown["wanted"]])]
    assert sorted(row for batch in batches for row in batch["index"]) == wanted["index"].tolist()


def test_a_sample_keeps_the_few_graded_buildings():
    shown = pd.DataFrame({"parcel": range(500), "picture": range(500)})
    sample = sample_buildings(shown.assign(grade=pd.Series("C", range(20))), 50, seed=0)
    assert (len(sample), sample["grade"].count()) == (50, 20)


def weighed(support, recorded, years=0, checked=None):
    recorded = pd.Series([recorded], dtype="str")
    chances = chances_by_roll(checked=checked)
    likely = weigh(np.array([support]), recorded, pd.Series([years]), chances)
    return likeliest(likely, recorded).fillna(recorded).item(), likely[0]


def test_a_photo_that_only_leans_to_c_overrules_no_record_and_makes_no_c():
    assert weighed([0.05, 0.25, 0.7], "B")[0] == weighed([0.05, 0.25, 0.7], None)[0] == "B"
    assert weighed([0.001, 0.004, 0.995], "B")[0] == "C"


def test_an_old_grade_or_a_roll_that_proves_wrong_gives_way_sooner():
    support = [0.001, 0.02, 0.979]
    wrong = pd.DataFrame({"recorded": ["B"] * 40, "grade": ["B"] * 30 + ["C"] * 10})
    assert weighed(support, "B")[0] == "B"
    assert weighed(support, "B", years=15)[0] == weighed(support, "B", checked=wrong)[0] == "C"


@given(st.lists(st.floats(1e-6, 1), min_size=3, max_size=3), st.sampled_from("ABC"))
def test_a_record_gives_way_only_to_a_grade_that_is_more_likely_right_than_wrong(support, grade):
    condition, likely = weighed(support, grade)
    assert likely.sum() == pytest.approx(1)
    assert condition == grade or likely["ABC".index(condition)] > 0.5
