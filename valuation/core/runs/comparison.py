"""How two runs' columns differ."""

from collections.abc import Iterable, Mapping
from typing import Any, TypedDict

import numpy as np

from parcels.core.roles import CONDITIONS
from parcelsight.parallel import slices
from parcelsight.summary import Summary
from valuation.core.runs.columns import Column

BAND_EDGES = [-0.2, -0.1, -0.05, -0.01, 0.01, 0.05, 0.1, 0.2]
LARGEST_CHANGES = 25
# Small arrays stay in the processor's cache, and take no fresh memory.
PARCELS_AT_A_TIME = 30_000
_SIDES = ("before", "after")
Columns = Mapping[str, Column]


class Comparison(TypedDict):
    # Each change has `before`, `after`, `change` and `share`. This one is of the runs' own totals.
    total: Summary
    # These two count the parcels that have a price in both runs. Classes are the later run's.
    whole: Summary
    classes: list[Summary]
    # How many prices changed by a share between each two of `BAND_EDGES`.
    bands: list[int]
    largest: list[Summary]


def with_overrides(
    columns: Columns, overrides: Iterable[tuple[int, int | None, str]]
) -> dict[str, Column]:
    """Puts each parcel's given price and condition in place of the model's, where there is one."""
    if not (given := {key: figures for key, *figures in overrides}):
        return dict(columns)
    keys, model = columns["parcel_id"].values, columns["condition"]
    prices, codes = columns["price"].values.copy(), model.values.copy()
    labels = list(dict.fromkeys([*model.labels, *CONDITIONS]))
    for place in np.flatnonzero(np.isin(keys, list(given), kind="table")):
        price, condition = given[keys[place]]
        prices[place] = prices[place] if price is None else price
        codes[place] = labels.index(str(condition)) if condition else codes[place]
    return {**columns, "price": Column(prices), "condition": Column(codes, labels)}


def compare_columns(before: Columns, after: Columns) -> Comparison:
    old, new = _shared(before, after), _shared(after, before)
    parts = [
        _tally(before, after, old[part], new[part])
        for part in slices(len(new) or 1, PARCELS_AT_A_TIME)
    ]
    contenders = np.concatenate([part.pop("largest") for part in parts], axis=1)
    sums = {name: np.sum([part[name] for part in parts], axis=0) for name in parts[0]}
    paired = int(sums["parcels"].sum())
    classes = [
        {
            "class": after["property_class"].labels[code],
            "parcels": int(sums["parcels"][code]),
            **_change(*(int(sums[side][code]) for side in _SIDES)),
        }
        for code in np.flatnonzero(sums["parcels"])
    ]
    return {
        "total": _change(*(_total(run["price"].values) for run in (before, after))),
        "whole": {
            "parcels": paired,
            **_change(*(int(sums[side].sum()) if paired else None for side in _SIDES)),
            "repriced": int(sums["repriced"]),
            "regraded": int(sums["regraded"]),
            "gained_price": _priced(after) - paired,
            "lost_price": _priced(before) - paired,
            "added": len(after["price"].values) - len(new),
            "dropped": len(before["price"].values) - len(old),
        },
        "classes": sorted(classes, key=lambda row: (-row["parcels"], row["class"])),
        "bands": sums["bands"].tolist(),
        "largest": [
            {
                "parcel_id": int(after["parcel_id"].values[now]),
                "condition_before": before["condition"].text_at(was),
                "condition_after": after["condition"].text_at(now),
                **_change(int(before["price"].values[was]), int(after["price"].values[now])),
            }
            for was, now in _largest(before, after, *contenders).T
        ],
    }


def _shared(run: Columns, other: Columns) -> np.ndarray:
    """The places of the parcels that the other has too. Both are in the order of the ids."""
    return np.flatnonzero(np.isin(run["parcel_id"].values, other["parcel_id"].values, kind="table"))


def _tally(before: Columns, after: Columns, old: np.ndarray, new: np.ndarray) -> dict[str, Any]:
    """Counts and sums of the parcels at these places, and the places of the largest changes."""
    was, now = before["price"].values[old], after["price"].values[new]
    is_paired, classes = ~np.isnan(now - was), after["property_class"]
    codes, count = classes.values[new[is_paired]], len(classes.labels)
    differs = np.not_equal.outer(before["condition"].labels, after["condition"].labels)
    with np.errstate(divide="ignore", invalid="ignore"):
        shares = now / was - 1
    return {
        "parcels": np.bincount(codes, minlength=count),
        "before": np.bincount(codes, was[is_paired], count),
        "after": np.bincount(codes, now[is_paired], count),
        "repriced": np.count_nonzero(is_paired & (now != was)),
        "regraded": differs[before["condition"].values[old], after["condition"].values[new]].sum(),
        "bands": _bands(shares[np.isfinite(shares)]),
        "largest": _largest(before, after, old, new),
    }


def _bands(shares: np.ndarray) -> np.ndarray:
    below = [np.count_nonzero(shares < edge) for edge in BAND_EDGES]
    return np.diff([0, *below, len(shares)])


def _largest(before: Columns, after: Columns, old: np.ndarray, new: np.ndarray) -> np.ndarray:
    """Those of the old and the new places whose price changes most, as two rows."""
    amounts = np.abs(after["price"].values[new] - before["price"].values[old])
    chosen = np.flatnonzero(amounts > 0)
    if len(chosen) > LARGEST_CHANGES:
        least = np.partition(amounts[chosen], -LARGEST_CHANGES)[-LARGEST_CHANGES]
        chosen = np.flatnonzero(amounts >= least)
    chosen = chosen[np.argsort(-amounts[chosen], kind="stable")[:LARGEST_CHANGES]]
    return np.array([old[chosen], new[chosen]])


def _total(prices: np.ndarray) -> int:
    return int(prices.sum(where=~np.isnan(prices)))


def _priced(run: Columns) -> int:
    return int(np.isfinite(run["price"].values).sum())


def _change(before: int | None, after: int | None) -> Summary:
    change = None if before is None or after is None else after - before
    share = change / before if before and change is not None else None
    return {"before": before, "after": after, "change": change, "share": share}
