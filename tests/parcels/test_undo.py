"""Undoing imports, and what runs, analysts and other jurisdictions keep meanwhile."""

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from imagery.models import Photo, Tile
from parcels.models import AuditEntry, FormerRow, Import, Jurisdiction, Parcel, Role, Sale
from parcels.models.sale import HELD
from parcels.services.sales import decide_sales
from parcels.services.settings import change_settings
from parcelsight.errors import InputError
from tests.helpers import client_with, exported, run
from tests.parcels.rolls import SALE, next_year, stored_rows, tally, town_roll

pytestmark = pytest.mark.django_db
ID = "Parcel ID"


def pictures(folder, ids, seed=0):
    folder.mkdir(exist_ok=True)
    rng = np.random.default_rng(seed)
    for id in ids:
        Image.fromarray(rng.integers(0, 255, (96, 96, 3), "uint8")).save(folder / f"{id}.jpg")
    return folder


def any_import(rng, roll, write, folder):
    """A command, and the roll as the office then has it."""
    some, roll = rng.choice(roll.index, 6, replace=False), roll.copy()
    part, x = roll.loc[some], roll.loc[some, "Longitude"] + rng.random() / 1e4
    shapes = [f"POLYGON(({w} 42.01,{w + 1e-4} 42.01,{w} 42.0101,{w} 42.01))" for w in x]
    deeds = part[[ID]].assign(Price=250_000, Date="2023-12-12", Deed=rng.integers(1, 4, 6))
    options = ["--confirm"]
    match rng.integers(11):
        case 0:
            table = roll = next_year(roll).drop(some[:3])
        case 1:
            roll.loc[some, ID] = "R" + part[ID]
            table = roll
        case 2:
            roll.loc[some[:3], SALE] = None
            roll.loc[some[3:], "Sale Price"] *= 1.1
            table = roll
        case 3:
            table = town_roll(70, seed=rng.integers(1, 99))
        case 4:
            table = deeds
        case 5:
            table = pd.DataFrame({"map_id": part[ID], "wkt": shapes})
            options += ["--column=map_id=map_id"]
        case 6:
            table = roll
            options += [f"--column={rng.choice(['id=Address', 'price=Total Value', 'condition='])}"]
        case 7:
            table = part.rename(columns={"Rooms": "Rm Cnt"}).assign(Condition="Fair")
            options += ["--condition-scale=A=Good;B=Average,Fair;C=Poor"]
        case 8:
            table = pd.DataFrame({ID: "C" + part[ID], "parent_id": part[ID], "Rooms": 2})
        case kind:
            ids = Parcel.objects.active().order_by("account").values_list("account", flat=True)
            album = pictures(folder / str(rng.random()), ids[:2], rng.integers(3))
            return ["import_photos" if kind == 9 else "import_tiles", album], roll
    return ["import_data", write(table), *options], roll


def revalued(folder):
    run("train_price", "--model=hedonic")
    run("estimate", "--date=2024-01-01")
    return exported(folder)


@pytest.mark.parametrize("seed", range(4))
def test_any_imports_undone_in_reverse_leave_everything_as_it_was(write, tmp_path, seed):
    rng, roll = np.random.default_rng(seed), town_roll()
    run("import_data", write(roll))
    ids = list(Sale.objects.values_list("pk", flat=True)[::2])
    decide_sales(
        jurisdiction=Jurisdiction.objects.get(), user=None, ids=ids, decision=True, reason="Seen"
    )
    figures, states = None if seed else revalued(tmp_path), []
    while len(states) < 6:
        before, (command, roll) = stored_rows(), any_import(rng, roll, write, tmp_path)
        if run(*command)["import"]:
            states.append(before)
    for before in reversed(states):
        run("undo_import")
        assert stored_rows() == before
    assert not FormerRow.objects.filter(changed_by__number__gt=1).exists()
    if figures is not None:
        pd.testing.assert_frame_equal(revalued(tmp_path), figures)


def test_history_holds_only_what_changed(write):
    roll = town_roll()
    run("import_data", write(roll))
    assert list(FormerRow.objects.values_list("table_name", flat=True)) == ["parcels_jurisdiction"]
    roll.loc[3, "Living Area"], before = 5000, roll["Living Area"][3]
    run("import_data", write(roll))
    assert Import.objects.first().former_rows.get().before == {"living_area": str(before)}


