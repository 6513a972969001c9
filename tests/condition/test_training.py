import numpy as np
import pandas as pd
import pytest

from tests.helpers import exported, read_csv, run
from valuation.core.town.facades import draw_facade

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


def test_socal_conditions_are_predicted_from_photos(real_data, tmp_path, write):
    """On a sample, to keep the tests short. Its grades are model-labelled."""
    manifest = read_csv(real_data / "socal/manifest.csv")
    graded = manifest.dropna().groupby("grade").head(110)
    hidden = graded[graded["grade"] != "C"].groupby("grade").tail(30)
    sample = pd.concat([graded.drop(hidden.index), hidden.assign(grade=None)])
    run("import_data", real_data / "socal/listings.csv")
    run("import_photos", real_data / "socal/photos", "--manifest", write(sample, "manifest.csv"))
    summary = run("revalue")
    assert summary["train_condition"]["held_out"]["balanced_accuracy"] > 0.55
    assert summary["estimate"]["with_price"] == 3135
    figures = exported(tmp_path).loc[hidden["id"]]
    assert (figures["condition_source"] == "photo").mean() > 0.9
    scores = figures["condition_score"].groupby(hidden["grade"].to_numpy()).mean()
    assert scores["A"] + 0.1 < scores["B"]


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
