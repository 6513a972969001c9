"""Estimating again values only what has changed, and gives what valuing everything would."""

import pandas as pd
import pytest
from django.contrib.auth.models import User
from django.db import IntegrityError, transaction

from imagery.models import Photo, Picture, Tile
from operations.services.demo import load_town
from parcels.models import Assessment, Jurisdiction, Parcel, Sale
from parcelsight.database.frames import execute, read_frame
from tests.helpers import run
from valuation.models import Estimate, MapCell, Override, Run
from valuation.services.estimation.reuse import lasting_hashes

pytestmark = pytest.mark.django_db
PARCELS = 300
SET_ASIDE = {"decision": False, "decision_reason": "Between relatives"}


@pytest.fixture(scope="module", autouse=True)
def valued(module_db, tmp_path_factory):
    load_town("town", tmp_path_factory.mktemp("town"), PARCELS, pictures=False)
    run("revalue")


def stored(model, number):
    names = [field.name for field in model._meta.concrete_fields if field.name != "run"]
    return read_frame(model.objects.filter(run=number).order_by("pk"), *names)


def assert_same(first, second):
    for model in (Estimate, MapCell):
        pd.testing.assert_frame_equal(
            stored(model, first["run"]), stored(model, second["run"]), check_exact=True
        )
    one, other = (Run.objects.get(pk=each["run"]) for each in (first, second))
    assert one.map_facts == other.map_facts
    assert one.study.summary | {"run": 0} == other.study.summary | {"run": 0}
    assert first | {"run": 0, "unchanged": 0} == second | {"run": 0, "unchanged": 0}


def parcel(number):
    return Parcel.objects.get(account=f"{number:06d}")


def test_every_kind_of_change_is_found(write):
    picture = Picture.objects.create(digest="0" * 64, format="jpg", is_kept=False)
    Tile.objects.create(parcel=parcel(9), picture=picture, source="chip")
    run("import_data", write("id,living_area,quality\n000001,400,2\nnew,120,3\n"))
    run("import_data", write("id,storeys,bedrooms\n000002,2,7\n"))
    Parcel.objects.filter(account="000003").update(latitude=parcel(3).latitude + 0.002)
    Parcel.objects.filter(account="000004").update(retirement="dropped")
    Photo.objects.create(parcel=parcel(5), picture=picture, grade="C", source="photo")
    Override.objects.create(
        parcel=parcel(6), author=User.objects.create(), condition="C", reason="Seen"
    )
    Sale.objects.filter(pk=Sale.objects.earliest("date").pk).update(**SET_ASIDE)
    again = run("estimate")
    assert (again["parcels"], again["unchanged"]) == (PARCELS, PARCELS - 7)
    assert_same(again, anew := run("estimate", "--anew"))
    assert anew["unchanged"] == 0


def test_a_parcel_whose_chip_is_yet_to_be_read_is_valued_every_time():
    picture = Picture.objects.create(digest="0" * 64, format="jpg", is_kept=False)
    Tile.objects.create(parcel=parcel(9), picture=picture, source="chip")
    draft = Run.objects.get()
    draft.price_model.settings["encoders"] = {"aerial": "dinov2-small-168:int8 at 0 m"}
    sources = pd.Series([1, 2], [parcel(8).pk, parcel(9).pk])
    assert lasting_hashes(draft, sources).isna().tolist() == [False, True]


def test_notes_count_unchanged_parcels_too():
    Assessment.objects.filter(parcel__account__lte="000050").update(lot_area=None)
    first, second = run("estimate"), run("estimate")
    assert first["notes"][0].startswith("50 of 300 have no lot area")
    assert second["unchanged"] == PARCELS
    assert_same(first, second)


@pytest.mark.parametrize(
    "change",
    [
        lambda: run("train_price", "--model=hedonic"),
        lambda: run("train_discount", "--seed=1"),
        lambda: Jurisdiction.objects.update(condition_scale="A=Poor;B=Average;C=Good"),
        lambda: Sale.objects.filter(date__year=2025).update(**SET_ASIDE),
    ],
    ids=["price model", "discount model", "scale", "date"],
)
def test_what_bears_on_all_parcels_values_them_all(change):
    change()
    assert run("estimate")["unchanged"] == 0


def test_the_size_of_the_parts_changes_nothing(monkeypatch):
    whole = run("estimate", "--anew")
    monkeypatch.setattr("valuation.services.estimation.estimate.PARCELS_AT_A_TIME", 61)
    assert_same(whole, run("estimate", "--anew"))


def test_the_database_keeps_estimates_tied_to_their_parcels():
    draft = Run.objects.values("jurisdiction_id", "valuation_date", "detail_zoom", "map_facts")[0]
    draft, row = Run.objects.create(**draft, parcel_count=1), Estimate.objects.values()[0]
    for keys in ({"run_id": draft.pk, "parcel_id": 0}, {"run_id": 0}):
        with pytest.raises(IntegrityError, match="no such"), transaction.atomic():
            Estimate.objects.create(**row | keys)
    with pytest.raises(IntegrityError, match="never deleted"), transaction.atomic():
        execute("DELETE FROM parcels_parcel WHERE id = %s", [row["parcel_id"]])
