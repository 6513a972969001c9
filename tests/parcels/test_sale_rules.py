import pandas as pd
import pytest

from parcels.models import Jurisdiction, Sale
from parcels.services.frames import load_valid_sales
from parcelsight.errors import InputError
from tests.helpers import run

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
