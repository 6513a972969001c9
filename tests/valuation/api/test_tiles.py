"""What the map is drawn from: tiles, cells and areas."""

import gzip

import pandas as pd
import pyogrio
import pytest
import shapely

from parcels.models import AuditEntry
from tests.helpers import read_csv, run
from tests.valuation.api.town import (
    EVERYWHERE,
    PARCELS,
    SCRIPT,
    TOWN,
    features,
    listed,
    override,
    parcel,
    post,
    tile_url,
)
from valuation.core.fields import MEASURES


def test_tiles_carry_the_figures_and_lose_no_parcel_when_zoomed_out(api, tmp_path):
    row = next(row for row in listed(api).values() if row["sale_ratio"])
    drawn = features(api.get(tile_url(16, row["id"])), tmp_path).set_index("id").loc[row["id"]]
    for name in ("price", "discount", *MEASURES):
        assert drawn[name] == pytest.approx(row[name], rel=1e-3, abs=1e-3), name
    assert (drawn["condition"], drawn["address"]) == (row["condition"], row["address"])
    assert drawn.geometry.area > 0
    assert len(features(api.get(tile_url(4)), tmp_path)) == PARCELS - 1
    packed = api.get(tile_url(4), headers={"Accept-Encoding": "gzip"})
    assert gzip.decompress(packed.content) == api.get(tile_url(4)).content


def test_a_stack_has_every_unit_and_one_label(api, tmp_path):
    tile = api.get(tile_url(15, "U/1") + "?labels=true")
    assert {"U/1", "U/2"} <= set(features(tile, tmp_path, "parcels")["id"])
    labels = features(tile, tmp_path, "labels").set_index("id")
    assert labels["units"].to_dict() == {"U/1": 2}
    assert labels["class"]["U/1"] == SCRIPT


def test_a_tile_shows_an_override_beside_the_models_figures(api, tmp_path):
    before = listed(api)["000001"]
    override("000001", price=5000, condition="C")
    drawn = features(api.get(tile_url(4)), tmp_path).set_index("id")
    assert drawn.loc[
        "000001", ["price", "condition", "model_price", "model_condition"]
    ].tolist() == [
        5000,
        "C",
        before["price"],
        before["condition"],
    ]
    assert drawn.index[drawn["overridden"] == 1].tolist() == ["000001"]


def test_too_many_parcels_become_cells_that_count_their_overrides(api, tmp_path, monkeypatch):
    monkeypatch.setattr("valuation.core.map.cells.PARCELS_PER_TILE", 50)
    run("estimate", TOWN)
    rows = pd.DataFrame(listed(api).values())
    (whole,) = features(api.get(tile_url(0)), tmp_path).to_dict("records")
    for name in ("price", *MEASURES):
        assert whole[name] == pytest.approx(rows[name].median(), abs=1e-3), name
    for id in ("000001", "000002", "U/1"):
        override(id, price=5000)
    cells = features(api.get(tile_url(9)), tmp_path)
    assert (cells["parcels"].sum(), cells["overrides"].sum(), "id" in cells) == (
        PARCELS - 1,
        3,
        False,
    )


def test_an_area_sums_up_and_exports_the_parcels_whose_centres_it_holds(api, tmp_path):
    override("000050", price=5000, condition="C")
    centre = parcel("000050")
    area = shapely.Point(centre.longitude, centre.latitude).buffer(0.002, quad_segs=2)
    rows = pd.DataFrame(listed(api, "condition=B&condition=C").values())
    rows = rows[shapely.contains_xy(area, rows["longitude"], rows["latitude"])]
    query, body = "?condition=B&condition=C", {"corners": list(area.exterior.coords)}
    assert 10 < len(rows) < 150
    assert (
        post(api, f"area/{query}", body).json().items()
        >= {
            "parcels": len(rows),
            "overridden": 1,
            "total_price": rows["price"].sum(),
            "median_price": rows["price"].median(),
            "sales": rows["sale_ratio"].count(),
            "conditions": {"A": 0, **rows["condition"].value_counts()},
        }.items()
    )

    readers = {
        "csv": read_csv,
        "xlsx": lambda path: pd.read_excel(path, dtype={"id": "str"}, engine="calamine"),
    }
    for extension in ("csv", "xlsx", "gpkg", "geojson"):
        path = tmp_path / f"area.{extension}"
        path.write_bytes(post(api, path.name + query, body).content)
        found = readers.get(extension, pyogrio.read_dataframe)(path)
        for name in ("id", "price", "model_price", "price_source", "address"):
            assert found[name].tolist() == rows[name].tolist(), (extension, name)
    assert f"Exported {len(rows)} parcels" in AuditEntry.objects.latest("id").text


def test_odd_areas_get_plain_answers(api, monkeypatch):
    bow_tie = {"corners": [[-88, 47], [-87, 48.4], [-87, 47], [-88, 48.4]]}
    assert post(api, "area/", bow_tie).json()["parcels"] > 0
    for corners in ([[0, 0]] * 3, [[0, 0], [1, 1], [2, 2]]):
        assert post(api, "area/", {"corners": corners}).json()["median_price"] is None
        assert post(api, "area.gpkg", {"corners": corners}).status_code == 200
    assert ",'=1+1," in post(api, "area.csv", EVERYWHERE).text
    monkeypatch.setattr("valuation.services.map.areas.MAX_PARCELS", 100)
    assert "over 100 parcels" in post(api, "area/", EVERYWHERE).json()["detail"]


def test_a_stack_has_its_medians_and_no_figure_is_rounded_into_the_next_class(api, tmp_path):
    row = next(row for row in listed(api).values() if row["sale_ratio"])
    override(row["id"], price=round(1.0497 * row["adjusted_sale_price"]))
    for id, price in (("U/1", 100), ("U/2", 300)):
        override(id, price=price)
    drawn = features(api.get(tile_url(4)), tmp_path).set_index("id")
    assert drawn.loc[row["id"], "sale_ratio"] < 1.05
    assert drawn["stack_price"].dropna().to_dict() == {"U/1": 200, "U/2": 200}
