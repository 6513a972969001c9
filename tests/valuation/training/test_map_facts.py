import numpy as np
import pandas as pd
import pytest
import shapely

from tests.helpers import exported, run
from tests.samples import sales_table
from valuation.core.price.inputs.parcel_map import outline_facts


def block(x, y):
    """Two rows of four lots, each 20 m wide and 30 m deep."""
    return [
        shapely.box(x + 20 * n, y + 30 * row, x + 20 * n + 20, y + 30 * row + 30)
        for row in range(2)
        for n in range(4)
    ]


def test_frontage_corners_and_wide_gaps_come_from_what_no_parcel_covers():
    lots = np.array([*block(0, 0), *block(0, 75), *block(95, 0), *block(95, 75)])
    facts = outline_facts(np.array([lots[5], lots[7], lots[1], None]), lots)
    inside, corner, on_the_edge, unknown = facts.to_dict("records")
    assert (inside["map:corner"], corner["map:corner"]) == (0, 1)
    assert (inside["map:frontage"], corner["map:frontage"]) == pytest.approx((20, 50), abs=4)
    assert (inside["map:wide_gap"], on_the_edge["map:wide_gap"]) == pytest.approx((0, 20), abs=4)
    assert pd.isna(list(unknown.values())).all()


@pytest.mark.django_db
def test_a_fact_is_used_where_it_explains_prices(write, tmp_path):
    lots = np.array([lot for x in range(6) for y in range(6) for lot in block(95 * x, 75 * y)])
    degrees = shapely.transform(lots, lambda metres: metres / [82_700, 111_320] + [-93.6, 42])
    table = sales_table(len(lots)).drop(columns=["lon", "lat", "condition"])
    is_corner = np.isin(table.index % 4, (0, 3))
    table = table.assign(
        geometry=shapely.to_wkt(degrees), price=(table["price"] * (1 + 0.3 * is_corner)).round()
    )
    run("import_data", write(table))
    tried = run("revalue")["train_price"]["map_facts"]["tried"]
    used = {each["fact"] for each in tried if each["used"]}
    assert "corner lot" in used
    assert "neighbours’ living area" not in used
    ratios = exported(tmp_path)["price"].to_numpy() / table["price"]
    assert ratios[is_corner].median() / ratios[~is_corner].median() == pytest.approx(1, abs=0.08)
    assert run("estimate")["unchanged"] == len(table)
