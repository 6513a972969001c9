import os

import numpy as np
import pytest
import rasterio
import rasterio.shutil
from rasterio import Affine
from rasterio.enums import ColorInterp

from imagery.core.pictures import open_rgb
from imagery.models import Tile
from imagery.services.storing import read_file
from parcelsight.errors import InputError
from tests.helpers import run
from tests.imagery.ground import CENTRE, assert_in_place, beside, chip_from, textured, write_sheet


@pytest.mark.parametrize(
    ("crs", "pixel"), [(32618, 0.3), (2263, 1), (3857, 0.4), (4326, 3e-6), (5070, 0.1)]
)
def test_chips_are_north_up_and_in_ground_metres_in_any_system(tmp_path, crs, pixel):
    sheet = write_sheet(tmp_path / "a.tif", f"EPSG:{crs}", pixel)
    assert_in_place(chip_from(sheet), sheet)


def test_a_chip_spans_sheets_whose_black_collars_overlap(tmp_path, sheet):
    (tmp_path / "sheets").mkdir()
    collared = textured()
    collared[:, :, 310:] = 0
    write_sheet(tmp_path / "sheets/a.tif", bands=collared, columns=slice(0, 340))
    write_sheet(tmp_path / "sheets/b.tif", columns=slice(300, 600), tiled=True)
    chip = chip_from(tmp_path / "sheets")
    assert_in_place(chip, sheet)
    assert np.asarray(chip.convert("L")).min() > 10
    assert chip_from(tmp_path / "sheets/a.tif", beside(10, 0), metres=15) is None


def test_sixteen_bit_sheets_share_one_stretch(tmp_path):
    deep = textured().astype("uint16") * 8
    deep[:, :, 300:] //= 2
    write_sheet(tmp_path / "bright.tif", bands=deep, columns=slice(0, 300))
    write_sheet(tmp_path / "dark.tif", bands=deep, columns=slice(300, 600))
    bright, dark = (np.mean(chip_from(tmp_path, beside(east, 0))) for east in (-40, 40))
    assert bright > 2 * dark > 50


def test_infrared_tagged_as_alpha_masks_nothing_and_true_alpha_does(tmp_path, sheet):
    def with_fourth_band(band):
        band[:, 280:] = 0
        path = write_sheet(tmp_path / "four.tif", bands=np.vstack([textured(), band[None]]))
        with rasterio.open(path, "r+") as file:
            file.colorinterp = [ColorInterp[name] for name in ("red", "green", "blue", "alpha")]
        return path

    assert_in_place(chip_from(with_fourth_band(textured(seed=1)[0])), sheet)
    masked = with_fourth_band(np.full((600, 600), 255, "uint8"))
    assert chip_from(masked) is None
    assert chip_from(masked, beside(-40, 0))


@pytest.mark.parametrize(("name", "driver"), [("a.jp2", "JP2OpenJPEG"), ("b.tif", "COG")])
def test_other_containers_and_their_overviews_give_the_same_ground(tmp_path, name, driver):
    sheet = write_sheet(
        tmp_path / "plain.tif", bands=textured().repeat(2, 1).repeat(2, 2), pixel=0.05
    )
    rasterio.shutil.copy(sheet, tmp_path / name, driver)
    assert_in_place(chip_from(tmp_path / name), sheet)


def test_nodata_and_flat_ground_give_no_chip(tmp_path):
    holed = textured()
    holed[:, 290:310, 290:310] = 7
    assert chip_from(write_sheet(tmp_path / "a.tif", bands=holed, nodata=7)) is None
    assert chip_from(write_sheet(tmp_path / "b.tif", bands=holed * 0 + 99)) is None


def test_a_sheet_without_its_system_needs_the_option(tmp_path, sheet):
    with rasterio.open(sheet) as file:
        profile = file.profile | {"crs": None}
    with rasterio.open(tmp_path / "bare.tif", "w", **profile) as file:
        file.write(textured())
    with pytest.raises(InputError, match="Add --crs"):
        chip_from(tmp_path / "bare.tif")
    assert_in_place(chip_from(tmp_path / "bare.tif", crs="EPSG:32618"), sheet)


