"""Roles by the evidence of names, contents and relations, on generated tables."""

import numpy as np
import pandas as pd
import pytest

from benchmarks.roles.generated import generate
from benchmarks.roles.layouts import LAYOUTS
from parcels.core.mapping import Mapping
from parcels.core.personal import is_personal, personal_columns
from parcels.core.recognition.columns import recognise_columns
from parcels.core.recognition.names import LIKELY, name_score
from parcels.core.records import read_records
from parcels.core.table import make_table
from parcels.core.validity import codes_that_follow_values
from parcelsight.errors import InputError

SALES = "PIN=id, Total Value=total_value, Sale Price=price, Sale Date=date"
# These miss a role.
INCOMPLETE = {"Boulder", "Detroit", "Texas", "Minnesota", "San Francisco", "Maricopa"}
INCOMPLETE |= {"New South Wales", "Netherlands"}


def read(layout, remembered=(), **changed):
    cells = generate(layout).table.cells.assign(**changed)
    return read_records(make_table(cells), Mapping(), remembered)


@pytest.mark.parametrize("office", sorted(LAYOUTS.keys() - {"Cambridge"}))
def test_no_role_is_wrong_in_an_offices_layout(office):
    labelled = generate(LAYOUTS[office], seed=1)
    private = personal_columns(list(labelled.table.cells))
    wrong, missed = labelled.faults(recognise_columns(labelled.table, {}, {}, private).columns)
    assert not wrong
    assert office in INCOMPLETE or not missed


@pytest.mark.parametrize(
    ("name", "role", "fits"),
    [
        ("Longtitude", "x", True),
        ("Nieghborhood", "neighborhood", True),
        ("TOTLVGAREA", "living_area", True),
        ("xrSalesValidityID", "valid", True),
        ("GarageYrBlt", "year_built", False),
        ("PrevTotalValue", "total_value", False),
        ("Price per sq ft", "price", False),
        ("sqft_living15", "living_area", False),
        ("Assessment", "roll_year", False),
    ],
)
def test_words_in_a_name(name, role, fits):
    assert (name_score(name, role) >= LIKELY) == fits


@pytest.mark.parametrize(
    ("column", "role"),
    [
        ("Tax Year=total_value", "roll_year"),
        ("Year Built=land_value", "year_built"),
        ("Land Value=small", "land_value"),
        ("Building No=number", "building"),
        ("Deed=word", "deed"),
        ("Living Area=flag", "living_area"),
    ],
)
def test_content_overrules_a_name(column, role):
    assert role not in read(f"PIN=id, {column}").mapping.columns


@pytest.mark.parametrize("layout", ["p=y, q=x", "q=x, p=y", "Where=pair"])
def test_coordinates_are_found_by_their_content(layout):
    rows = read(f"PIN=id, Ratio=fraction, Share of A=fraction, Kind=word, {layout}").rows
    assert rows[["longitude", "latitude"]].median().round().tolist() == [-75, 40]


def test_coordinates_that_fit_either_way_stop_the_import():
    rng = np.random.default_rng(0)
    places = {
        name: (start + rng.random(400) / 9).round(5) for name, start in (("p", 48), ("q", 16))
    }
    with pytest.raises(InputError, match="either could be the longitude"):
        read("PIN=id", **places)


def test_whole_degrees_are_no_location():
    records = read("PIN=id", longitude=-76, latitude=39)
    assert list(records.rows) == ["id"]
    assert "whole degrees" in records.remarks.all_warnings()["problem"][0]


def test_the_parts_of_an_id_make_one():
    rows = read("Boro=borough, Block=map, Lot=lot, Rooms=small, Unit=small").rows
    assert (rows["id"].iloc[0], rows["id"].is_unique) == ("3-1-1", True)
    assert list(rows) == ["id", "attribute:rooms", "attribute:unit"]


def test_a_row_counter_is_no_attribute():
    assert list(read("Lfd=counter, PIN=id, OBJECTID=id").rows) == ["id"]
    assert list(read("PIN=id", **{"Unnamed: 0": [*range(4, 204)] * 2}).rows) == ["id"]


