import numpy as np
import pytest
import rasterio
from pyproj import Geod, Transformer
from rasterio.transform import from_origin

from imagery.core.orthophoto import cut_chips
from imagery.models import Tile
from parcelsight.errors import InputError
from tests.helpers import run

CENTRE = (-73.95, 40.72)


def write_sheet(path, crs, pixel, columns=slice(0, 600)):
    """Grey ground with a white spot 12 m east and 6 m north of the centre."""
    to_sheet = Transformer.from_crs(4326, crs, always_xy=True)
    x, y = to_sheet.transform(*CENTRE)
    whole = from_origin(x - 300 * pixel, y + 300 * pixel, pixel, pixel)
    spot = Geod(ellps="WGS84").fwd(*CENTRE, np.degrees(np.arctan2(12, 6)), np.hypot(12, 6))[:2]
    column, row = (int(n) for n in ~whole @ to_sheet.transform(*spot))
    ground = np.random.default_rng(0).integers(60, 90, (3, 600, 600), "uint8")
    ground[:, row - 2 : row + 3, column - 2 : column + 3] = 255
    part, transform = ground[:, :, columns], whole @ rasterio.Affine.translation(columns.start, 0)
    with rasterio.open(path, "w", "GTiff", part.shape[2], 600, 3, crs, transform, "uint8") as sheet:
        sheet.write(part)
    return path


def chip_at(source, longitude, latitude, metres=40):
    return next(cut_chips(source, np.array([longitude]), np.array([latitude]), metres, 80))


def assert_spot_in_place(chip):
    rows, columns = np.nonzero(np.asarray(chip)[:, :, 0] > 170)
    assert (columns.mean() + 0.5, rows.mean() + 0.5) == pytest.approx((40 + 24, 40 - 12), abs=1)


@pytest.mark.parametrize(
    ("crs", "pixel"), [(32618, 0.3), (2263, 1), (3857, 0.4), (4326, 3e-6), (5070, 0.3)]
)
def test_chips_are_north_up_and_in_ground_metres_in_any_system(tmp_path, crs, pixel):
    assert_spot_in_place(chip_at(write_sheet(tmp_path / "a.tif", f"EPSG:{crs}", pixel), *CENTRE))


def test_a_chip_spans_neighbouring_sheets(tmp_path):
    for name, columns in (("west.tif", slice(0, 310)), ("east.tif", slice(310, 600))):
        write_sheet(tmp_path / name, "EPSG:32618", 0.3, columns)
    chip = chip_at(tmp_path, *CENTRE)
    assert_spot_in_place(chip)
    assert (np.asarray(chip) > 0).mean() > 0.99


@pytest.mark.django_db
def test_only_the_parcel_outside_has_no_tile(tmp_path, write):
    run("import_data", write("id,lon,lat\ninside,-73.95,40.72\noutside,-73.96,40.72\nnowhere,,\n"))
    sheet = write_sheet(tmp_path / "a.tif", "EPSG:2263", 1)
    summary = run("fetch_tiles", sheet, "--taken=2024-05-01")
    assert (summary["added"], summary["not_covered_ids"], summary["without_location"]) == (
        1,
        "outside",
        1,
    )
    assert (str(Tile.objects.get().parcel), str(Tile.objects.get().taken)) == (
        "inside",
        "2024-05-01",
    )
    assert run("fetch_tiles", sheet)["unchanged"] == 1
    with pytest.raises(InputError, match="cannot be read as a GeoTIFF"):
        run("fetch_tiles", write("text", "b.tif"))


def test_real_orthophotos_give_whole_chips(real_data):
    """Among them are 16-bit scenes, and NAIP with its infrared band tagged as alpha."""
    for path in (real_data / "orthophotos").glob("*.tif"):
        with rasterio.open(path) as sheet:
            pixels = np.asarray(chip_at(path, *sheet.lnglat(), metres=20))
        assert pixels.std() > 5, path.name
        assert pixels.any(axis=2).mean() > 0.95, path.name
