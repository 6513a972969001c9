"""An office gets everything that its data supports, with the reason for the rest."""

import pytest

from tests.helpers import exported, read_csv, run
from tests.samples import sales_table

pytestmark = pytest.mark.django_db
SCALE = "--condition-scale=A=1,2;B=3;C=4,5"


@pytest.mark.parametrize(
    ("lacking", "filled"),
    [
        ([], "condition price discount condition_cost"),
        (["condition"], "price discount"),
        (["date"], "condition price discount condition_cost"),
        (["lon", "lat"], "condition price discount condition_cost"),
        (["price", "date"], "condition"),
        (["condition", "year_built", "date", "lon", "lat"], "price"),
        (["living_area", "bedrooms", "year_built", "condition"], "price"),
        (["living_area", "bedrooms", "year_built", "condition", "lon", "lat"], ""),
    ],
)
def test_each_field_is_filled_or_explained(tmp_path, write, lacking, filled):
    run("import_data", write(sales_table(120).drop(columns=lacking)), SCALE)
    assert "no pictures" in run("revalue")["skipped"]["extract_features"]
    figures = exported(tmp_path)
    assert len(figures) == 120
    for field in ("condition", "price", "discount", "condition_cost"):
        assert (
            figures[field].notna().tolist()
            == figures[f"{field}_reason"].isna().tolist()
            == [field in filled.split()] * 120
        )


@pytest.mark.parametrize(("count", "priced"), [(1, 0), (29, 0), (30, 30)])
def test_very_few_sales(write, count, priced):
    run("import_data", write(sales_table(count)), SCALE)
    assert run("revalue")["estimate"]["with_price"] == priced


def test_sales_that_all_have_one_price(write):
    run("import_data", write(sales_table(60).assign(price=100000)), SCALE)
    assert run("revalue")["estimate"]["total_price"] == pytest.approx(6_000_000, rel=0.001)


@pytest.mark.parametrize("lacking", [["id"], ["id", "lon", "lat"]])
def test_rows_without_ids_are_known_again(tmp_path, write, lacking):
    path = write(sales_table(120).drop(columns=lacking))
    run("import_data", path, SCALE)
    run("revalue")
    run("predict_price", path, tmp_path / "out.csv")
    valued = read_csv(tmp_path / "out.csv")
    assert set(valued["id"]) == set(exported(tmp_path).index)
