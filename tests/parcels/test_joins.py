"""Maps, rolls and sales that name each other's parcels in their own ways, on a generated town."""

import zipfile

import geopandas
import numpy as np
import pandas as pd
import pytest
import shapely

from parcels.core import limits
from parcels.core.joins import find_join
from parcels.core.keys import KeyIndex
from parcels.core.table import make_table
from parcels.models import Assessment, Import, Jurisdiction, Outline, Parcel, Sale
from parcels.services.frames import load_parcels
from parcelsight.errors import InputError
from tests.helpers import run
from valuation.pages.steps import steps_of
from valuation.services.overview import statuses

pytestmark = [pytest.mark.django_db, pytest.mark.filterwarnings("ignore")]
COUNT = 120
_rng = np.random.default_rng(0)
_lots = _rng.choice(9 * 200, COUNT, replace=False)
TOWN = pd.DataFrame(
    {
        "PID": np.arange(1, COUNT + 1) * 3,
        "Feuille": 1 + _lots // 200,
        "Rooms": _rng.integers(1, 9, COUNT),
        "Tranche": 1 + _lots % 200,
        "Use Code": _rng.choice([101, 102], COUNT),
        "Year Built": _rng.integers(1900, 2020, COUNT),
        "Living Area": _rng.integers(900, 3000, COUNT),
        "Total Value": _rng.integers(1500, 4000, COUNT) * 100,
    }
)
SALES = TOWN[:30].assign(price=TOWN["Total Value"] + 9000, date="2024-05-20")


def keys(spelling):
    return [spelling.format(*parts) for parts in zip(TOWN["Feuille"], TOWN["Tranche"], strict=True)]


def layer(count=COUNT, **columns):
    shapes = [shapely.box(-72 + n / 1e3, 43, -72 + (n + 1) / 1e3, 43.001) for n in range(COUNT)]
    return geopandas.GeoDataFrame(columns, geometry=shapes, crs=4326)[:count]


def saved(table, path):
    table.to_file(path)
    return path


def is_in_its_place():
    places = Parcel.objects.order_by("longitude").values_list("account", flat=True)
    return list(places) == TOWN["PID"].astype(str).tolist()


@pytest.mark.parametrize("order", [1, -1], ids=["roll first", "map first"])
@pytest.mark.parametrize("spelling", ["{}-{}", "{:04d} {:04d} 00000"])
def test_a_map_joins_by_columns_that_no_name_gives_away(write, tmp_path, spelling, order):
    outlines = layer(OBJECTID=range(1, COUNT + 1), ML=keys(spelling))
    files = [write(TOWN), saved(outlines, tmp_path / "map.gpkg")][::order]
    summary = [run("import_data", file) for file in files][-1]
    assert (summary["join"]["percent_of_accounts"], summary["missing"]) == (100, [])
    assert is_in_its_place()
    assert list(Assessment.objects.first().attributes) == ["rooms"]
    assert [run("import_data", file)["unchanged"] for file in files] == [COUNT, COUNT]
    assert is_in_its_place()


@pytest.mark.parametrize(
    ("wanted", "known"),
    [("{}-{}", "{}{:05d}"), ("{:03d}{:04d}", "{}/{}"), ("{:03d}.{:04d}.000", "{}-{}")],
)
def test_keys_match_however_they_are_padded(wanted, known):
    found = KeyIndex(pd.Series(keys(known))).match(pd.Series(keys(wanted)))
    assert found.tolist() == keys(known)


@pytest.mark.parametrize("seed", range(5))
def test_small_numbers_that_match_by_chance_are_no_join(seed):
    rng = np.random.default_rng(seed)
    table = make_table(pd.DataFrame(rng.integers(1, 30, (200, 4)), columns=list("abcd")))
    grid = pd.Series([f"{a}-{b}" for a in range(1, 30) for b in range(1, 25)])
    assert find_join(table, KeyIndex(grid)) is None
    assert find_join(table, KeyIndex(pd.Series(range(500)).astype("str"))) is None


