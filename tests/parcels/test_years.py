"""What the next file does to a stored roll: ids, sales, stops and corrected columns."""

import numpy as np
import pandas as pd
import pytest

from parcels.models import Assessment, Jurisdiction, Parcel, Sale
from parcels.models.sale import HELD
from parcels.services.frames import load_parcels, load_valid_sales
from parcels.services.sales import decide_sales
from parcelsight.errors import InputError
from tests.helpers import read_csv, run
from tests.parcels.rolls import SALE, as_models_read, next_year, stored_rows, tally, town_roll

pytestmark = pytest.mark.django_db
ID = "Parcel ID"


@pytest.fixture
def load(write):
    return lambda table, *options: run("import_data", write(table), *options)


@pytest.fixture
def roll(load):
    load(town_roll())
    return town_roll()


def town():
    return Jurisdiction.objects.get()


def test_an_ordinary_year_is_stored_and_its_changes_are_shown(load, roll):
    later = next_year(pd.concat([roll[2:], town_roll(63)[60:]], ignore_index=True))
    later["Total Value"] *= 3
    later.loc[0, ["Living Area", *SALE]] = [4000, 500_000, "2024-06-01"]
    changes = load(later)["changes"]
    assert (changes["parcels_added"], changes["parcels_retired"], changes["sales_added"]) == (
        3,
        2,
        3,
    )
    assert changes["total_value_before"] == roll["Total Value"].sum()
    assert changes["total_value_after"] == later["Total Value"].sum()
    values, area = changes["by_column"]
    assert (values["column"], values["parcels"]) == ("total value", 58)
    assert area["largest_change"] == f"01-002: {roll['Living Area'][2]:,} to 4,000"


@pytest.mark.parametrize(
    "evidence", [["Address"], ["Longitude", "Latitude"], []], ids=["address", "point", "form"]
)
def test_renumbered_parcels_are_linked_and_their_sales_count_once(load, evidence):
    first = town_roll().drop(columns=list({"Address", "Longitude", "Latitude"} - {*evidence}))
    load(first)
    later = next_year(first)
    later.loc[:19, ID] = [f"N{n}" for n in range(20)] if evidence else "R" + later[ID][:20]
    assert load(later)["changes"]["parcels_renumbered"] == 20
    assert str(Parcel.objects.get(account="01-004").successors.get()) == later[ID][4]
    assert (tally(), len(load_valid_sales(town())), Sale.objects.count()) == ((60, 30), 30, 30)
    # Files that still have the old ids speak of the same parcels.
    load(first)
    load(first.dropna()[[ID, *SALE]])
    assert (tally(), Sale.objects.count()) == ((60, 30), 30)
    assert Parcel.objects.active().filter(account=later[ID][4]).exists()


