"""The office's own word on whether a sale was at arm's length."""

from collections.abc import Sequence

import pandas as pd

from parcels.core.text import listing, loose_key, squash
from parcelsight.errors import InputError

NOMINAL_PRICE = 1_000
_VALID = "q y yes t true 1 v valid qualified armslength al good ok normal partial market ja oui si"
_INVALID = (
    "u n no f false 0 i nq nal invalid unqualified disqualified notqualified nonqualified notvalid "
    "nonarmslength notarmslength abnormal abnorml family foreclosure adjland alloca nein non"
)
_MEANINGS = dict.fromkeys(_VALID.split(), True) | dict.fromkeys(_INVALID.split(), False)


def _meaning(code: str) -> bool | None:
    """Codes such as "Qualified - Improved" begin with their meaning."""
    starts = (
        meaning
        for word, meaning in _MEANINGS.items()
        if word.endswith(("valid", "qualified", "armslength")) and code.startswith(word)
    )
    return _MEANINGS.get(code, next(starts, None))


def parse_validity(codes: pd.Series, valid_codes: Sequence[str]) -> pd.Series:
    """True, False, or missing where the office says nothing. An unknown code is not valid."""
    if valid_codes:
        valid = loose_key(codes).isin(loose_key(pd.Series(valid_codes, dtype="str")))
        return valid.astype("boolean").mask(codes.isna())
    meanings = codes.map({code: _meaning(squash(code)) for code in codes.dropna().unique()})
    unknown = codes[codes.notna() & meanings.isna()]
    # Among numbered reasons, 0 and 1 no longer mean no and yes.
    if len(unknown) > codes.count() / 2 or unknown.str.isdecimal().any():
        found = codes.value_counts().index
        raise InputError(
            f"Column {codes.name!r} holds the codes {listing(found)}. Name those of valid sales, "
            f'as in --valid-codes "{found[0]}", or ignore the column with --column valid=.'
        )
    return meanings.astype("boolean").fillna(False).mask(codes.isna())
