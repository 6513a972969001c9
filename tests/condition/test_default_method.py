"""On a sample of SoCal, to keep the tests short. Its grades are model-labelled."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from sklearn.metrics import roc_auc_score

from condition.core.grading import train_grader
from condition.core.outlier_filter import OutlierFilter
from condition.core.questions import most_informative
from condition.core.study import Study
from imagery.core.encoders import find_encoder
from imagery.core.encoding import encode_all
from imagery.core.pictures import to_jpeg
from imagery.core.vectors import Pictures

ENCODER = find_encoder("siglip-base:int8")


@pytest.fixture(scope="module")
def sample(real_data):
    manifest = pd.read_csv(real_data / "socal/manifest.csv")
    is_ungradable = manifest["id"].isin(pd.read_csv(real_data / "socal/ungradable.csv")["id"])
    shown = pd.concat([manifest.dropna().groupby("grade").head(40), manifest[is_ungradable][:30]])
    files = [(real_data / "socal/photos" / name).read_bytes() for name in shown["file"]]
    shown = shown.rename(columns={"id": "parcel", "file": "picture"}).reset_index(drop=True)
    return Pictures(shown, encode_all(ENCODER, files))


def train(sample, **columns):
    return train_grader(replace(sample, shown=sample.shown.assign(**columns)), "default", True, 0)


def test_prompts_rank_and_refuse_without_a_label(sample):
    trained, grades = train(sample, grade=None), sample.shown["grade"]
    scores, refused = trained.readings["score"][grades.notna()], trained.readings["refusal"] != ""
    assert (trained.learned_from, trained.scores) == ("text prompts", None)
    assert roc_auc_score(grades.dropna() == "C", scores) > 0.9
    assert roc_auc_score(grades.dropna() == "A", -scores) > 0.85
    assert (refused[grades.isna()].mean() > 0.8, refused[grades.notna()].mean() < 0.07) == (
        True,
        True,
    )


def test_a_few_labels_move_the_prompts_a_little_and_many_overrule_them(sample):
    grades, unaided = sample.shown["grade"], train(sample, grade=None).readings["score"]
    contrary = grades.map({"A": "C", "B": "B", "C": "A"})
    one_each = contrary.dropna().groupby(grades).head(1)
    few, many = (train(sample, grade=given).readings["score"] for given in (one_each, contrary))
    assert 0.75 < unaided.corr(few) < 1
    assert unaided[grades.notna()].corr(many) < 0


def test_a_roll_that_says_nothing_about_the_photos_is_not_learned(sample):
    noise = np.random.default_rng(0).choice(list("ABC"), len(sample.shown))
    assert train(sample, grade=None, recorded=noise).learned_from == "text prompts"
    visible = train(sample, grade=None, recorded=sample.shown["grade"])
    assert visible.learned_from == "the roll's grades"


def test_age_is_learned_where_it_is_known(sample):
    scores = train(sample, age=sample.shown["grade"].map({"A": 3, "B": 40, "C": 80})).details[
        "age_from_photos"
    ]
    assert scores["mean_error"] < 0.85 * scores["mean_error_of_the_median_age"]


def test_grades_on_interiors_do_not_teach_the_gate_to_accept_them(sample):
    refusals = OutlierFilter.from_text().refusals(sample.vectors)
    eased = OutlierFilter.from_text().eased_for(sample.vectors).refusals(sample.vectors)
    assert (eased == "interior").sum() >= 0.8 * (refusals == "interior").sum() > 0


def test_darkness_and_blanks_are_refused(real_data):
    photo = Image.open(real_data / "socal/photos/1.jpg")
    spoilt = [photo.point(lambda level: level // 25), Image.new("RGB", (300, 200), "white")]
    vectors = encode_all(ENCODER, [to_jpeg(image) for image in (photo, *spoilt)])
    assert OutlierFilter.from_text().refusals(vectors).tolist() == ["", "dark", "dark"]


def test_a_look_alike_of_an_offered_photo_is_not_offered_beside_it(sample):
    shown = pd.DataFrame({"parcel": range(2 * len(sample.shown))})
    doubled = Pictures(shown.assign(picture=shown["parcel"]), np.vstack([sample.vectors] * 2))
    picked = most_informative(Study.of(doubled, 0), np.ones(len(shown), bool), 10)
    assert len({number % len(sample.shown) for number in picked}) == 10


def test_a_photo_shared_by_a_block_of_flats_counts_once(sample):
    units = [*sample.shown.index, *[0] * 200]
    shown = sample.shown.loc[units].reset_index(drop=True)
    shown.loc[len(sample.shown) :, "parcel"] = range(10**6, 10**6 + 200)
    alone, block = train(sample), train(Pictures(shown, sample.vectors[units]))
    assert block.scores == alone.scores
    assert block.readings["score"][: len(sample.shown)].tolist() == pytest.approx(
        alone.readings["score"].tolist(), abs=1e-4
    )


def test_a_list_of_run_down_houses_alone_does_not_make_every_house_one(sample):
    listed = train(sample, grade=sample.shown["grade"].where(sample.shown["grade"] == "C"))
    assert (
        listed.readings["score"] - train(sample, grade=None).readings["score"]
    ).abs().max() < 1e-4
