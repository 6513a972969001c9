import math

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from parcels.core.numbers import DecimalMark, parse_numbers
from parcelsight.errors import InputError


def parsed(*cells, mark="."):
    return parse_numbers(pd.Series(cells, dtype="str", name="price"), DecimalMark(mark)).tolist()


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("$550,000.00", 550000),
        ("550.000,50 €", 550000.5),
        ("1 234 567", 1234567),
        ("1'234.5", 1234.5),
        ("USD 12", 12),
        ("(500)", -500),
        ("1.225e+006", 1225000),
        ("85 %", 85),
        ("12,50,000", 1250000),
        ("0,5", 0.5),
        ("$ -", 0),
        ("1.250.000,- €", 1250000),
        ("120,5 m²", 120.5),
        ("72.25° W", -72.25),
    ],
)
def test_spellings(text, number):
    assert parsed(text) == [number]


@pytest.mark.parametrize("text", ["abc", "1,2,3", "12-3", "inf", "1e999", "$", "."])
def test_text_is_no_number(text):
    assert math.isnan(parsed(text)[0])


def test_other_cells_settle_a_doubtful_one():
    assert parsed("221.900", "1.225.000") == [221900, 1225000]
    assert parsed("221,900", "2,5") == [221.9, 2.5]


def test_a_doubt_that_nothing_settles_names_the_option():
    with pytest.raises(InputError, match="--decimal"):
        parsed("221.900", mark=None)


@given(st.lists(st.integers(0, 10**12), min_size=1), st.sampled_from([",.", ".,", " ,", "'."]))
def test_any_amount_reads_back(cents, marks):
    texts = [f"{amount / 100:,.2f}".translate(str.maketrans(",.", marks)) for amount in cents]
    assert parsed(*texts, mark=None) == [amount / 100 for amount in cents]


@given(st.lists(st.text(st.sampled_from("0123456789.,-+eE$() ٣²x")), min_size=1))
def test_any_text_gives_a_finite_number_or_none(texts):
    assert not any(map(math.isinf, parsed(*texts)))
