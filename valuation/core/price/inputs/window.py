"""Which sales teach a model, for one valuation date."""

from datetime import date
from typing import NamedTuple

import pandas as pd

from parcels.core.frames import SaleFrame
from parcelsight.errors import NotEnoughDataError
from parcelsight.summary import Summary
from valuation.core.buildings import is_unbuilt

WINDOW_YEARS = 6
LONGEST_WINDOW_YEARS = 20
# With fewer sales in six years, the window reaches further back until it has this many.
ENOUGH_SALES = 500
MIN_SALES = 30


class Window(NamedTuple):
    """The days whose sales count, as far as an office has set them."""

    first: date | None = None
    last: date | None = None
    valuation_date: date | None = None


def training_sales(sales: SaleFrame, window: Window) -> tuple[SaleFrame, Summary]:
    """The sales to train on, and an account of the others.

    Those older than their building are marked `unbuilt`. They teach only what the bare lot fetches.
    """
    if sales.empty:
        raise NotEnoughDataError(
            "There are no valid sales to learn prices from. Import a file with sale prices, "
            "naming them with --column price=NAME if need be."
        )
    # A few undated sales could be from any decade. Where most are, there is no time to model.
    undated = sales["date"].isna() & (sales["date"].count() >= len(sales) / 2)
    end = pd.Timestamp(window.last or window.valuation_date or sales["date"].max())
    later = sales["date"] > end
    usable = sales.assign(unbuilt=is_unbuilt(sales))[~(undated | later)]
    start = window.first and pd.Timestamp(window.first)
    if start is None and usable["date"].count():
        reach = usable["date"].nlargest(ENOUGH_SALES).min()
        earliest = usable["date"].max() - pd.DateOffset(years=LONGEST_WINDOW_YEARS)
        start = min(end - pd.DateOffset(years=WINDOW_YEARS), max(reach, earliest))
    chosen = usable[~(usable["date"] < start)] if start else usable
    left_out = {
        "undated": int(undated.sum()),
        "after_the_window" if window.last else "after_the_valuation_date": int(later.sum()),
        "older_than_the_building": int(chosen["unbuilt"].sum()),
        "before_the_window": len(usable) - len(chosen),
    }
    used = int((~chosen["unbuilt"]).sum())
    if used < MIN_SALES:
        others = "".join(
            f", and {count:,} are {why.replace('_', ' ')}"
            for why, count in left_out.items()
            if count
        )
        raise NotEnoughDataError(
            f"Learning prices needs at least {MIN_SALES} valid sales. There are {used}{others}."
        )
    first, last = (
        None if pd.isna(day) else day.date().isoformat()
        for day in chosen["date"].agg(["min", "max"])
    )
    account = {
        "used": used,
        "first": first,
        "last": last,
        **{why: n for why, n in left_out.items() if n},
    }
    return chosen.reset_index(drop=True), account
