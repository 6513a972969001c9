"""How two runs' columns differ."""

from collections.abc import Mapping

import numpy as np

from parcelsight.summary import Summary
from valuation.core.columns import Column

BAND_EDGES = [-0.2, -0.1, -0.05, -0.01, 0.01, 0.05, 0.1, 0.2]
LARGEST_CHANGES = 25
_SIDES = ("before", "after")
Columns = Mapping[str, Column]


def compare_columns(before: Columns, after: Columns) -> Summary:
    """Totals count the parcels that have a price in both. Classes are those of `after`."""
    old, new = _in_both(before["parcel_id"].values, after["parcel_id"].values)
    keys, was, now = (
        after["parcel_id"].values[new],
        *(run["price"].values[places] for run, places in ((before, old), (after, new))),
    )
    letters, grades = after["condition"].labels, after["condition"].values[new]
    old_letters, old_grades = before["condition"].labels, before["condition"].values[old]
    is_regraded = np.not_equal.outer(old_letters, letters)[old_grades, grades]
    change = now - was
    is_paired = ~np.isnan(change)
    paired, repriced = int(is_paired.sum()), np.flatnonzero(np.abs(change) > 0)
    classes = _by_class(after["property_class"], new, is_paired, was, now)
    with np.errstate(divide="ignore", invalid="ignore"):
        shares = now / was - 1
    return {
        "whole": {
            "parcels": paired,
            **_change(*(sum(row[side] for row in classes) if paired else None for side in _SIDES)),
            "repriced": len(repriced),
            "regraded": int(is_regraded.sum()),
            "gained_price": _priced(after) - paired,
            "lost_price": _priced(before) - paired,
            "added": len(after["price"].values) - len(keys),
            "dropped": len(before["price"].values) - len(keys),
        },
        "classes": sorted(classes, key=lambda row: (-row["parcels"], row["class"])),
        "bands": _bands(shares[np.isfinite(shares)]),
        "largest": [
            {
                "parcel_id": int(keys[place]),
                "condition_before": old_letters[old_grades[place]],
                "condition_after": letters[grades[place]],
                **_change(int(was[place]), int(now[place])),
            }
            for place in repriced[_largest(np.abs(change[repriced]))]
        ],
    }


def _in_both(old: np.ndarray, new: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Which keys each shares with the other. Both are in the order of the ids."""
    return np.isin(old, new, kind="table"), np.isin(new, old, kind="table")


def _by_class(
    classes: Column, shared: np.ndarray, is_paired: np.ndarray, *prices: np.ndarray
) -> list[Summary]:
    codes = classes.values[shared][is_paired].astype("intp")
    counts = np.bincount(codes)
    was, now = (np.bincount(codes, each[is_paired]) for each in prices)
    return [
        {
            "class": classes.labels[code],
            "parcels": int(counts[code]),
            **_change(int(was[code]), int(now[code])),
        }
        for code in np.flatnonzero(counts)
    ]


def _bands(shares: np.ndarray) -> list[int]:
    below = [np.count_nonzero(shares < edge) for edge in BAND_EDGES]
    return np.diff([0, *below, len(shares)]).tolist()


def _largest(amounts: np.ndarray) -> np.ndarray:
    places = np.arange(len(amounts))
    if len(amounts) > LARGEST_CHANGES:
        places = places[amounts >= np.partition(amounts, -LARGEST_CHANGES)[-LARGEST_CHANGES]]
    return places[np.argsort(-amounts[places], kind="stable")[:LARGEST_CHANGES]]


def _priced(run: Columns) -> int:
    return int(np.isfinite(run["price"].values).sum())


def _change(before: int | None, after: int | None) -> Summary:
    change = None if before is None or after is None else after - before
    share = change / before if before and change is not None else None
    return {"before": before, "after": after, "change": change, "share": share}
