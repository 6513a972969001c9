"""The commands, on one generated town that has been valued."""

import io
from pathlib import Path

import geopandas
import pandas as pd
import pytest
from django.contrib.auth.models import User
from django.core.management import call_command
from django.db import IntegrityError, transaction

from operations.services.demo import load_town
from parcels.models import Parcel, Sale
from parcelsight.errors import InputError
from tests.helpers import exported, read_csv, run
from tests.samples import sales_table
from valuation.core.fields import FIGURES
from valuation.models import Estimate, Override, PriceModelRecord, Run
from valuation.services.publishing import freeze_run, publish_run
from valuation.services.review.overrides import put_override, withdraw_overrides

pytestmark = pytest.mark.django_db


@pytest.fixture(scope="module", autouse=True)
def valued(module_db, tmp_path_factory):
    load_town("town", tmp_path_factory.mktemp("town"), 400, pictures=False)
    return run("revalue")


def test_a_run_is_dated_by_the_latest_valid_sale(valued):
    assert valued["estimate"]["valuation_date"] == str(
        Sale.objects.filter(valid=True).latest("date").date
    )
    earlier = run("estimate", "--date=2021-01-01")
    assert earlier["total_price"] == pytest.approx(
        valued["estimate"]["total_price"] / 1.04**5, rel=0.08
    )
    assert "held level" in run("estimate", "--date=2027-12-01")["notes"][0]


def test_a_model_records_how_it_came_about_and_its_report_stands_alone(valued):
    first = PriceModelRecord.objects.get()
    assert (first.seed, first.scores) == (0, valued["train_price"]["held_out"])
    report = Path(valued["train_price"]["report"]).read_text()
    assert report.count('src="data:image/png') == report.count("src=") == 5
    assert "total_value" in report
    run("train_price", "--model=hedonic", "--seed=4")
    assert PriceModelRecord.objects.first().input_digest == first.input_digest


@pytest.mark.parametrize(
    "change",
    [
        lambda: Estimate.objects.update(discount=0),
        lambda: Estimate.objects.filter(parcel__account="000001").delete(),
        lambda: Run.objects.update(valuation_date="2000-01-01"),
        lambda: Run.objects.update(sealed=False),
        lambda: Run.objects.get().cells.create(zoom=1, x=1, y=1, parcels=1),
        lambda: (freeze_run(run=Run.objects.get()), Run.objects.update(frozen=None)),
    ],
)
def test_the_database_refuses_to_change_a_run(change):
    with pytest.raises(IntegrityError, match="never changes"), transaction.atomic():
        change()


