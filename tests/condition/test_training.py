from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from condition.core.aerial import try_aerial
from condition.models import Reading
from condition.services.heat_maps import heat_map
from condition.services.methods.vectors import VectorMethod
from condition.services.reading import read_new_photos
from condition.services.training import train_condition
from operations.core.town.facades import draw_facade
from parcels.core.folds import UNSEEN
from parcels.models import Jurisdiction
from parcels.services.frames import load_parcels
from parcelsight.errors import InputError, NotEnoughDataError
from tests.helpers import exported, read_csv, run
from tests.imagery.photos import SMALL_ENCODER
from valuation.services.training.features import FeatureLoader

pytestmark = pytest.mark.django_db


def test_a_grader_that_learned_from_the_roll_fills_its_gaps_and_never_overrules_it(tmp_path, write):
    truth = pd.Series(list("ABC" * 20), [f"p{n:02d}" for n in range(60)])
    recorded = truth.map({"A": "Good", "B": "Average", "C": "Poor"}).head(48)
    recorded["p00"] = "Poor"
    run(
        "import_data",
        write(recorded.reindex(truth.index).rename("condition").rename_axis("id").reset_index()),
    )
    for seed, (id, condition) in enumerate(truth.items()):
        draw_facade(condition, 1, 120, np.random.default_rng(seed)).save(tmp_path / f"{id}.jpg")
    run("import_photos", tmp_path)
    assert run("revalue")["train_condition"]["labels"] == "the roll's grades"
    figures = exported(tmp_path)
    assert figures.loc[
        "p00", ["condition", "condition_source", "predicted_condition"]
    ].tolist() == ["C", "roll", "A"]
    assert set(figures["condition_source"].tail(12)) == {"photo"}
    assert (figures["condition"] == truth).tail(12).mean() > 0.8


def test_an_office_without_a_label_gets_uncalibrated_grades_and_reasons(real_data, tmp_path, write):
    """SoCal's grades are model-labelled."""
    manifest = read_csv(real_data / "socal/manifest.csv").set_index("id", drop=False)
    sample = pd.concat([manifest.dropna().groupby("grade").head(12), manifest.loc[["0"]]])
    run("import_data", write(sample[["id"]].assign(year_built=1980)))
    photos = write(sample[["file", "id"]], "manifest.csv")
    run("import_photos", real_data / "socal/photos", "--manifest", photos)
    trained = run("revalue")["train_condition"]
    assert (trained["labels"], trained["calibrated"]) == ("text prompts", False)
    figures = exported(tmp_path)
    assert "is a map" in figures.loc["0", "condition_reason"]
    assert (figures["condition_source"] == "photo").mean() > 0.85
    assert figures["condition_score"].groupby(sample["grade"]).mean().is_monotonic_increasing


def test_the_published_method_runs_from_photos_to_stored_grades(tmp_path, write, monkeypatch):
    """One epoch on tiny patches shows that the steps join up, not that they are accurate."""
    grades = pd.DataFrame({"id": [f"p{n}" for n in range(12)], "grade": list("AC" * 6)})
    run("import_data", write(grades[["id"]].assign(year_built=1980)))
    for seed, (id, grade) in enumerate(grades.to_numpy()):
        draw_facade(grade, 2, 200, np.random.default_rng(seed)).save(tmp_path / f"{id}.jpg")
    manifest = grades.assign(file=grades["id"] + ".jpg", grade=grades["grade"].head(10))
    run("import_photos", tmp_path, "--manifest", write(manifest, "manifest.csv"))
    monkeypatch.setattr("condition.services.training.beats_guessing", lambda scores: True)
    options = ["--epochs=1", "--patch-pixels=32", "--contrast-share=0.08", "--vote=likelihood"]
    trained = run("train_condition", "--method=patch-convnet", *options)
    assert [row["vote"] for row in trained["votes"]] == ["majority", "likelihood"]
    assert (trained["held_out"]["buildings"], trained["patches"]) == (2, 8 * 4)
    assert "Most ambiguous" in Path(trained["report"]).read_text()
    run("estimate")
    assert exported(tmp_path)["predicted_condition"].count() >= 10
    assert heat_map(Reading.objects.filter(refusal="").first()).startswith(b"\xff\xd8")
    with pytest.raises(InputError, match="for --method patch-convnet"):
        run("train_condition", "--epochs=3")


def test_a_stale_photo_yields_to_the_roll_and_one_of_an_earlier_building_is_ignored(
    tmp_path, write
):
    run(
        "import_data",
        write(
            "id,year_built,condition\nfresh,1950,Good\nstale,1950,Good\nonly,1950,\nrebuilt,2015,\n"
        ),
    )
    draw_facade("C", 1, 120, np.random.default_rng(0)).save(tmp_path / "a.jpg")
    dates = {"fresh": 2023, "stale": 2010, "only": 2010, "rebuilt": 2010}
    manifest = "file,id,grade,taken\n" + "".join(
        f"a.jpg,{id},C,{year}-06-15\n" for id, year in dates.items()
    )
    run("import_photos", tmp_path, "--manifest", write(manifest, "manifest.csv"))
    run("estimate", "--date=2024-01-01")
    assert exported(tmp_path)["condition"].fillna("")[list(dates)].tolist() == ["C", "A", "C", ""]


