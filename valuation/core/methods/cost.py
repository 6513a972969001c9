"""Land, plus the building's replacement cost less the discount, at the market's level."""

import pandas as pd

from valuation.core.buildings import is_bare
from valuation.core.methods.base import Appraisal, Valuation


def value(known: Appraisal, level: pd.Series) -> Valuation:
    level = level * known.time
    is_lot = is_bare(known.parcels) & (known.parcels["lot_area"] > 0)
    as_new, remaining = (known.cost_new * level).mask(is_lot, 0), known.remaining
    land = (known.land * level).where(as_new.notna())
    steps = {"base": land, "building_new": as_new, "discount": as_new * (remaining["left"] - 1)}
    return Valuation(pd.DataFrame(steps), land, as_new * (remaining["mended"] - remaining["as_is"]))