def test_only_the_parcel_outside_has_no_tile(street, tmp_path, write):
    sheet = write_sheet(tmp_path / "a.tif", "EPSG:2263", 1)
    summary = run("fetch_tiles", sheet, "--taken=2024-05-01")
    counts = [summary[name] for name in ("added", "not_covered_ids", "without_location", "undated")]
    assert counts == [6, "outside", 1, 0]
    tile = Tile.objects.get(parcel__account="p0")
    assert (str(tile.taken), tile.ground_metres) == ("2024-05-01", 60)
    assert_in_place(open_rgb(read_file(tile.picture), 224), sheet, beside(-50, 0), 60)
    assert run("fetch_tiles", sheet)["unchanged"] == 6
    assert run("fetch_tiles", sheet, "--taken=2024-06-01")["updated"] == 6
    with pytest.raises(InputError, match="cannot be read as a GeoTIFF"):
        run("fetch_tiles", write("text", "b.tif"))
    os.truncate(sheet, 20_000)
    with pytest.raises(InputError, match="cut off or damaged"):
        run("fetch_tiles", sheet)


def test_a_moved_parcel_is_cut_again_and_a_name_gives_the_date(street, tmp_path, write):
    sheet = write_sheet(tmp_path / "m_4007317_ne_18_060_20210815.tif")
    run("fetch_tiles", sheet)
    run("import_data", write(f"id,lon,lat\np0,{CENTRE[0]},{CENTRE[1]}\n"))
    summary = run("fetch_tiles", sheet)
    assert (summary["added"], summary["unchanged"]) == (1, 5)
    assert str(Tile.objects.get(parcel__account="p0", is_replaced=False).taken) == "2021-08-15"


def test_chips_cut_in_batches_are_undone_as_one_import(street, tmp_path, monkeypatch):
    monkeypatch.setattr("imagery.services.chips.CHIPS_PER_COMMIT", 2)
    run("fetch_tiles", write_sheet(tmp_path / "a.tif"))
    before = list(Tile.objects.order_by("pk").values())
    run("fetch_tiles", write_sheet(tmp_path / "a.tif", bands=textured(seed=1)), "--again")
    assert Tile.objects.filter(is_replaced=True).count() == 6
    assert run("undo_import")["removed"] == {"tiles": 6}
    assert list(Tile.objects.order_by("pk").values()) == before


def test_a_sheet_added_elsewhere_has_no_chip_cut_again(street, tmp_path):
    (folder := tmp_path / "ortho").mkdir()
    write_sheet(folder / "town.tif")
    cut = run("fetch_tiles", folder)["added"]
    write_sheet(folder / "far.tif", transform=Affine(0.3, 0, 400_000, 0, -0.3, 4_000_000))
    assert run("fetch_tiles", folder)["unchanged"] == cut


def test_the_papers_chip_is_640_pixels_at_zoom_19(street, sheet):
    run("fetch_tiles", sheet, "--scale=paper")
    tile = Tile.objects.get(parcel__account="p2")
    assert tile.ground_metres == pytest.approx(640 * 156_543.03 * np.cos(np.radians(40.72)) / 2**19)
    assert open_rgb(read_file(tile.picture), 640).size == (640, 640)
    assert run("fetch_tiles", sheet, "--zoom=19", "--pixels=640")["added"] == 0


@pytest.mark.parametrize(
    "options",
    ["--metres=0", "--metres=nan", "--pixels=9999", "--zoom=3", "--metres=60 --metres=62",
     "--scale=garden", "--workers=0", "--rate=0", "--encoder=dinov2-small"],
)  # fmt: skip
def test_options_out_of_range_are_refused(street, sheet, options):
    with pytest.raises(InputError):
        run("fetch_tiles", sheet, *options.split())
    assert not Tile.objects.exists()
