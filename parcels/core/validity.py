"""The office's own word on whether a sale was at arm's length."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from parcels.core.mapping import Columns, evaluate
from parcels.core.numbers import MIN_AMOUNT, DecimalMark, parse_numbers
from parcels.core.sale_marks import read_flags, speaks_against
from parcels.core.table import Table
from parcels.core.text import as_text, listing, loose_key, squash
from parcelsight.errors import InputError

NOMINAL_PRICE = 1_000
# Among the valid codes, it says that sales without a code are the valid ones.
NO_CODE = "blank"
MIN_SALES_PER_CODE = 15
# A price follows the value when it is within this factor of their usual ratio.
FOLLOWING_FACTOR = 1.4
MIN_FOLLOWING, MIN_LEAD, MAX_LAG = 0.6, 0.25, 0.12
MIN_VALID_SHARE = 0.1
_VALID = "q y yes t true 1 v valid qualified armslength al good ok normal partial market ja oui si"
_INVALID = (
    "u n no f false 0 i nq nal invalid unqualified disqualified notqualified nonqualified notvalid "
    "nonarmslength notarmslength abnormal abnorml family foreclosure adjland alloca nein non"
)
_MEANINGS = dict.fromkeys(_VALID.split(), True) | dict.fromkeys(_INVALID.split(), False)
_SAYS_VALID = r"(?i)(?:\w{1,3}\W+)?(?:valid|qualified|arm\W?s\W?length|(?:open )?market sale)"
_DENIES = r"(?i)(?<!valid.)invalid|(un|dis|non|not)\W?(qual|usable|valid|arm)"
_DENIES += r"|exclu|reject|outlier|\bn(al|u)\b"


def _meaning(code: str) -> bool | None:
    """Codes such as "Qualified - Improved" begin with their meaning."""
    starts = (
        meaning
        for word, meaning in _MEANINGS.items()
        if word.endswith(("valid", "qualified", "armslength")) and squash(code).startswith(word)
    )
    return _MEANINGS.get(squash(code), next(starts, True if re.match(_SAYS_VALID, code) else None))


def _meanings(codes: pd.Series) -> pd.Series:
    found = codes.map({code: _meaning(code) for code in codes.dropna().unique()}).astype("boolean")
    return found.mask(found.isna() & speaks_against(codes), False)


def is_worded(codes: pd.Series, is_named: bool = True) -> bool:
    """Whether codes say their own meaning. Under a vague name, only whole words do."""
    if codes.str.match(_SAYS_VALID).any():
        return True
    if not is_named:
        return set(codes.dropna().str.upper()) == {"Q", "U"}
    unknown = codes[codes.notna() & _meanings(codes).isna()]
    # Among numbered reasons, 0 and 1 no longer mean no and yes.
    return len(unknown) <= codes.count() / 2 and not unknown.str.isdecimal().any()


def parse_validity(codes: pd.Series, valid_codes: Sequence[str]) -> pd.Series:
    """True, False, or missing where the office says nothing. An unknown code is not valid."""
    if valid_codes:
        valid = loose_key(codes).isin(loose_key(pd.Series(valid_codes, dtype="str")))
        return valid.astype("boolean").mask(codes.isna())
    if re.search(_DENIES, str(codes.name).replace("_", " ")):
        flags = read_flags(codes)
        if flags.count() == codes.count():
            return ~flags
    if not is_worded(codes):
        found = codes.value_counts().index
        raise InputError(
            f"Column {codes.name!r} holds the codes {listing(found)}. Name those of valid sales, "
            f'as in --valid-codes "{found[0]}", or {NO_CODE} if they have none. '
            "Or ignore the column with --column valid=."
        )
    return _meanings(codes).fillna(False).mask(codes.isna())


def roll_values(table: Table, columns: Columns, decimal: DecimalMark) -> pd.Series:
    """By row the total value, or else land plus building, or else zero."""
    roles = ["total_value"] if columns.get("total_value") else ["land_value", "building_value"]
    if not all(map(columns.get, roles)):
        return pd.Series(0.0, table.cells.index)
    parts = (parse_numbers(evaluate(table, columns[r][0]), decimal, MIN_AMOUNT) for r in roles)
    return pd.concat(parts, axis="columns").sum(axis="columns")


def codes_that_follow_values(
    codes: pd.Series, prices: pd.Series, values: pd.Series, days: pd.Series | None = None
) -> list[str] | None:
    """The codes of valid sales, where prices follow the roll's values under some codes alone.

    Nominal prices count against a code. None when the codes do not differ clearly.
    """
    known = prices.notna() & (values > 0)
    if known.sum() < 2 * MIN_SALES_PER_CODE:
        return None
    codes = as_text(codes)[known].fillna(NO_CODE)
    ratios = np.log(prices[known].where(prices[known] >= NOMINAL_PRICE) / values[known])
    years = pd.Series(0, ratios.index) if days is None else days[known].dt.year.fillna(0)
    # Prices rise over the years and the roll stands still. Each code has its own level, as
    # bulk deeds would drag a common one.
    periods = ratios.groupby([codes, years])
    usual = periods.transform("median").where(
        periods.transform("count") >= MIN_SALES_PER_CODE / 3,
        ratios.groupby(codes).transform("median"),
    )
    follows = ((ratios - usual).abs() < np.log(FOLLOWING_FACTOR)).groupby(codes)
    shares = follows.mean()[follows.size() >= MIN_SALES_PER_CODE]
    if shares.empty:
        return None
    # The market's level is that of the code with most such sales.
    market = follows.sum()[shares.index[shares >= shares.max() - 2 * MAX_LAG]].idxmax()
    level = years.map(usual[codes == market].groupby(years).median()).fillna(usual)
    offset = (ratios - level).groupby(codes).median().abs()
    is_like = (shares >= shares[market] - MAX_LAG) & (offset[shares.index] < MAX_LAG)
    valid = codes.isin(shares.index[is_like])
    near = (ratios - level).abs() < np.log(FOLLOWING_FACTOR)
    is_clear = (
        near[valid].mean() >= MIN_FOLLOWING
        and valid.mean() >= MIN_VALID_SHARE
        and (~valid).sum() >= MIN_SALES_PER_CODE
        and near[~valid].mean() <= near[valid].mean() - MIN_LEAD
    )
    return sorted(shares.index[is_like]) if is_clear else None