def test_a_run_that_fails_midway_leaves_no_trace(monkeypatch):
    monkeypatch.setattr("valuation.services.estimation.run_writing.map_cells", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        run("estimate")
    assert (Run.objects.count(), Estimate.objects.count()) == (1, 400)


def test_a_published_run_stays_current(tmp_path):
    def current():
        return run("export_estimates", tmp_path / "a.csv")["run"]

    first, second = Run.objects.get(), run("estimate")["run"]
    assert current() == second
    publish_run(run=first)
    assert "stays current" in run("estimate")["notes"][0]
    assert current() == first.pk


def test_an_override_shows_at_once_keeps_the_models_figure_and_survives_a_rerun(tmp_path):
    before = exported(tmp_path)
    regraded, repriced = before.index[before["condition"] == "A"][:2]
    for id, change in ((regraded, {"condition": "C"}), (repriced, {"price": 1234})):
        put_override(
            override=Override(
                parcel=Parcel.objects.get(account=id),
                reason="Seen on site",
                author=User.objects.create(username=id),
                **change,
            )
        )
    shown = exported(tmp_path)
    assert shown.loc[
        regraded, ["condition", "condition_source", "recorded_condition"]
    ].tolist() == ["C", "override", "A"]
    assert shown.loc[repriced, ["price", "model_price", "price_source"]].tolist() == [
        1234,
        before.loc[repriced, "price"],
        "override",
    ]

    run("estimate")
    rerun = exported(tmp_path)
    assert rerun.loc[regraded, "price"] < before.loc[regraded, "price"]
    assert rerun.loc[regraded, "discount"] > before.loc[regraded, "discount"]
    assert rerun.loc[repriced, "price"] == 1234
    withdraw_overrides(
        jurisdiction=Run.objects.first().jurisdiction,
        chosen=Override.objects.all(),
        user=Override.objects.first().author,
    )
    run("estimate")
    assert exported(tmp_path).equals(before)


READERS = {
    "csv": read_csv,
    "xlsx": lambda path: pd.read_excel(path, engine="calamine", dtype={"id": object}),
    "gpkg": geopandas.read_file,
    "geojson": geopandas.read_file,
    "parquet": geopandas.read_parquet,
}


@pytest.mark.parametrize("suffix", READERS)
def test_exports_keep_ids_as_text_and_match_their_totals(tmp_path, write, suffix):
    run("import_data", write("id,rooms\n000388907,1\n=1+1,1\n{=2},1\n"))
    run("estimate")
    summary = run("export_estimates", tmp_path / f"out.{suffix}")
    frame = READERS[suffix](tmp_path / f"out.{suffix}")
    assert list(frame)[:10] == ["id", *FIGURES]
    assert {"000001", "000388907", "{=2}", "'=1+1" if suffix == "csv" else "=1+1"} <= set(
        frame["id"]
    )
    assert (len(frame), frame["price"].sum()) == (summary["rows"], summary["total_price"])
    if "geometry" in frame:
        assert (frame.crs.to_epsg(), frame.geometry.notna().sum()) == (4326, 400)


def test_an_unknown_extension_is_refused_before_any_work(tmp_path):
    with pytest.raises(InputError, match=r"must be one of \.csv"):
        run("export_estimates", tmp_path / "out.pdf")


def test_predict_price_agrees_with_the_run_and_keeps_every_row_in_order(tmp_path, write):
    rows = (
        "ID;Sale Date;Living Area;Year "
        "Built\n000009;;;\nnew;2025-06-30;150;1980\nnew;2020-06-30;150;1980\n;2025-06-30;300;1980\nbad;soon;1;1\nshort\nlast;;150;1980\n"
    )
    stored = (Parcel.objects.count(), Sale.objects.count(), Run.objects.count())
    summary = run("predict_price", write(rows), tmp_path / "out.csv")
    valued = read_csv(tmp_path / "out.csv")
    assert valued["id"].fillna("").tolist() == ["000009", "new", "new", "", "bad", "", "last"]
    assert valued["price"][2] < valued["price"][1] < valued["price"][3]
    assert valued["price_reason"][4:6].tolist() == [
        "The date soon cannot be read.",
        "The row has 1 fields and the header has 4.",
    ]
    assert (summary["rows"], Parcel.objects.count(), Sale.objects.count(), Run.objects.count()) == (
        7,
        *stored,
    )

    run("predict_price", write("id\n000009\n7\n"), tmp_path / "out.csv")
    again, figures = read_csv(tmp_path / "out.csv"), exported(tmp_path).loc[["000009", "000007"]]
    assert again[list(FIGURES)].to_csv(index=False, float_format="%g") == figures[
        list(FIGURES)
    ].to_csv(index=False, float_format="%g")


def test_compare_prints_every_model_and_stores_none():
    summary = run("train_price", "--compare")
    table = pd.DataFrame(summary["models"]).set_index("model")
    assert [*table.index, *summary["skipped"]] == [
        "default",
        "hedonic",
        "spatial-autoregressive",
        "extra-trees",
        "nn-features",
        "nn-image",
        "nn-fusion",
    ]
    assert table.loc["extra-trees", "train_r2"] > 0.95 > table.loc["extra-trees", "test_r2"]
    assert PriceModelRecord.objects.count() == 1


def test_a_value_of_the_roll_can_be_the_target_and_its_relatives_stay_out():
    summary = run("train_price", "--target=Total Value")
    assert summary["held_out"]["sales"] == 400
    assert 4 < summary["held_out"]["cod"] < 15
    with pytest.raises(InputError, match="no column 'rent'"):
        run("train_price", "--target=rent")


def test_harder_validations(write):
    run(
        "import_data",
        write(sales_table(100).assign(living_area=lambda t: t["living_area"] / 10)),
        "--jurisdiction=other",
    )
    summary = run(
        "train_price",
        "--jurisdiction=town",
        "--validate=later",
        "--validate=area",
        "--test-on=other",
    )
    tests = summary["validation"]
    assert tests["later"]["sales"] == pytest.approx(summary["held_out"]["sales"] / 5, abs=2)
    assert tests["area"]["cod"] > summary["held_out"]["cod"]
    assert tests["on_other"]["sales"] == 100


def test_the_ratio_study_of_a_run_is_held_out_time_adjusted_and_beside_the_roll(valued):
    summary = run("ratio_study")
    assert summary["n"] == valued["train_price"]["held_out"]["sales"]
    assert summary["cod"] == pytest.approx(valued["train_price"]["held_out"]["cod"], rel=0.1)
    assert (summary["median_ratio"], summary["roll"]["median_ratio"]) == pytest.approx(
        (1, 1), abs=0.05
    )
    assert list(summary["by"]) == ["neighborhood", "value_tier"]
    assert summary["sales_chasing"]["run_against_roll"]["suspected"] is False


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("ratio_study", "estimates, trimmed"),
        ("train_discount", "C against A"),
        ("estimate", "With price"),
    ],
)
def test_summaries_are_readable_without_json(command, expected, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")
    out = io.StringIO()
    call_command(command, stdout=out)
    assert expected in out.getvalue()


def test_an_export_that_is_imported_again_changes_nothing(tmp_path):
    run("export_estimates", tmp_path / "out.csv")
    assert run("import_data", tmp_path / "out.csv")["unchanged"] == 400


def test_predict_price_values_a_new_parcel_with_a_place_and_no_date(tmp_path, write):
    rows = "id,lon,lat,living_area,year_built,sale_date,price\n"
    rows += "new,-87.5335,47.717,150,1980,,TBD\nodd,,,150,1980,9999-12-31,TBD\n"
    summary = run("predict_price", write(rows), tmp_path / "out.csv")
    assert read_csv(tmp_path / "out.csv")["price"].notna().tolist() == [True, False]
    assert "1 of 2 have no location" in summary["notes"][0]


def test_the_office_can_overrule_the_screening_of_a_column():
    assert "quality" not in run("train_price", "--ignore=Quality", "--model=hedonic")["inputs"]
    assert "quality" not in run("train_price", "--model=hedonic")["inputs"]
    assert "quality" in run("train_price", "--use=quality", "--model=hedonic")["inputs"]
    with pytest.raises(InputError, match="not an imported attribute"):
        run("train_price", "--use=total_value")


def test_a_frozen_run_keeps_the_overrides_that_stood_at_the_freeze(tmp_path):
    def override(**change):
        author = User.objects.get_or_create(username="analyst")[0]
        put_override(
            override=Override(
                parcel=Parcel.objects.get(account="000001"), reason="Seen", author=author, **change
            )
        )

    other = "A" if exported(tmp_path).loc["000001", "condition"] == "C" else "C"
    override(price=500, condition=other)
    freeze_run(run=Run.objects.get())
    override(price=999)
    assert exported(tmp_path).loc["000001", ["price", "awaits_rerun"]].tolist() == [500, True]
    run("estimate")
    assert exported(tmp_path).loc["000001", ["price", "awaits_rerun"]].tolist() == [999, False]