@pytest.mark.parametrize(
    ("column", "codes"),
    [
        ("Validity=valid_code", ["01"]),
        ("Sale Code=valid_code", ["01"]),
        ("NAL=valid_blank", ["blank"]),
    ],
)
def test_the_valid_code_is_the_one_whose_prices_follow_values(column, codes):
    records = read(f"{SALES}, {column}")
    standing = records.sales["office_valid"].fillna(True)
    assert records.mapping.valid_codes == codes
    assert (records.sales["price"] / records.rows["total_value"])[standing].between(0.7, 1.7).all()


def test_codes_that_do_not_separate_sales_are_asked_about_or_suggested():
    with pytest.raises(InputError, match="--valid-codes"):
        read(f"{SALES}, Validity=~valid_code")
    assert read(f"{SALES}, Sale Code=~valid_code").mapping.suggested["valid"] == "Sale Code"


@pytest.mark.parametrize("seed", range(10))
def test_random_codes_are_never_taken_for_validity(seed):
    rng = np.random.default_rng(seed)
    values = pd.Series(rng.lognormal(12, 0.4, 300))
    prices = values * rng.lognormal(0, 0.1 + seed / 20, 300)
    assert codes_that_follow_values(pd.Series(rng.integers(0, 6, 300)), prices, values) is None


def test_land_in_mixed_units_becomes_one():
    rows = read("PIN=id", land_area=[0.5, 21780] * 200, land_unit=["AC", "SF"] * 200).rows
    assert set(rows["lot_area"]) == {21780}
    assert set(read("PIN=id", lot_size=["0.5 acres", "21,780 sqft"] * 200).rows["lot_area"]) == {
        21780
    }


def test_a_later_file_is_converted_to_the_stored_unit():
    first = read("PIN=id, Living Area=living_area, Lot Size=acres").mapping
    assert first.units == {"living_area": ["sqft", "sqft"], "lot_area": ["acre", "sqft"]}
    later = read("PIN=id", [first], living_m2=100, lot_ha=1).rows
    assert later[["living_area", "lot_area"]].iloc[0].round().tolist() == [1076, 107639]


def test_a_layout_that_release_0_3_imported_is_read_as_it_was():
    layout = "PIN=id, Lot Size=acres, St No=number, St Name=street, Lattitude=y, Longtitude=x"
    header = list(generate(layout).table.cells)
    records = read(layout, [Mapping({"id": ["PIN"], "lot_area": ["Lot Size"]}, header=header)])
    assert list(records.mapping.columns) == ["id", "x", "y", "lot_area"]
    assert records.rows["lot_area"].max() < 3


def test_depreciation_gives_percent_good():
    assert set(read("PIN=id", Depreciation=[0.3, 0] * 200).rows["percent_good"]) == {70, 100}


def test_ids_written_as_reals():
    assert read("Rooms=small", BBL=[f"{n}.00000000" for n in range(400)]).rows["id"][8] == "7"


def test_a_region_is_no_person():
    assert not is_personal("Regionname")


def test_a_new_building_of_low_percent_good_is_unfinished():
    facts = {"tax_year": 2024, "year_built": [2024, 2023, 1950, 1950] * 100}
    rows = read("PIN=id", percent_good=[5, 99, 5, 60] * 100, **facts).rows
    found = rows[["percent_complete", "percent_good"]][:4].fillna(0).to_numpy().tolist()
    assert found == [[5, 0], [0, 99], [0, 5], [0, 60]]


def test_land_and_building_stand_in_for_a_total_that_validity_is_judged_by():
    layout = "PIN=id, Land Value=land_value, Bldg Value=building_value, Price=price, Date=date"
    assert read(f"{layout}, Sale Code=valid_code").mapping.valid_codes == ["01"]


@pytest.mark.parametrize("column", [{"Verified": [*"YN"] * 200}, {"Valid From": "2020-01-01"}])
def test_what_only_sounds_like_validity(column):
    assert "valid" not in read(SALES, **column).mapping.columns
