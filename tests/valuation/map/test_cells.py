"""The map's cells, against plain grouping."""

import numpy as np
import pandas as pd
import pytest

from valuation.core.fields import MEASURES
from valuation.core.map import cells

MEDIANS, MEANS = ["price", "land_price", *MEASURES], ["discount", "condition_score"]


def estimates(seed, size=600):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.random((size, 8)), columns=MEDIANS + MEANS)
    frame = frame.mask(random.random(frame.shape) < [0.1, 0.1, 0.2, 0.5, 0.95, 1, 0.3, 0])
    places = random.normal([-118.2, 34], 10.0 ** -(seed % 5), (size, 2))
    places[:10], places[10:30] = np.nan, places[30]
    return frame.assign(longitude=places[:, 0], latitude=places[:, 1])


def by_tile(frame, zoom):
    located = frame.dropna(subset="longitude")
    x = (located["longitude"] + 180) / 360
    y = 0.5 - np.log(np.tan(np.pi / 4 + np.radians(located["latitude"]) / 2)) / (2 * np.pi)
    return located.groupby([(x * 2**zoom).astype(int), (y * 2**zoom).astype(int)])


@pytest.mark.parametrize("seed", range(5))
def test_cells_hold_the_medians_and_means_of_their_parcels(seed):
    frame = estimates(seed)
    found = cells.map_cells(frame, 16).set_index(["zoom", "x", "y"])
    assert found.index.levels[0].tolist() == list(range(14))
    for zoom in range(14):
        groups = by_tile(frame, zoom + 6)
        expected = groups[MEDIANS].median().join(groups[MEANS].mean()).assign(parcels=groups.size())
        assert found.loc[zoom].index.tolist() == expected.index.tolist()
        np.testing.assert_allclose(found.loc[zoom][expected.columns], expected, atol=1e-4)


@pytest.mark.parametrize("most", [10, 50, 589, 590])
def test_parcels_are_drawn_from_the_first_zoom_at_which_no_tile_has_too_many(most, monkeypatch):
    monkeypatch.setattr(cells, "PARCELS_PER_TILE", most)
    for frame in map(estimates, range(5)):
        fitting = (zoom for zoom in range(16) if by_tile(frame, zoom).size().max() <= most)
        assert cells.first_detail_zoom(frame) == next(fitting, 16)