def test_a_split_that_keeps_the_address_is_no_renumbering(load, roll):
    later = next_year(roll)
    later.loc[0, [ID, "Lot Sqft", *SALE]] = ["C1", roll["Lot Sqft"][0] // 2, None, None]
    assert load(later)["changes"]["parcels_renumbered"] == 0
    assert not Parcel.objects.get(account="C1").sales.exists()


@pytest.mark.parametrize("joint", [".", "-00"])
def test_reformatted_ids_name_the_same_parcels(load, roll, joint):
    assert not load(next_year(roll).assign(**{ID: roll[ID].str.replace("-", joint)}))["rejected"]
    assert (tally(), Parcel.objects.count()) == ((60, 30), 60)


@pytest.mark.parametrize("year", [2024, None])
def test_a_whole_roll_retires_what_it_drops_and_other_files_do_not(load, write, year):
    roll = town_roll(year=year)
    load(roll)
    details = roll[5:][[ID]].assign(Pool="no")
    for partial in (details, details, roll[:20], roll.dropna()[[ID, *SALE]]):
        load(partial)
    lines = roll.to_csv(index=False).replace("01-007,", "01-007,one too many,")
    assert (run("import_data", write(lines))["rejected"], tally()[0]) == (1, 60)
    assert (load(roll[5:])["changes"]["parcels_retired"], tally()[0]) == (5, 55)
    load(roll)
    assert tally() == (60, 30)


def test_a_roll_in_two_parts_keeps_both(load):
    roll = town_roll(year=None)
    for part in (roll[:54], roll[54:], roll[:54].assign(Rooms=1)):
        load(part)
    assert tally() == (60, 30)


@pytest.mark.parametrize("is_next_year", [False, True])
def test_corrected_moved_and_blanked_sales_replace_their_earlier_forms(load, roll, is_next_year):
    later = next_year(roll) if is_next_year else roll.copy()
    days = pd.to_datetime(later["Sale Date"])
    later.loc[0:8, "Sale Price"] += 20_000
    later.loc[10:18, "Sale Date"] = (days - pd.DateOffset(years=1)).dt.strftime("%Y-%m-%d")
    later.loc[20, SALE] = [later["Sale Price"][20] + 900, f"{days[20] + pd.Timedelta(days=3):%F}"]
    later.loc[23, SALE] = later.loc[22, SALE]
    later.loc[[22, *range(30, 50)], SALE] = None
    changes = load(later)["changes"]
    assert (changes["sales_corrected"], changes["sales_withdrawn"]) == (11, 11)
    sold = load_valid_sales(town())
    assert (
        dict(zip(sold["id"], sold["price"], strict=True))
        == later.set_index(ID)["Sale Price"].dropna().to_dict()
    )
    assert load(later)["import"] is None


def test_a_roll_never_blanks_what_it_could_not_know(load, roll):
    load(pd.DataFrame({ID: ["01-001"], "Sale Price": 300_000, "Sale Date": "2022-02-02"}))
    load(roll[3:4].assign(**{"Sale Price": 310_000, "Sale Date": "2024-05-05"}))
    load(roll.assign(Rooms=5))
    assert tally() == (60, 32)


def test_a_roll_that_shows_only_recent_sales_keeps_the_older(load, roll):
    later = next_year(roll)
    later.loc[later["Sale Date"] < "2021", SALE] = None
    later.loc[1, SALE] = [300_000, "2024-06-01"]
    load(later)
    assert tally() == (60, 31)


def test_a_list_that_moves_a_sale_counts_it_once(load):
    sales = town_roll().dropna()[[ID, *SALE]]
    load(sales)
    load(sales.replace({"01-004": "01-005"}))
    assert set(load_valid_sales(town())["id"]) == {*sales[ID], "01-005"} - {"01-004"}


@pytest.mark.parametrize(
    "change", [{"Sale Price": 2e7}, {"Sale Date": "2019-01-01"}, dict.fromkeys(SALE)]
)
def test_a_decision_belongs_to_the_sale_as_it_was_seen(load, roll, change):
    ids = list(
        Sale.objects.filter(parcels__account__in=["01-000", "01-002"]).values_list("pk", flat=True)
    )
    decide_sales(jurisdiction=town(), user=None, ids=ids, decision=True, reason="Asked the buyer")
    before = stored_rows()
    roll.loc[0, list(change)] = list(change.values())
    load(roll)
    held = Sale.objects.get(HELD)
    assert (str(held.parcels.get()), held.valid) == ("01-000", False)
    assert "Asked the buyer" in held.verdict
    assert Sale.objects.get(decision=True).parcels.get().account == "01-002"
    run("undo_import")
    assert stored_rows() == before


def scaled(column, factor):
    return lambda roll: roll.assign(**{column: roll[column] * factor})


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda roll: town_roll(seed=1), "another town"),
        (lambda roll: town_roll(west=-93.3).assign(**{ID: "X" + roll[ID]}), "outside the area"),
        (scaled("Living Area", 0.0929), "living area looks like another unit"),
        (scaled("Total Value", 0.001), "total value looks like another unit"),
        (scaled("Sale Price", 100), "price looks like another unit"),
        (lambda roll: roll.assign(**{"Roll Year": 2084}), "2084 lies far in the future"),
        (lambda roll: roll.rename(columns={"Rooms": "Rm Cnt"}), "“Rm Cnt” is the earlier “Rooms”"),
        (lambda roll: roll.assign(**dict.fromkeys(SALE, np.nan)), "blanks 30 sales"),
    ],
)
def test_a_file_unlike_the_stored_data_is_stopped_until_confirmed(load, roll, spoil, reason):
    before, wrong = stored_rows(), spoil(next_year(roll))
    with pytest.raises(InputError, match=f"{reason}.*--confirm"):
        load(wrong)
    assert reason in " ".join(load(wrong, "--dry-run")["stopped"])
    assert stored_rows() == before
    assert load(wrong, "--confirm")["confirmed"]
    run("undo_import")
    assert stored_rows() == before