def test_a_layer_of_bare_keys_adds_no_account(write, tmp_path):
    run("import_data", write(TOWN[:100]))
    stored = run("import_data", saved(layer(PID=TOWN["PID"]), tmp_path / "map.gpkg"))["stored"]
    assert (stored["parcels"], stored["joined_to_map"]) == (100, 100)


def test_sales_name_parcels_by_the_parts_of_their_id_or_by_another_key(write):
    run(
        "import_data", write(TOWN.assign(BBL=keys("3{:05d}{:04d}")).rename(columns={"PID": "Acct"}))
    )
    parts = {"Boro": 3, "Block": SALES["Feuille"], "Lot": SALES["Tranche"]}
    run("import_data", write(SALES[["price", "date"]].assign(**parts)[:20], "a.csv"))
    run("import_data", write(SALES[["price", "date"]].assign(Acct=SALES["PID"])[20:], "b.csv"))
    assert (Parcel.objects.count(), Sale.objects.count()) == (COUNT, 30)


def test_a_towns_zip_with_lookup_tables_and_other_layers(tmp_path):
    located = [f"F_{700000 + 7 * n}_2900000" for n in range(COUNT)]
    folder = tmp_path / "L3"
    folder.mkdir()
    layer(MAP_PAR_ID=keys("{}_{}"), LOC_ID=located, POLY_TYPE="FEE").to_file(folder / "TaxPar.shp")
    layer(9, TAXPAR_ID=located, LEGAL_TYPE="EASE").to_file(folder / "OthLeg.shp")
    layer(5, MISC_TYPE=["WATER"] * COUNT).to_file(folder / "Misc.shp")
    TOWN.assign(LOC_ID=located).to_csv(folder / "Assess.csv", index=False)
    (folder / "UC_LUT.csv").write_text("TOWN_ID,USE_CODE,USE_DESC\n1,101,House\n1,102,Condo\n")
    (folder / "readme.txt").write_text("Parcels of the town\n")
    with zipfile.ZipFile(tmp_path / "town.zip", "w") as archive:
        for file in folder.iterdir():
            archive.write(file, f"L3/{file.name}")
    summary = run("import_data", tmp_path / "town.zip")
    assert [each["table"] for each in summary["tables"]] == ["L3/TaxPar.shp", "L3/Assess.csv"]
    assert len(summary["tables_left_out"]) == 4
    assert is_in_its_place()
    assert run("import_data", folder)["import"] is None
    run("undo_import")
    assert (Parcel.objects.standing().count(), Outline.objects.count()) == (0, 0)


@pytest.fixture
def several(tmp_path):
    sheds = pd.concat([TOWN[["PID"]]] * 2).assign(**{"Year Built": 1999, "Kind": "Shed"})
    points = {"lon": -72 + np.arange(COUNT) / 1e3, "lat": 43.0005}
    return {
        "base": TOWN[["PID", "Use Code"]],
        "details": TOWN[["PID", "Rooms", "Year Built", "Living Area"]][:110],
        "values": TOWN[["PID", "Total Value"]].rename(columns={"PID": "Konto"}),
        "sales": SALES[["PID", "price", "date"]],
        "points": pd.concat([TOWN[["PID"]].assign(**points), pd.DataFrame({"PID": [7]})]),
        "sheds": sheds,
    }


@pytest.mark.parametrize("kind", ["folder", "workbook"])
def test_a_roll_in_several_tables_is_one_import(tmp_path, several, kind):
    source = tmp_path / ("roll.xlsx" if kind == "workbook" else "roll")
    if kind == "workbook":
        with pd.ExcelWriter(source, engine="xlsxwriter") as book:
            for name, table in several.items():
                table.to_excel(book, sheet_name=name, index=False)
    else:
        source.mkdir()
        for name, table in several.items():
            table.to_csv(source / f"{name}.csv", index=False)
    summary = run("import_data", source)
    parcels = load_parcels(Jurisdiction.objects.get()).set_index("id").loc[TOWN["PID"].astype(str)]
    assert (Import.objects.count(), summary["stored"]["parcels"], summary["rejected"]) == (
        1,
        COUNT,
        1,
    )
    assert parcels["year_built"][:110].tolist() == TOWN["Year Built"][:110].tolist()
    assert parcels["living_area"][110:].isna().all()
    assert parcels[["property_class", "total_value", "longitude"]].notna().all(axis=None)
    assert summary["stored"]["valid_sales"] == 30
    assert run("import_data", source)["import"] is None


