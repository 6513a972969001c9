"""The model of sales, with the discount's schedule where the sales say little about condition."""

import pandas as pd

from valuation.core.methods.base import Appraisal, Valuation


def value(known: Appraisal, level: pd.Series) -> Valuation:
    """The price model is at the market's level already."""
    base = known.market["as_is"]
    price, mended = (_blended(known, state) for state in ("as_is", "mended"))
    return Valuation(
        pd.DataFrame({"base": base, "condition": price - base}),
        known.land_within(known.market["usual"], known.land),
        mended - price,
    )


def by_schedule(known: Appraisal, state: str) -> pd.Series:
    """The price with no grade, with its building moved by what the grade does to the discount.

    The site is one of the usual size, so that a larger lot can never lower the price.
    """
    usual = known.market["usual"]
    building = usual - known.land_within(usual, known.usual_site)
    return usual + building * (known.remaining[state] / known.remaining["usual"] - 1)


def _blended(known: Appraisal, state: str) -> pd.Series:
    scheduled, weight = by_schedule(known, state), known.schedule_weight
    # A model that has seen no building in condition A has no opinion on it.
    modelled = known.market[state].fillna(known.market["as_is"].where(scheduled.notna()))
    return modelled * (scheduled / modelled).fillna(1) ** weight
