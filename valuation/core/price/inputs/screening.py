"""Finds the columns that would give the price away, or that are no fact about the property."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from parcels.core.controls import Controls, curve, price_controls
from parcels.core.dates import looks_like_date
from parcels.core.folds import random_share
from parcels.core.frames import ParcelFrame
from parcels.core.roles import ATTRIBUTE
from valuation.core.frames import TrainingSales
from valuation.core.price.inputs.leaky_names import reason_by_name, spaced_name
from valuation.core.price.inputs.numbers import as_numbers
from valuation.core.price.inputs.protected import PROTECTED, is_protected
from valuation.core.price.inputs.repeats import repeated_columns
from valuation.core.price.inputs.sold_and_unsold import alike, reason_by_sale

SAMPLE_SALES = 5_000
MIN_FILLED = 10
MAX_BANDS = 30
MAX_CODES = 200
_TERMS_OF_SALE = re.compile(
    r"\bdeed\b|warranty|quit ?claim|arm.?s.length|foreclos|short sale|\b(reo|fha|cash)\b", re.I
)
_RECORD = "It identifies a record."
_SAME = "It is empty or the same for all sales."
_TOO_CLOSE = "It follows the price too closely to be a fact about the property."


def screen_attributes(
    sales: TrainingSales, parcels: ParcelFrame, labels: Mapping[str, str]
) -> dict[str, str]:
    """Why each attribute that the price model must not see is left out."""
    # By id, so that a few more sales leave the sample as it was.
    sample = sales.iloc[np.argsort(random_share(sales["id"], 0), kind="stable")[:SAMPLE_SALES]]
    facts, (sold, unsold) = _plain_facts(sample), alike(sales, parcels)
    names = {
        name: labels.get(name, name.removeprefix(ATTRIBUTE))
        for name in sales
        if name.startswith(ATTRIBUTE)
    }
    found = {
        name: (PROTECTED if is_protected(label, sample[name]) else None)
        or reason_by_name(label)
        or (_SAME if sales[name].nunique(dropna=False) < 2 else None)
        or (_RECORD if name in parcels and _numbers_the_roll(parcels[name], label) else None)
        or _by_content(sample[sample[name].notna()], name)
        or (_TOO_CLOSE if facts and _explains_the_rest(sample, name, facts) else None)
        or reason_by_sale(sold, unsold, name)
        for name, label in names.items()
    }
    reasons = {name: reason for name, reason in found.items() if reason}
    return reasons | repeated_columns(sample, {n: names[n] for n in names if n not in reasons})


def _numbers_the_roll(column: pd.Series, label: str) -> bool:
    """Whether whole numbers avoid each other as only assigned ones do. Measures often coincide."""
    if spaced_name(label).endswith((" id", " key")) and column.nunique() > max(
        MAX_CODES, column.count() / 10
    ):
        return True
    numbers = np.sort(as_numbers(column).dropna())
    distinct = np.unique(numbers)
    if len(distinct) < 50 or (numbers % 1).any():
        return False
    expected = (5 / (distinct[5:] - distinct[:-5])).sum() / 2
    return bool(expected >= 15 and len(numbers) - len(distinct) <= expected / 10)


def _plain_facts(sales: TrainingSales) -> Controls | None:
    """Size, age, wear, time and place. Without a size, any honest one would look suspicious."""
    if sales["living_area"].count() < len(sales) / 2:
        return None
    return Controls(
        np.hstack([price_controls(sales), curve(sales["year_built"], 2), curve(sales["wear"], 0)])
    )


def _explains_the_rest(sales: TrainingSales, name: str, facts: Controls) -> bool:
    """No fact about a property accounts for nearly all the haggling too."""
    numbers = as_numbers(sales[name])
    if numbers.nunique() <= MAX_BANDS or len(sales) - facts.rank < MAX_BANDS:
        return False
    rest = facts.unexplained(
        np.column_stack([numbers.fillna(numbers.median()), np.log(sales["price"])])
    )
    return abs(_follows(pd.Series(rest[:, 0]), pd.Series(rest[:, 1]))) > 0.93


def _by_content(filled: pd.DataFrame, name: str) -> str | None:
    column = filled[name]
    if len(column) < MIN_FILLED or column.nunique() < 2:
        return None
    numbers = as_numbers(column)
    if numbers.count() < 0.9 * len(column):
        if column.head(200).map(looks_like_date).mean() > 0.9:
            return "It is a date, which may be that of the sale."
        if column.head(200).astype("str").str.count(_TERMS_OF_SALE).astype(bool).mean() > 0.2:
            return "It tells the terms of a sale."
        if column.nunique() > 0.5 * len(column) and len(column) >= 50:
            return "It differs from parcel to parcel, as an id or a remark does."
    elif column.nunique() > 0.9 * filled["parcel"].nunique() and _is_serial(numbers.dropna()):
        return _RECORD
    elif reason := _gives_price_away(numbers, filled):
        return reason
    if _is_price_band(column, filled["price"]):
        return _TOO_CLOSE
    return "It tells when the parcel sold." if _tells_date(column, filled["date"]) else None


def _is_serial(numbers: pd.Series) -> bool:
    """Whole numbers that all differ and either count up or are too long for any measure."""
    ordered = np.sort(numbers)
    is_dense = numbers.is_unique and len(numbers) >= 50 and np.ptp(ordered) < 20 * len(numbers)
    climbed = (ordered - ordered[0]) / (np.ptp(ordered) or 1)
    is_even = np.abs(climbed - np.linspace(0, 1, len(ordered))).max() < 0.06
    return bool((numbers % 1 == 0).all() and ((is_dense and is_even) or ordered[0] >= 1e7))


def _is_price_band(column: pd.Series, prices: pd.Series) -> bool:
    """Sorted by price, the sales then run through the levels one after another."""
    levels = column.nunique()
    if (
        not 3 <= levels <= min(MAX_BANDS, len(column) / MIN_FILLED)
        or column.value_counts(normalize=True).iloc[0] > 0.8
    ):
        return False
    by_price = column.iloc[np.argsort(prices.to_numpy(), kind="stable")]
    return bool((by_price != by_price.shift()).sum() <= levels + 0.02 * len(column))


def _gives_price_away(numbers: pd.Series, sales: TrainingSales) -> str | None:
    price, total = sales["price"], sales["total_value"]
    numbers = numbers.where(numbers > 0)
    if numbers.count() < MIN_FILLED or numbers.nunique() < 5:
        return None
    sizes = [
        sales[name].where(numbers.notna() & (sales[name] > 0))
        for name in ("living_area", "lot_area")
    ]
    by_size, closeness = max(_follows(size, price) for size in sizes), abs(_follows(numbers, price))
    like_size = max(_follows(numbers, size) for size in sizes)
    if closeness > max(0.98, by_size + 0.005):
        return _TOO_CLOSE
    # Another measure of size is no leak, nor is a figure of the district, such as its income.
    if like_size > 0.97 or (numbers.nunique() < numbers.count() / 8 and like_size < by_size / 2):
        return None
    is_money = numbers.median() > max(0.04 * price.median(), 5000)
    if closeness > max(0.9, by_size + 0.03) or (is_money and closeness > 0.6):
        return "It follows the price as an assessed value does."
    if any(
        abs(_follows(numbers, price / size)) > 0.9 and _restores(numbers, size, price) > 0.95
        for size in sizes
    ):
        return "It is a price or a value per area."
    if any(
        _follows(numbers, sales[name]) > 0.98
        for name in ("total_value", "building_value", "land_value")
    ):
        return "It follows an assessed value."
    if _restores(numbers, total, price) > max(0.99, _follows(total, price) + 0.002):
        return "It is a ratio of the assessed value and the price."
    return None


def _restores(numbers: pd.Series, base: pd.Series, price: pd.Series) -> float:
    """How well the price comes back when a base is multiplied or divided by the numbers."""
    return max(_follows(base * numbers, price), _follows(base / numbers, price))


def _follows(first: pd.Series, second: pd.Series) -> float:
    """Rank correlation, which sees through logarithms and other disguises."""
    both = pd.concat([first, second], axis="columns").dropna()
    if len(both) < MIN_FILLED or (both.nunique() < 2).any():
        return 0
    return float(both.rank().corr().iloc[0, 1])


def _tells_date(column: pd.Series, dates: pd.Series) -> bool:
    """Such a column would hold a parcel to its last sale's date, whatever the valuation date."""
    for period in (dates.dt.to_period("M"), dates.dt.month):
        groups = column.groupby(period)
        if 1 < groups.ngroups <= len(column) / 4:
            mixed = (groups.transform("nunique") > 1).mean()
            minority = 1 - column.value_counts(normalize=True).iloc[0]
            if mixed < 0.02 and minority > 0.02:
                return True
    return abs(_follows(as_numbers(column), dates.astype("int64").where(dates.notna()))) > 0.98
