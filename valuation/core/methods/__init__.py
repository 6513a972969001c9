"""The ways to value a parcel. A new one is one file and one line here."""

from valuation.core.methods import cost, market, trend
from valuation.core.methods.base import Method

# The most cautious first: it is the one that strays least when sales are too few to check it.
METHODS: dict[str, Method] = {"trend": trend.value, "market": market.value, "cost": cost.value}
