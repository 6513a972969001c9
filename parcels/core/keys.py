"""Matches one file's keys with another's, however each of them spells a key."""

from functools import cached_property
from itertools import accumulate, product

import pandas as pd

from parcels.core.text import SHORTEST_RESPELLED_ID, loose_key

KEYS_TO_FIT = 60
MAX_PARTS, MAX_PADDING = 5, 4


def in_parts(keys: pd.Series) -> pd.Series:
    """`0091 0151 00000` as `91-151`: no padding, one separator, and no empty parts at the end."""
    parts = keys.str.lower().str.replace(r"[^a-z0-9]+", "-", regex=True).str.strip("-")
    return loose_key(parts).str.replace(r"(-0)+$", "", regex=True)


def _packed(keys: pd.Series) -> pd.Series:
    return keys.str.lower().str.replace(r"[^a-z0-9]+", "", regex=True).str.lstrip("0")


class KeyIndex:
    """One file's keys. A spelling that two of them share finds neither."""

    def __init__(self, keys: pd.Series) -> None:
        self.keys = keys.dropna().drop_duplicates().reset_index(drop=True)

    @cached_property
    def by_parts(self) -> pd.Series:
        return self._by(in_parts(self.keys))

    @cached_property
    def _by_packing(self) -> pd.Series:
        return self._by(_packed(self.keys))

    def match(self, wanted: pd.Series, fits_widths: bool = True) -> pd.Series:
        """The key that each wanted one means, or a missing value."""
        parts = in_parts(wanted)
        found = _looked_up(parts, self.by_parts)
        if found.count() < wanted.count() / 2:
            # Short keys, such as 1-23 and 12-3, differ by their punctuation.
            packed = _packed(wanted).where(wanted.str.len() >= SHORTEST_RESPELLED_ID)
            found = found.fillna(_looked_up(packed, self._by_packing))
        if found.count() < wanted.count() / 2 and fits_widths:
            found = found.fillna(self._match_padded(parts))
        return found

    def _by(self, spellings: pd.Series) -> pd.Series:
        return self.keys.set_axis(pd.Index(spellings, dtype=object))[
            ~spellings.duplicated(keep=False).to_numpy()
        ]

    def _match_padded(self, wanted: pd.Series) -> pd.Series:
        """Where one side runs the parts together, as 1000160100 does 1-16-100."""
        sample = _some(wanted.dropna())
        own = _some(self.by_parts.index.to_series())
        is_parted = sum("-" in key for key in sample) > len(sample) / 2
        if is_parted == (sum("-" in key for key in own) > len(own) / 2):
            return wanted.iloc[:0]
        respell = _pack if is_parted else _unpack
        split = [key.split("-") for key in (sample if is_parted else own)]
        places = range(1, min(max(map(len, split), default=0), MAX_PARTS))
        least = [max(len(parts[n]) for parts in split if len(parts) > n) for n in places]
        known = self.by_parts.index
        widths = max(
            product(*(range(width, width + MAX_PADDING + 1) for width in least)),
            key=lambda widths: sum(respell(key, widths) in known for key in sample),
        )
        respelled = wanted.map(lambda key: respell(key, widths), na_action="ignore")
        return _looked_up(respelled, self.by_parts)


def _looked_up(spellings: pd.Series, keys: pd.Series) -> pd.Series:
    return keys.reindex(spellings.to_numpy(dtype=object)).set_axis(spellings.index).astype("str")


def _some(keys: pd.Series) -> list[str]:
    return keys.iloc[:: len(keys) // KEYS_TO_FIT + 1].tolist()


def _pack(key: str, widths: tuple[int, ...]) -> str:
    first, *parts = key.split("-")
    parts += [""] * (len(widths) - len(parts))
    return (first + "".join(map(str.zfill, parts, widths))).lstrip("0")


def _unpack(key: str, widths: tuple[int, ...]) -> str:
    key = key.zfill(sum(widths) + 1)
    ends = list(accumulate(widths, initial=len(key) - sum(widths)))
    parts = [
        key[start:end].lstrip("0") or "0" for start, end in zip([0, *ends], ends, strict=False)
    ]
    while len(parts) > 1 and parts[-1] == "0":
        parts.pop()
    return "-".join(parts)
