from datetime import date

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from parcels.core.dates import parse_dates, parse_years, respell_dates
from parcelsight.errors import InputError


def parsed(*cells, order=None):
    days, _ = parse_dates(pd.Series(cells, dtype="str", name="sold"), order)
    return [None if pd.isna(day) else day.date() for day in days]


@pytest.mark.parametrize(
    "text",
    [
        "2014-10-13",
        "20141013T000000",
        "2014-10-13 23:30:00-08:00",
        "2014-10-13T00:00:00.000",
        "10/13/2014",
        "10/13/2014 12:00:00 AM",
        "13.10.2014",
        "13-Oct-14",
        "Monday, October 13th, 2014",
        "13OCT2014:00:00:00",
        "41925",
        "1413158400000",
    ],
)
def test_spellings(text):
    assert parsed(text) == [date(2014, 10, 13)]


def test_a_month_or_a_year_stands_in_its_middle():
    assert parsed("2010-5", "2011") == [date(2010, 5, 15), date(2011, 7, 1)]
    assert parsed("201405", "201311") == [date(2014, 5, 15), date(2013, 11, 15)]


def test_the_column_decides_the_order():
    assert parsed("01/02/2020", "25/12/2020")[0] == date(2020, 2, 1)
    assert parsed("01/02/2020", "12/25/2020")[0] == date(2020, 1, 2)
    assert parsed("960423", "980101") == [date(1996, 4, 23), date(1998, 1, 1)]


def test_a_doubtful_order_names_both_readings():
    with pytest.raises(InputError, match="--date-order mdy for 2020-01-02 or --date-order dmy"):
        parsed("01/02/2020", "03/04/2020")
    assert parsed("01/02/2020", order="dmy") == [date(2020, 2, 1)]


def test_a_time_stamp_beyond_the_last_year_is_no_date():
    assert parsed("9999999999") == [None]


@pytest.mark.parametrize("text", ["2,010", "2.010", "2 010", "2,010.00", "FY10", "2010-11"])
def test_years_as_number_formats_and_offices_write_them(text):
    assert parse_years(pd.Series([text, "soon", None], dtype="str")).fillna(0).tolist() == [
        2010,
        0,
        0,
    ]


def test_a_grouped_year_joined_to_its_month():
    assert parsed("2.010-5", "2 011") == [date(2010, 5, 15), date(2011, 7, 1)]


@pytest.mark.parametrize(
    ("cells", "order", "expected"),
    [
        (["13-Oct-14", "Jan 2, 2020"], None, ["2014-10-13", "2020-01-02"]),
        (["10/13/2014 12:00:00 AM", "1/2/2020"], "dmy", ["2014-10-13", "2020-01-02"]),
        (["01/02/2020"], "dmy", ["2020-02-01"]),
        (["01/02/2020"], None, None),
        (["2020-01-02", "soon"], None, None),
        (["12-5-10", "13-5-10"], None, None),
    ],
)
def test_only_a_column_that_surely_holds_dates_is_respelled(cells, order, expected):
    respelled = respell_dates(pd.Series(cells, dtype="str"), order)
    assert (None if respelled is None else respelled.tolist()) == expected


@given(
    st.lists(st.dates(date(1950, 1, 1), date(2024, 12, 31))),
    st.sampled_from(["%Y-%m-%d", "%m/%d/%Y", "%d.%m.%Y", "%d %B %Y", "%b %d, %Y", "%Y%m%d"]),
)
def test_any_column_reads_back(days, spelling):
    days = [*days, date(1999, 12, 31)]
    assert parsed(*(day.strftime(spelling) for day in days)) == days


@given(st.text(st.sampled_from("0123456789/.-: Tmay٣²"), max_size=30))
def test_any_text_is_a_date_or_none(text):
    assert isinstance(parsed(text, order="mdy")[0], date | None)


def test_milliseconds_around_and_before_1970():
    column = pd.Series([1413158400000, 1513158400000, -152391600000, 44600400000, 864000000])
    days = parse_dates(column)[0].dt.strftime("%Y-%m-%d").tolist()
    assert days[2:] == ["1965-03-04", "1971-06-01", "1970-01-11"]