def test_confirmed_new_names_take_the_place_of_the_old(load, roll):
    later = next_year(roll).rename(columns={"Living Area": "Measured", "Rooms": "Rm Cnt"})
    later.loc[0, "Measured"] = 5000
    load(later, "--confirm")
    for frame in (load_valid_sales(town()), parcels := load_parcels(town())):
        assert list(frame.filter(like="attribute:")) == ["attribute:rmcnt"]
    assert parcels["living_area"][0] == 5000


def test_square_metres_under_a_header_that_says_so_are_converted(load, roll):
    later = scaled("Living Area", 0.092903)(next_year(roll))
    load(later.rename(columns={"Living Area": "Living Area m2"}))
    assert np.allclose(load_parcels(town())["living_area"], roll["Living Area"], atol=1)


def test_a_roll_without_a_year_is_given_one(load):
    for year in (2024, 2025):
        load(town_roll(year=None), f"--roll-year={year}")
    assert Assessment.objects.filter(roll_year=2025).count() == 60
    with pytest.raises(InputError, match="names the roll year 2024, not 2026"):
        load(town_roll(), "--roll-year=2026")


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        ("price=Stamp", "price=Sale Price"),
        ("price=Total Value", "price=Sale Price"),
        ("date=Seen", "date=Sale Date"),
        ("id=Serial", "id=Parcel ID"),
        ("valid=Flag", "valid="),
        ("condition=Condition", "condition="),
        ("living_area=", "living_area=Living Area"),
        ("roll_year=Cycle", "roll_year=Roll Year"),
    ],
)
def test_a_corrected_column_leaves_what_the_right_one_would_have(load, wrong, right):
    roll = town_roll().assign(Serial=[f"K{n}" for n in range(60)], Flag=["Y", "Y", "N"] * 20)
    roll = roll.assign(Stamp=roll["Sale Price"] / 50, Seen="2023-03-03", Cycle=2026)
    pools = roll[[ID]].assign(Pool="no")
    load(roll, f"--column={wrong}", "--jurisdiction=elm")
    load(pools, "--jurisdiction=elm", *["--confirm"] * wrong.startswith("id"))
    before = stored_rows()
    assert "It corrects the" in load(roll, f"--column={right}", "--jurisdiction=elm")["notes"][-1]
    corrected = as_models_read("elm")
    run("undo_import")
    assert stored_rows() == before
    load(roll, f"--column={right}", "--jurisdiction=oak")
    load(pools, "--jurisdiction=oak")
    assert corrected == as_models_read("oak")


def test_a_list_of_sales_in_between_costs_a_roll_none_of_its_earlier_sales(load):
    roll = "id,rooms,price,date,p2,d2\n1,4,200000,2020-01-01,90000,2010-01-01\n2,5,,,,\n"
    load(roll, *(f"--column={n}" for n in ("price=price", "date=date", "price=p2", "date=d2")))
    load("id,price,date\n2,210000,2021-01-01\n")
    assert (load(roll)["import"], tally()) == (None, (2, 3))


def test_the_remarks_tell_earlier_sales_and_outlines_as_they_are(load):
    square = "POLYGON(({0} 42,{1} 42,{1} 42.001,{0} 42.001,{0} 42))".format
    roll = "id,map_id,price,date,price2,date2\n1,a,200000,2020-01-01,1,2010-01-01\n2,b,,,,\n"
    options = [f"--column={role}={role}{n}" for n in ("", 2) for role in ("price", "date")]
    remarks = read_csv(load(roll, *options)["rejected_file"])
    assert remarks["outcome"].tolist() == ["earlier sale set aside"]
    shapes = pd.DataFrame({"map_id": "a", "wkt": [square(-93, -92.999), square(-92.99, -92.989)]})
    summary = load(shapes, "--column=map_id=map_id")
    assert (summary["stored"]["outlines"], summary["stored"]["without_outline"]) == (1, 1)
    remarks = read_csv(summary["rejected_file"])[["outcome", "value"]]
    assert remarks.to_numpy().tolist() == [["warning", "a"], ["no outline", "2"]]
