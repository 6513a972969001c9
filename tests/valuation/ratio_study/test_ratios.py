import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from parcels.models.jurisdiction import usual_ratio_ranges
from parcelsight.errors import InputError
from tests.helpers import run
from valuation.core.ratio_study.statistics import statistics
from valuation.core.ratio_study.study import compare_changes, study


def sales(count, seed=0):
    rng = np.random.default_rng(seed)
    worth = rng.lognormal(12, 0.5, count)
    return pd.DataFrame(
        {
            "estimate": worth * rng.lognormal(0, 0.1, count),
            "sale_price": worth * rng.lognormal(0, 0.1, count),
        }
    )


def test_the_worked_example(write):
    summary = run("ratio_study", write("Estimate;Sale Price\n$120;100\n200;200\n320;400\n;5\n"))
    assert [summary[key] for key in ("n", "median_ratio", "cod", "prd", "prb")] == pytest.approx(
        [3, 1, 13.333, 1.09375, -0.23385], abs=1e-3
    )
    assert (summary["left_out"], summary["out_of_range"]) == (1, [])


def test_the_reference_tables(real_data):
    expected = json.loads((real_data / "ratio_reference/expected_values.json").read_text())[
        "computed"
    ]
    for name, figures in expected.items():
        summary = run("ratio_study", next((real_data / "ratio_reference").glob(f"{name}.*")))
        for key in ("n", "median_ratio", "cod", "prd", "prb"):
            assert summary[key] == pytest.approx(figures[key], abs=1e-9), (name, key)


@pytest.mark.parametrize(
    ("count", "groups"), [(1, None), (19, None), (20, 2), (50, 2), (51, 4), (500, 4), (501, 10)]
)
def test_the_groups_of_the_vei(count, groups):
    summary = study(sales(count), [], {})
    assert summary["vei_groups"] == groups
    assert (summary["vei"] is None) == ("vei" in summary["reasons"]) == (groups is None)


def test_the_vei_by_hand():
    prices = np.arange(1.0, 21) * 1000
    assert statistics(prices * np.repeat([1.05, 0.95], 10), prices)["vei"] == pytest.approx(-10)


def test_the_veis_groups_are_cut_at_percentiles():
    for count, groups in ((21, 2), (54, 4), (137, 4), (509, 10)):
        values, prices = sales(count).to_numpy().T
        ratios = pd.Series(values / prices)
        medians = ratios.groupby(pd.qcut(prices + values / ratios.median(), groups)).median()
        expected = 100 * (medians.iloc[-1] - medians.iloc[0]) / ratios.median()
        assert statistics(values, prices)["vei"] == pytest.approx(expected)


def test_values_copied_from_prices_are_not_trimmed_to_perfection():
    table = sales(100)
    table.loc[:59, "estimate"] = table["sale_price"]
    trimmed = study(table, [], {})["trimmed"]
    assert (trimmed["n"], trimmed["cod"] > 1) == (90, True)


@pytest.mark.parametrize("count", [5, 20, 100])
def test_intervals_cover_the_truth_and_a_fair_roll_rarely_fails(count):
    truth = statistics(*sales(400_000).to_numpy().T)
    studies = [study(sales(count, seed), [], usual_ratio_ranges()) for seed in range(300)]
    for name in ("median_ratio", "cod", "prd", "prb", *["vei"] * (count >= 20)):
        low, high = np.transpose([each["intervals"][name] for each in studies])
        assert np.mean((low <= truth[name]) & (truth[name] <= high)) >= 0.9, name
    assert np.mean([bool(each["out_of_range"]) for each in studies]) <= 0.1


def test_a_regressive_roll_fails():
    table = sales(200)
    table["estimate"] = 1e5 * (table["estimate"] / 1e5) ** 0.6
    assert set(study(table, [], usual_ratio_ranges())["out_of_range"]) >= {"cod", "prd", "prb"}


def test_trimming_drops_only_what_lies_beyond_the_fences():
    # The quartiles are near 0.95 and 1.05, which puts the upper fence near 1.35.
    ratios = [*np.linspace(0.9, 1.1, 198), 1.3, 10]
    table = pd.DataFrame({"estimate": np.multiply(ratios, 1e5), "sale_price": 1e5})
    summary = study(table, [], {})
    assert (summary["n"], summary["trimmed"]["n"]) == (200, 199)
    assert summary["trimmed"]["cod"] < summary["cod"] - 3


@pytest.mark.parametrize("count", [300, 8000])
def test_intervals_are_as_wide_as_samples_vary(count):
    spread = np.std([statistics(*sales(count, seed).to_numpy().T)["cod"] for seed in range(100)])
    low, high = study(sales(count), [], {})["intervals"]["cod"]
    assert high - low == pytest.approx(2 * 1.96 * spread, rel=0.3)


@given(st.integers(25, 80), st.integers(0, 999), st.floats(0.1, 10))
def test_only_the_level_depends_on_the_assessment_level(count, seed, level):
    values, prices = sales(count, seed).to_numpy().T
    whole, scaled = statistics(values, prices), statistics(values * level, prices)
    assert scaled == pytest.approx(
        whole | {"median_ratio": whole["median_ratio"] * level}, abs=1e-6
    )


@pytest.mark.parametrize(
    ("shift", "scatter", "suspected"), [(0, 0, False), (0.15, 0, True), (0, 0.2, True)]
)
def test_sales_chasing(shift, scatter, suspected):
    rng, before = np.random.default_rng(0), pd.Series(np.full(1000, 1e5))
    sold = pd.Series(before.index < 200)
    after = before * (1.03 + rng.normal(0, 0.02, 1000) + sold * rng.normal(shift, scatter, 1000))
    assert compare_changes(before, after, sold)["suspected"] is suspected


def test_groups_and_other_column_names(write):
    path = write(
        sales(60).set_axis(["Ours", "Paid"], axis="columns").assign(Year=[2020, 2021] * 30)
    )
    with pytest.raises(InputError, match="--column estimate=NAME"):
        run("ratio_study", path)
    summary = run(
        "ratio_study", path, "--column=estimate=Ours", "--column=sale_price=Paid", "--by=year"
    )
    assert [(row["group"], row["n"]) for row in summary["by"]["Year"]] == [
        ("2020", 30),
        ("2021", 30),
    ]
