from valuation.models.override import Override
from valuation.models.run import Basis, ConditionSource, Estimate, MapCell, Run
from valuation.models.trained import DiscountModelRecord, PriceModelRecord

__all__ = [
    "Basis",
    "ConditionSource",
    "DiscountModelRecord",
    "Estimate",
    "MapCell",
    "Override",
    "PriceModelRecord",
    "Run",
]
