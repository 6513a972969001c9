import pandas as pd
import pytest

from parcels.models import Jurisdiction, Sale
from parcels.services.frames import load_parcels, load_valid_sales
from parcelsight.errors import InputError
from tests.helpers import run
from valuation.core.buildings import is_bare

pytestmark = pytest.mark.django_db
HEADER = "id,price,date,deed,lon,lat,living_area\n"
STREET = "".join(
    f"{n},{540000 + 1000 * n},2020-03-{n:02d},,-93.{n:04d},42,1500\n" for n in range(1, 21)
)


def judged(write, rows, *options):
    """The rule that set aside each sale beyond the ordinary street's."""
    run("import_data", write(HEADER + STREET + rows), *options)
    assert not Sale.objects.filter(parcels__account__regex=r"^\d", valid=False).exists()
    return list(
        Sale.objects.exclude(parcels__account__regex=r"^\d")
        .order_by("id")
        .values_list("rule", flat=True)
    )


def test_one_deed_on_two_parcels_under_two_dates(write):
    rows = "".join(
        f"{id},2500000,{day},D77,-93,42,1500\n"
        for id in "AB"
        for day in ("2020-05-20", "2020-05-27")
    )
    assert judged(write, rows) == ["multi_parcel"]
    sale = Sale.objects.get(price=2500000)
    assert {str(parcel) for parcel in sale.parcels.all()} == {"A", "B"}
    assert "different dates" in sale.reason
    assert len(load_valid_sales(Jurisdiction.objects.get())) == 20


@pytest.mark.parametrize(("first", "second"), [("D123", "123"), ("", "")])
def test_neighbours_with_one_unusual_price(write, first, second):
    rows = f"A,1130000,2020-05-20,{first},-93,42,1500\n"
    rows += f"B,1130000,2020-05-20,{second},-93.0001,42,1500\n"
    assert judged(write, rows) == ["likely_multi_parcel"] * 2


def test_neighbours_with_one_ordinary_price_both_stand(write):
    assert judged(
        write, "A,550000,2020-05-20,,-93,42,1500\nB,550000,2020-05-20,,-93.0001,42,1500\n"
    ) == ["", ""]


def test_fillers_and_reused_numbers_make_no_deed(write):
    rows = "A,550000,2020-05-20,0/0,-93,42,1500\nB,551000,2020-05-20,0/0,-93,42,1500\n"
    rows += "C,552000,2019-01-20,55,-93,42,1500\nD,553000,2020-01-20,55,-93,42,1500\n"
    assert judged(write, rows) == [""] * 4


def test_a_slipped_price_is_held_and_never_corrected(write):
    assert judged(
        write, 'A,55000000,2020-05-20,,-93,42,1500\nB,"$550,000.00",2020-05-21,,-93,42,1500\n'
    ) == ["outlier", ""]
    assert [Sale.objects.get(parcels__account=id).price for id in "AB"] == [55000000, 550000]


def test_nominal_prices_and_impossible_dates(write):
    rows = "".join(f"P{price},{price},2020-05-20,,,,\n" for price in (0, 1, 100))
    rows += "".join(
        f"D{day},550000,{day},,,,\n" for day in ("1700-01-15", "1900-01-01", "2071-05-20", "soon")
    )
    assert judged(write, rows) == ["nominal"] * 3 + ["date"] * 4
    assert Jurisdiction.objects.get().parcels.count() == 27


def test_a_transfer_recorded_twice_counts_once(write):
    assert judged(
        write, "A,550000,2020-05-20,,-93,42,1500\nA,550000,2020-05-29,,-93,42,1500\n"
    ) == ["", "duplicate"]


def test_the_offices_own_codes(write):
    def table(*codes):
        return write(pd.DataFrame({"id": range(3), "price": 9000, "qualified": codes}))

    assert run("import_data", table("Q", "Foreclosure", None))["stored"]["valid_sales"] == 2
    with pytest.raises(InputError, match="--valid-codes"):
        run("import_data", table("00", "13", "01"))
    assert (
        run("import_data", table("00", "13", "01"), "--valid-codes=0")["stored"]["valid_sales"] == 1
    )