def test_a_damaged_table_or_too_many_stop_the_import(tmp_path, monkeypatch):
    (folder := tmp_path / "roll").mkdir()
    TOWN.to_csv(folder / "roll.csv")
    (folder / "sales.csv").write_text('PID,price,date\n3,9000,"2024')
    with pytest.raises(InputError, match="sales.csv is cut off"):
        run("import_data", folder)
    assert run("import_data", folder, "--layer", "roll")["added"] == COUNT
    monkeypatch.setattr(limits.TABLES, "most", 1)
    with pytest.raises(InputError, match="limit of 1 tables"):
        run("import_data", folder)


def is_import_ticked():
    return steps_of(statuses(Jurisdiction.objects.all())[0])[0].is_done


def test_what_is_missing_leads_the_summary_until_it_is_mended_or_waived(write, tmp_path):
    roll = write(TOWN.rename(columns={"Living Area": "Area", "Use Code": "Bldg Type"}))
    summary = run("import_data", roll)
    location, area, kind = summary["missing"]
    assert next(iter(summary)) == "missing"
    assert "No parcel has a location" in location
    assert "--column living_area=Area" in area
    assert "--column 'class=Bldg Type'" in kind
    assert not is_import_ticked()
    assert run("import_data", roll, "--column=living_area=Area", "--column=class=")["missing"] == [
        location
    ]
    wrong = run("import_data", saved(layer(GIS_ID=keys("x{}y{}z")), tmp_path / "map.gpkg"))
    assert wrong["missing"][0].startswith("Only 0% of the accounts")
    assert wrong["join"]["unmatched_outlines"].startswith("x1y")
    run("undo_import")
    run("import_data", roll, "--column=x=")
    assert is_import_ticked()


def test_a_column_that_looks_like_validity_stands_until_it_is_settled(write):
    sales = write(SALES.assign(**{"Sale Code": list("AB") * 15}), "sales.csv")
    assert "“Sale Code” looks like" in run("import_data", sales)["missing"][-1]
    assert "Sale Code" in run("import_data", write(TOWN, "roll.csv"))["missing"][-1]
    settled = run("import_data", sales, "--column=valid=Sale Code", "--valid-codes=A")
    assert ("Sale Code" in str(settled["missing"]), settled["stored"]["valid_sales"]) == (False, 15)


def test_areas_that_release_0_3_stored_keep_their_unit(write):
    run("import_data", write(TOWN.assign(**{"Lot Size": 5000})))
    Assessment.objects.update(lot_area=0.5)
    stored = Import.objects.get()
    stored.mapping = {key: stored.mapping[key] for key in ("columns", "header")}
    stored.save()
    assert run("import_data", write(TOWN.assign(**{"Lot Size": 0.5})))["unchanged"] == COUNT
    run("import_data", write("PID,living_m2,lot_sqft\n1,100,43560\n"))
    added = Assessment.objects.get(parcel__account="1")
    assert (round(added.living_area), round(added.lot_area, 6)) == (1076, 1)


def test_a_readme_is_no_rival_to_a_map_or_a_table_without_ids(tmp_path):
    for name in ("map", "sales"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "readme.txt").write_text("About, in short\n" + "Parcels, roads\n" * 30)
    layer(GIS_ID=keys("{}-{}")).to_file(tmp_path / "map/parcels.shp")
    SALES.drop(columns="PID").to_csv(tmp_path / "sales/sales.csv", index=False)
    assert [run("import_data", tmp_path / name)["added"] for name in ("map", "sales")] == [
        COUNT,
        30,
    ]