def test_a_refused_photo_displaces_nothing_and_an_empty_lot_gets_no_grade(tmp_path, write):
    run("import_data", write("id,year_built,living_area\nhouse,1950,120\nlot,,0\n"))
    draw_facade("C", 1, 120, np.random.default_rng(0)).save(tmp_path / "front.jpg")
    Image.new("RGB", (400, 300)).save(tmp_path / "black.jpg")
    shots = "front.jpg,house,2016-05-20\nblack.jpg,house,2024-05-20\nfront.jpg,lot,2024-05-20\n"
    run("import_photos", tmp_path, "--manifest", write("file,id,taken\n" + shots, "manifest.csv"))
    encoder = run("revalue")["train_condition"]["encoder"]
    figures = exported(tmp_path)
    assert figures.loc["house", "condition"] == "C"
    assert figures.loc["lot", "condition_reason"].endswith("The roll shows no building.")
    features = FeatureLoader.latest(Jurisdiction.objects.get())
    parcels = features.as_is(load_parcels(features.jurisdiction).assign(date=pd.Timestamp("2024")))
    house, lot = features.vectors(parcels, {"photo": encoder})["photo"]
    assert (house == lot).all()


def test_chips_that_show_condition_grade_only_what_the_roll_does_not(tmp_path, write):
    rng, truth = np.random.default_rng(0), pd.Series(list("AC" * 70), [f"p{n}" for n in range(140)])
    roll = pd.DataFrame({"id": truth.index, "year_built": rng.integers(1900, 2020, 140)})
    roll["condition"] = truth.map({"A": "Good", "C": "Poor"}).head(120).reset_index(drop=True)
    run("import_data", write(roll))
    for id, grade in truth.items():
        roof = rng.integers(0, 60, (56, 56, 3)) + ((190, 60, 40) if grade == "C" else (40, 90, 190))
        Image.fromarray(roof.astype("uint8")).save(tmp_path / f"{id}.png")
    run("import_tiles", tmp_path)
    run("extract_features", "--encoder", SMALL_ENCODER)
    assert run("revalue")["train_condition"]["aerial"]["used"] is True
    figures = exported(tmp_path).loc[truth.index]
    assert figures["condition_source"].tolist() == ["roll"] * 120 + ["aerial"] * 20
    assert (figures["condition"] == truth).all()


def test_chips_are_drawn_among_graded_parcels_and_spared_when_no_building_lacks_a_grade(
    tmp_path, write, monkeypatch
):
    houses = "".join(f"p{n},2024,1950,{'Good' if n % 2 else 'Poor'}\n" for n in range(8))
    header = "id,roll_year,year_built,condition\n"
    run("import_data", write(header + houses + "lot,2024,,\nlater,2024,1950,Good\n"))
    run("import_data", write(header + "later,2023,1950,\n", "earlier.csv"))
    for level, id in enumerate([*(f"p{n}" for n in range(8)), "lot", "later"]):
        Image.new("RGB", (56, 56), (20 * level, 90, 90)).save(tmp_path / f"{id}.png")
    run("import_tiles", tmp_path)
    run("extract_features", "--encoder", SMALL_ENCODER)
    train = partial(train_condition, jurisdiction=Jurisdiction.objects.get())
    with pytest.raises(NotEnoughDataError, match="the roll grades every building"):
        train(chips_only_if_needed=True)

    run("import_data", write(header + houses + "lot,2024,2024,\nlater,2024,1950,Good\n"))
    tried = []
    monkeypatch.setattr("condition.services.aerial_training.MAX_PARCELS", 5)
    monkeypatch.setattr(
        "condition.services.aerial_training.try_aerial",
        lambda parcels, *rest: tried.append(parcels) or try_aerial(parcels, *rest),
    )
    with pytest.raises(NotEnoughDataError, match="100 parcels with a chip"):
        train(chips_only_if_needed=True)
    assert (len(tried[0]), tried[0]["known"].count()) == (5, 5)


def test_a_model_of_a_sample_reads_every_photo_and_copies_share_a_fold(
    tmp_path, write, monkeypatch
):
    grades = pd.DataFrame({"id": [f"p{n:02d}" for n in range(24)], "grade": list("AC" * 12)})
    run("import_data", write("id,year_built\n" + "".join(f"p{n:02d},1980\n" for n in range(25))))
    for seed, (id, grade) in enumerate(grades.to_numpy()):
        draw_facade(grade, 1, 120, np.random.default_rng(seed)).save(tmp_path / f"{id}.jpg")
    run("import_photos", tmp_path, "--manifest", write(grades.assign(file=grades["id"] + ".jpg")))
    run("extract_features", "--encoder", SMALL_ENCODER)
    monkeypatch.setattr(VectorMethod, "most_photos", 18)
    monkeypatch.setattr("condition.services.methods.vectors.PHOTOS_AT_ONCE", 4)
    monkeypatch.setattr("condition.services.training.beats_guessing", lambda scores: True)
    trained = run("train_condition", "--method=linear")
    assert (trained["sample"], trained["held_out"]["photos"]) == ("18 of 24 photos", 18)
    assert (Reading.objects.count(), Reading.objects.filter(fold=UNSEEN).count()) == (24, 6)

    taught = Reading.objects.exclude(fold=UNSEEN).first()
    run("import_photos", tmp_path, "--manifest", write(f"file,id\n{taught.photo.source},p24\n"))
    read_new_photos(record=taught.model)
    copy = Reading.objects.get(photo__parcel__account="p24")
    assert (copy.fold, copy.score) == (taught.fold, pytest.approx(taught.score))