def test_an_analysts_decision_survives_the_next_import(write):
    judged(write, "A,55000000,2020-05-20,,-93,42,1500\n")
    Sale.objects.filter(price=55000000).update(
        decision=True, decision_reason="A tower stands here."
    )
    judged(write, "A,55000000,2020-05-20,,-93,42,1600\nB,550000,2020-05-21,,-93,42,1500\n")
    assert Sale.objects.get(price=55000000).valid


def rules_of(write, **columns):
    """The rule of each of the first three among twenty like sales."""
    numbers = range(20)
    table = pd.DataFrame({"id": [f"{n + 10}00000" for n in numbers], "living_area": 1500})
    table = table.assign(price=[300000 + 1000 * n for n in numbers], total_value=290000)
    table["date"] = [f"2020-03-{n + 1:02d}" for n in numbers]
    for name, (*first, rest) in columns.items():
        table[name] = [*first, *(table[name][3:] if rest is None else [rest] * 17)]
    run("import_data", write(table))
    return list(Sale.objects.order_by("parcels__account").values_list("rule", flat=True)[:3])


@pytest.mark.parametrize(
    ("column", "cells", "rule"),
    [
        ("num_parcels_sale", [3, 1, None, 1], "multi_parcel"),
        ("is_multisale", ["true", "false", None, "false"], "multi_parcel"),
        ("Foreclosure", ["Y", "N", None, "N"], "office"),
        ("Non Arms Length", [1, 0, 0, 0], "office"),
        ("Deed Type", ["Sheriff's deed", "Warranty", None, "Warranty"], "office"),
        ("Sale Terms", ["Family transfer", "Single family", "Unrelated", "Cash"], "office"),
    ],
)
def test_a_files_own_marks_set_a_sale_aside_and_are_no_attribute(write, column, cells, rule):
    assert rules_of(write, **{column: cells}) == [rule, "", ""]
    assert not load_valid_sales(Jurisdiction.objects.get()).filter(like="attribute").columns.size
    assert rules_of(write, **{column: [cells[1], *cells[1:]]}) == [""] * 3


def test_a_sale_that_was_vacant_is_a_sale_of_land(write):
    rules_of(write, vacant_at_sale=[*"YNNN"], price=[60000, 301000, 302000, None], rooms=[5] * 4)
    town = Jurisdiction.objects.get()
    sales = load_valid_sales(town)
    assert (is_bare(sales).tolist(), sales["attribute:rooms"].count()) == (
        [True] + [False] * 19,
        19,
    )
    assert not is_bare(load_parcels(town)).any()


def test_a_sliver_at_the_price_of_a_house_is_held(write):
    sliver = {"living_area": [0, 1500, 1500, None], "total_value": [600, 9000, 290000, None]}
    assert rules_of(write, **sliver) == ["outlier", "", ""]
    assert "value on the roll" in Sale.objects.get(valid=False).reason


@pytest.mark.parametrize(
    ("second", "rule"), [("1100000", ""), ("1000010", "likely_multi_parcel")], ids=["apart", "near"]
)
def test_without_coordinates_a_shared_price_needs_neighbouring_ids(write, second, rule):
    twins = {"price": [700000, 700000, 302000, None], "date": ["2020-04"] * 3 + [None]}
    assert rules_of(write, id=["1000000", second, "1200000", None], **twins) == [rule, rule, ""]


def test_shares_and_percent_complete_are_facts(write):
    header = "pin,price,date,pct_complete,proration_rate,tieback_key_pin\n"
    run("import_data", write(header + "1,9000,2020-01-02,5,0.6,1\n2,,,100,0.4,1\n"))
    town, facts = Jurisdiction.objects.get(), ["percent_complete", "share", "share_group"]
    assert load_parcels(town)[facts].to_numpy().tolist() == [[5, 0.6, "1"], [100, 0.4, "1"]]
    assert load_valid_sales(town)[facts].to_numpy().tolist() == [[5, 0.6, "1"]]
