import pytest

from benchmarks.datasets import king_county
from tests.helpers import exported, read_csv, run, token_client
from valuation.core.ratio_study.statistics import statistics

pytestmark = pytest.mark.django_db


def test_every_parcel_is_valued_and_the_api_agrees(real_data, tmp_path):
    """With a sample of the chips, to keep the tests short."""
    assert (
        run("import_data", real_data / "king_county/kc_house_data.csv")["condition"]["scale"]
        == "A=5,4;B=3;C=2,1"
    )
    for chip in sorted((real_data / "king_county/chips").iterdir())[::25]:
        (tmp_path / chip.name).symlink_to(chip)
    assert run("import_tiles", tmp_path)["added"] == 180
    assert run("revalue")["train_price"]["pictures"]["aerial"]["sales"] >= 175
    figures = exported(tmp_path)[["price", "price_low", "price_high", "discount"]]
    assert figures.count().tolist() == [21436] * 4
    client = token_client("default")
    for id, row in figures.iloc[::2000].iterrows():
        assert (
            client.get(f"/api/v1/jurisdictions/default/parcels/{id}/estimate/").json().items()
            >= row.to_dict().items()
        )


def test_rows_that_were_never_imported_are_priced_well(real_data, tmp_path, write):
    sales = king_county()
    test = sales.is_test("hash")
    run("import_data", write(sales.rows[~test]))
    run("train_price")
    run("predict_price", write(sales.rows[test].drop(columns="price")), tmp_path / "out.csv")
    valued = read_csv(tmp_path / "out.csv")
    assert valued["id"].tolist() == sales.ids[test].tolist()
    assert statistics(valued["price"].to_numpy(), sales.prices[test].to_numpy())["cod"] <= 11.5
