"""Finds the columns that would give the price away, or that only sold parcels have."""

import re

import numpy as np
import pandas as pd

from parcels.core.dates import looks_like_date
from parcels.core.roles import ATTRIBUTE
from parcels.core.vocabulary import is_personal

SAMPLE_SALES = 20_000
FEWEST_FILLED = 10
_BY_NAME = {
    "It is a value or a price.": (
        r"price|prix|preis|precio|valu(?!ationd)|val(ue)?$|assess|apprais|asmt|assd|^av[a-z]{0,5}$|^ttl.*as"
        r"|ppsf|psf$|per(sq|sf|m2|acre|unit|room)|estimate|^avm|tax(?!(dist|area|code|ratearea|zone))|exempt"
        r"|mortgage|loan|stamp|cost|rcn|wert|amount|amt|ratio$"
    ),
    "It describes a sale, which unsold parcels do not have.": (
        r"sale|sold|deed|^book|bookp|instrument|transfer|financ|listing|daysonmarket|^dom$|qualified|recording"
    ),
    "It identifies a record.": (
        r"^((object|row|record|global|unique|gis)?id|(ogc)?fid|order|rownames?|index)$"
    ),
}
_HARMLESS = re.compile(r"wholesale|coast|floorarearatio|valley|taxi")


def screen_attributes(sales: pd.DataFrame, parcels: pd.DataFrame) -> dict[str, str]:
    """Why each attribute that the price model must not see is left out."""
    sample = sales.sample(min(len(sales), SAMPLE_SALES), random_state=0)
    unsold = parcels[~parcels["parcel"].isin(sales["parcel"])]
    reasons = {
        name: _by_name(name.removeprefix(ATTRIBUTE))
        or _by_content(sample, name)
        or _by_presence(sample, unsold, name)
        for name in sales
        if name.startswith(ATTRIBUTE)
    }
    return {name: reason for name, reason in reasons.items() if reason}


def as_numbers(column: pd.Series) -> pd.Series:
    if pd.api.types.is_numeric_dtype(column):
        return column.astype("float64")
    codes, distinct = pd.factorize(column)
    values = pd.to_numeric(pd.Series(distinct, dtype=object), errors="coerce").astype("float64")
    finite = np.append(values.where(np.isfinite(values)), np.nan)
    return pd.Series(finite[codes], column.index)


def _by_name(name: str) -> str | None:
    if is_personal(name):
        return "It concerns a person, not the property."
    name = _HARMLESS.sub("", name)
    return next((reason for reason, pattern in _BY_NAME.items() if re.search(pattern, name)), None)


def _by_content(sales: pd.DataFrame, name: str) -> str | None:
    filled = sales[sales[name].notna()]
    column = filled[name]
    if len(column) < FEWEST_FILLED or column.nunique() < 2:
        return "It is empty or the same for all sales."
    numbers = as_numbers(column)
    is_distinct = column.nunique() > 0.9 * filled["parcel"].nunique()
    if numbers.count() < 0.9 * len(column):
        if column.head(200).map(looks_like_date).mean() > 0.9:
            return "It is a date, which may be that of the sale."
        if column.nunique() > 0.5 * len(column) and len(column) >= 50:
            return "It differs from parcel to parcel, as an id or a remark does."
        # Bands such as "200-250k" give the price away as well as numbers do.
        means = np.log(filled["price"]).groupby(column)
        others = (means.transform("sum") - np.log(filled["price"])) / (means.transform("size") - 1)
        if (
            column.str.contains(r"\d{2}.*[-–<>+kK]|[<>$€£].*\d").mean() > 0.8
            and _follows(others, filled["price"]) > 0.9
        ):
            return "It follows the price too closely to be a fact about the property."
    elif is_distinct and _is_serial(numbers.dropna()):
        return "It identifies a record."
    elif reason := _gives_price_away(numbers, filled):
        return reason
    return "It tells when the parcel sold." if _tells_date(column, filled["date"]) else None


def _is_serial(numbers: pd.Series) -> bool:
    """Whole numbers that all differ and either count up or are too long for any measure."""
    is_dense = numbers.max() - numbers.min() < 1.5 * len(numbers) and numbers.is_unique
    return bool((numbers % 1 == 0).all() and (is_dense or numbers.min() >= 1e7))


def _gives_price_away(numbers: pd.Series, sales: pd.DataFrame) -> str | None:
    price = sales["price"]
    numbers = numbers.where(numbers > 0)
    if numbers.count() < FEWEST_FILLED or numbers.nunique() < 5:
        return None
    known = numbers.notna()
    sizes = [sales[size].where(known & (sales[size] > 0)) for size in ("living_area", "lot_area")]
    by_size = max(_follows(size, price) for size in sizes)
    is_size = max(_follows(numbers, size) for size in sizes) > 0.97
    closeness = abs(_follows(numbers, price))
    is_money = numbers.median() > 0.04 * price.median() and numbers.median() > 5000
    if closeness > 0.98 and closeness > by_size + 0.005:
        return "It follows the price too closely to be a fact about the property."
    if not is_size and (closeness > max(0.9, by_size + 0.03) or (is_money and closeness > 0.6)):
        return "It follows the price as an assessed value does."
    for size in sizes:
        if (
            not is_size
            and _follows(numbers, price / size) > 0.9
            and _follows(numbers * size, price) > 0.95
        ):
            return "It is a price or a value per area."
    for value in ("total_value", "building_value", "land_value"):
        if not is_size and _follows(numbers, sales[value]) > 0.98:
            return "It follows an assessed value."
    if (
        _follows(numbers * sales["total_value"], price) > 0.99
        or _follows(sales["total_value"] / numbers, price) > 0.99
    ):
        return "It is a ratio of the assessed value and the price."
    return None


def _follows(first: pd.Series, second: pd.Series) -> float:
    """Rank correlation, which sees through logarithms and other disguises."""
    both = pd.concat([first, second], axis="columns").dropna()
    if len(both) < FEWEST_FILLED or (both.nunique() < 2).any():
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
    known = as_numbers(column)
    return abs(_follows(known, dates.astype("int64").where(dates.notna()))) > 0.98


def _by_presence(sales: pd.DataFrame, unsold: pd.DataFrame, name: str) -> str | None:
    among_unsold = unsold[name].notna().mean() if name in unsold else 0
    # Vacant land lacks a building's attributes, so compare like with like where size is known.
    comparable = (
        len(unsold[unsold["living_area"] > 0]) if sales["living_area"].count() else len(unsold)
    )
    if (
        comparable >= 3 * FEWEST_FILLED
        and sales[name].notna().mean() > 0.5
        and among_unsold * len(unsold) < 0.02 * comparable
    ):
        return "Only sold parcels have it."
    return None
