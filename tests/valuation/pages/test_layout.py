"""The arithmetic behind what pages draw."""

import math
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from parcelsight.templatetags.amounts import money, money_change, percent, percent_change
from valuation.core.explanations.locator_map import HEIGHT, MARK_WIDTH, WIDTH, Frame

places = st.lists(st.tuples(st.floats(-93.7, -93.6), st.floats(42, 42.1)), min_size=1, max_size=6)


@given(places)
def test_every_mark_of_the_small_map_can_be_seen(located):
    marks = Frame.around(located).marks(located)
    assert all(abs(x) < WIDTH / 2 and abs(y) < HEIGHT / 2 for x, y in marks)
    assert all(math.dist(*pair) >= MARK_WIDTH for pair in combinations(marks, 2))


def test_the_scale_bar_is_true():
    kilometre_apart = [(10, 60), (10 + 1 / 55.66, 60)]
    frame = Frame.around(kilometre_apart)
    (west, _), (east, _) = frame.marks(kilometre_apart)
    assert frame.scale_bar() == (pytest.approx((east - west) / 5, abs=1), "200 m")


def test_amounts_keep_their_sign_and_zero_is_not_missing():
    assert [money(each, "$") for each in (0, None, -1234.4, -0.2)] == ["$0", "–", "−$1,234", "$0"]
    assert [money_change(each) for each in (5, 0, None)] == ["+5", "0", "–"]
    assert [percent(0), percent_change(0.256), percent_change(-0.001)] == ["0%", "+26%", "0%"]
