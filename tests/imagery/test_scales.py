"""Several scales, and chips whose files are not kept."""

from importlib import import_module

import numpy as np
import pytest
from django.core.files.storage import default_storage
from hypothesis import given
from hypothesis import strategies as st
from pandas import Series

from imagery.core.aerial.layout import layout_of, parts_of
from imagery.models import Picture, Tile, Vector
from imagery.services.vectors import load_pictures, pinned_encoder
from parcels.models import Jurisdiction
from parcels.services.frames import parcel_keys
from parcelsight.database.frames import execute
from parcelsight.errors import InputError
from tests.helpers import run
from tests.imagery.ground import textured, write_sheet
from tests.imagery.photos import OTHER_ENCODER, SMALL_ENCODER, facade, saved
from valuation.models import PriceModelRecord


def rows(encoder, *ids, only=False):
    town = Jurisdiction.objects.get()
    keys = parcel_keys(town)[list(ids)]
    pictures = load_pictures(town, "aerial", encoder, keys.tolist() if only else None)
    return pictures.recent().for_parcels(keys)


def test_scales_stand_side_by_side_and_a_pinned_layout_ignores_new_ones(street, sheet):
    run("fetch_tiles", sheet, "--taken=2020-01-01")
    pinned = pinned_encoder(Jurisdiction.objects.get(), "aerial", SMALL_ENCODER)
    lot = rows(pinned, "p0", "p2", "outside")
    # The widest chips of the outer parcels are less than half on the sheet.
    summary = run("fetch_tiles", sheet, "--scale=roof", "--metres=248", "--taken=2024-01-01")
    assert "p0" in summary["not_covered_ids"]
    np.testing.assert_array_equal(rows(pinned, "p0", "p2", "outside"), lot)

    all_three = rows(SMALL_ENCODER, "p0", "p2", "outside")
    roof, middle, wide = np.split(all_three, 3, axis=1)
    np.testing.assert_array_equal(middle, lot)
    assert np.isfinite(all_three[:2]).all()
    assert np.isnan(all_three[2]).all()
    assert not np.allclose(roof[1], wide[1])
    np.testing.assert_array_equal(rows(SMALL_ENCODER, "p0", only=True)[0], all_three[0])
    assert (
        load_pictures(Jurisdiction.objects.get(), "aerial", f"{SMALL_ENCODER} at 60,99 m") is None
    )


def test_ready_made_chips_of_stated_widths_are_scales_too(street, write):
    for metres in (30, 200):
        run("import_tiles", write(saved(facade(metres)), "p0.jpg"), f"--metres={metres}")
    assert pinned_encoder(Jurisdiction.objects.get(), "aerial", "name") == "name at 30,200 m"


def test_a_model_from_before_scales_goes_on_reading_the_mean_of_its_chips(street, sheet):
    run("fetch_tiles", sheet, "--metres=45", "--metres=60")
    mean = np.mean(np.split(rows(SMALL_ENCODER, "p2"), 2, axis=1), axis=0)
    model = PriceModelRecord.objects.create(
        jurisdiction=Jurisdiction.objects.get(),
        settings={"encoders": {"aerial": SMALL_ENCODER}},
        seed=0,
        scores={},
    )
    execute(import_module("valuation.migrations.0005_pin_chip_scales").PIN)
    run("fetch_tiles", sheet, "--scale=roof")
    model.refresh_from_db()
    np.testing.assert_allclose(rows(model.settings["encoders"]["aerial"], "p2"), mean, atol=1e-5)


@given(st.sets(st.just(0) | st.floats(1, 2000), min_size=1, max_size=12))
def test_every_chip_has_a_part_in_the_layout_of_all(widths):
    parts = parts_of(Series(sorted(widths)), layout_of({round(width, 1) for width in widths}))
    assert parts.codes.min() == 0
    assert (np.diff(parts.codes) >= 0).all()


def test_vectors_only_keeps_no_files_and_says_what_another_encoder_needs(street, tmp_path):
    sheet = write_sheet(tmp_path / "a.tif", bands=textured(seed=5))
    light = ("fetch_tiles", sheet, "--vectors-only")
    assert run(*light, "--encoder", SMALL_ENCODER)["added"] == 6
    assert not any(default_storage.exists(picture.path) for picture in Picture.objects.all())
    assert (run("extract_features")["reused"], run(*light)["unchanged"]) == (6, 6)
    without_files = rows(SMALL_ENCODER, "p0", "p5")

    with pytest.raises(InputError, match="Repeat that fetch_tiles command with --encoder"):
        run("extract_features", "--encoder", OTHER_ENCODER)
    assert run(*light, "--encoder", OTHER_ENCODER)["encoded"] == 6
    assert (Tile.objects.count(), Vector.objects.count()) == (6, 12)

    run("fetch_tiles", sheet)
    Vector.objects.all().delete()
    np.testing.assert_array_equal(rows(SMALL_ENCODER, "p0", "p5"), without_files)


def test_a_new_scale_without_files_does_not_stop_a_model_that_ignores_it(street, sheet):
    run("fetch_tiles", sheet)
    pinned = pinned_encoder(Jurisdiction.objects.get(), "aerial", SMALL_ENCODER)
    run("fetch_tiles", sheet, "--scale=roof", "--vectors-only", "--encoder", OTHER_ENCODER)
    assert np.isfinite(rows(pinned, "p0")).all()


def test_a_rare_chip_without_a_file_does_not_stop_the_parcel_that_has_it(
    street, sheet, monkeypatch
):
    monkeypatch.setattr("imagery.services.encoding.MAX_STRANDED", 0.2)
    run("fetch_tiles", sheet)
    town, chip = Jurisdiction.objects.get(), Tile.objects.get(parcel__account="p0")
    Picture.objects.filter(pk=chip.picture_id).update(is_kept=False)
    assert load_pictures(town, "aerial", SMALL_ENCODER, [chip.parcel_id]) is None
    Picture.objects.update(is_kept=False)
    with pytest.raises(InputError, match="6 chips were fetched with --vectors-only"):
        load_pictures(town, "aerial", SMALL_ENCODER, [chip.parcel_id])