def test_imports_are_listed_and_undone_once_each_in_turn(write):
    for rooms in (4, 5):
        run("import_data", write(f"id,rooms\n1,{rooms}\n"), "--jurisdiction=elm")
    run("import_data", write("id,rooms\n1,6\n"), "--jurisdiction=oak")
    with pytest.raises(InputError, match="later imports first, starting with 2"):
        run("undo_import", 1, "--jurisdiction=elm")
    run("undo_import", 2, "--jurisdiction=elm")
    assert "undone already" in run("undo_import", 2, "--jurisdiction=elm")["note"]
    listed = run("list_imports", "--jurisdiction=elm")["imports"]
    assert [(each["number"], each["status"]) for each in listed] == [(2, "undone"), (1, "stands")]
    assert AuditEntry.objects.first().text == "Undid import 2, roll.csv."
    assert run("undo_import", "--jurisdiction=elm")["removed"] == {"assessments": 1, "parcels": 1}
    assert Parcel.objects.get().jurisdiction.slug == "oak"
    with pytest.raises(InputError, match="no import to undo"):
        run("undo_import", "--jurisdiction=elm")


def test_an_import_without_history_is_listed_and_not_undone(write):
    run("import_data", write("id,rooms\n1,4\n"))
    Import.objects.update(added_keys=None)
    assert run("list_imports")["imports"][0]["status"] == "not undoable"
    with pytest.raises(InputError, match="kept no history"):
        run("undo_import")


def test_what_people_decided_since_is_kept(write, tmp_path):
    roll = town_roll().assign(Condition=["1", "2", "3"] * 20)
    run("import_data", write(roll))
    album = pictures(tmp_path / "photos", ["01-000", "01-001"])
    run("import_photos", album)
    roll.loc[0, "Sale Price"] += 5000
    run("import_data", write(roll), "--condition-scale=A=1;B=2;C=3")
    manifest = write("file,id,grade\n01-000.jpg,01-000,A\n01-001.jpg,01-001,A\n", "grades.csv")
    run("import_photos", album, "--manifest", manifest)
    town, ids = (
        Jurisdiction.objects.get(),
        list(Sale.objects.order_by("pk").values_list("pk", flat=True)[:2]),
    )
    decide_sales(jurisdiction=town, user=None, ids=ids, decision=False, reason="Family")
    change_settings(jurisdiction=town, actor=None, values={"condition_scale": "A=3;B=2;C=1"})
    Photo.objects.filter(parcel__account="01-001").update(grade="C")
    run("undo_import")
    run("undo_import")
    town.refresh_from_db()
    assert (town.condition_scale, town.condition_scale_origin) == ("A=3;B=2;C=1", "stated")
    assert list(Photo.objects.order_by("parcel__account").values_list("grade", flat=True)) == [
        "",
        "C",
    ]
    # The first was decided at a price that it no longer has.
    assert [Sale.objects.get(HELD).pk, Sale.objects.get(decision=False).pk] == ids


def test_a_frozen_run_reads_whole_after_its_parcels_and_pictures_are_undone(write, tmp_path):
    own, both = town_roll(), town_roll(80)
    run("import_data", write(own))
    run("import_data", write(both), "--confirm")
    run("import_photos", pictures(tmp_path / "photos", ["01-001", "01-070"]))
    figures, town = revalued(tmp_path), Jurisdiction.objects.get()
    run("freeze_run", number := town.runs.get().pk)
    run("import_tiles", pictures(tmp_path / "chips", ["01-001"], seed=1))
    client, api = client_with(Role.ANALYST, "default"), "/api/v1/jurisdictions/default/"
    chip = Tile.objects.get().picture_id
    pages = [f"{api}parcels/{id}/?run={number}" for id in ("01-001", "01-070")]
    pages += [f"{api}parcels/{id}/comparables/?run={number}" for id in ("01-001", "01-070")]
    answers = [client.get(page).json() for page in pages]
    for _ in range(3):
        run("undo_import")

    assert [client.get(page).json() for page in pages] == answers
    assert client.get(answers[1]["pictures"][0]["url"]).status_code == 200
    assert client.get(f"{api}pictures/{chip}.jpg").status_code == 404
    for page in (
        f"runs/{number}/appeal/01-070/",
        "parcels/01-070/",
        "parcels/01-001/",
        "review/",
        "",
    ):
        assert client.get(f"/j/default/{page}").status_code == 200
    assert "01-070" not in client.get("/j/default/parcels/?q=01-07").text
    pd.testing.assert_frame_equal(exported(tmp_path), figures)

    run("estimate", "--date=2024-01-01")
    again = exported(tmp_path)
    assert list(again.index) == list(own[ID])
    assert (again["price"] != figures["price"][again.index]).mean() > 0.9
    assert client.get(f"{api}parcels/01-001/comparables/").status_code == 200
    assert run("import_data", write(both), "--confirm")["changes"]["parcels_added"] == 20
    assert tally()[0] == 80
