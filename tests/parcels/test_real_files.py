"""Offices' files, untouched."""

import pytest

from parcels.models import Assessment, Parcel
from tests.helpers import exported, run

pytestmark = pytest.mark.django_db


def test_lebanon(real_data, tmp_path):
    run("import_data", real_data / "lebanon/nhdra.csv")
    stored = run("import_data", real_data / "lebanon/LebParcels.shp")["stored"]
    assert stored["parcels"] == 5622
    assert stored["joined_to_map"] >= 5550
    run("revalue")
    houses = Assessment.objects.filter(property_class="1010").values_list(
        "parcel__account", "percent_good"
    )
    ids, percent_good = zip(*houses, strict=True)
    figures = exported(tmp_path).loc[list(ids)]
    assert figures["price"].notna().mean() > 0.99
    assert set(figures["discount_basis"]) == {"cost"}
    assert (1 - figures["discount"]).corr(
        figures.assign(recorded=percent_good)["recorded"]
    ) ** 2 > 0.84


def test_milwaukees_yearly_files_are_not_stopped(real_data):
    for year in (2018, 2019, 2022):
        summary = run("import_data", real_data / f"milwaukee/sales_{year}.csv")
    assert summary["changes"]["sales_withdrawn"] == summary["changes"]["parcels_retired"] == 0


def test_ames(real_data):
    summary = run("import_data", real_data / "ames/ames.csv")
    assert (summary["mapping"]["condition"], summary["condition"]["scale"]) == (
        "Overall Cond",
        "A=9,8,7,6;B=5;C=4,3,2,1",
    )
    assert run("import_data", real_data / "ames/ames_geo.csv")["updated"] == 2918
    assert Assessment.objects.get(parcel__account="0526350040").attributes["masvnrtype"] == "None"
    assert run("revalue")["estimate"]["with_price"] == 2930


def test_lucas(real_data):
    assert (
        run("import_data", real_data / "lucas/house.csv.gz", "--crs=EPSG:2834")["centre"]
        == "41.66°N 83.60°W"
    )
    summary = run("revalue")
    assert summary["estimate"]["with_price"] == Parcel.objects.count() == 25357
    assert {"avalue", "syear", "s1996"} <= {
        row["column"] for row in summary["train_price"]["leakage"]["left_out"]
    }


def test_lyme(real_data):
    summary = run("import_data", real_data / "lyme/buildings.tsv")
    assert (summary["added"], summary["stored"]["parcels"]) == (1313, 1077)
    estimated = run("revalue")["estimate"]
    assert (estimated["with_price"], estimated["with_discount"]) == (0, 802)


@pytest.mark.parametrize(
    ("source", "located", "valid_codes", "gaps"),
    [("burlington", 10603, None, 0), ("hartford", 0, "1", 1), ("milwaukee", 0, None, 1)],
)
def test_folders_need_no_option(real_data, source, located, valid_codes, gaps):
    summary = run("import_data", real_data / source)
    found = (summary["stored"]["located"], summary["valid_codes"], len(summary["missing"]))
    assert found == (located, valid_codes, gaps)
