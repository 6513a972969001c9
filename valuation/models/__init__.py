from valuation.models.appeal import Appeal
from valuation.models.column import RunColumn
from valuation.models.comparable import ComparableChoice
from valuation.models.frozen import FrozenRecord
from valuation.models.job import Job
from valuation.models.override import Override, OverrideImport
from valuation.models.policy import Factor, RollPolicy
from valuation.models.publication import Publication
from valuation.models.review import Review
from valuation.models.run import (
    Basis,
    ConditionSource,
    Estimate,
    FrozenStudy,
    MapCell,
    PriceMethod,
    RollTotals,
    Run,
    Study,
)
from valuation.models.street_map import StreetMap
from valuation.models.trained import DiscountModelRecord, MethodModelRecord, PriceModelRecord

__all__ = [
    "Appeal",
    "Basis",
    "ComparableChoice",
    "ConditionSource",
    "DiscountModelRecord",
    "Estimate",
    "Factor",
    "FrozenRecord",
    "FrozenStudy",
    "Job",
    "MapCell",
    "MethodModelRecord",
    "Override",
    "OverrideImport",
    "PriceMethod",
    "PriceModelRecord",
    "Publication",
    "Review",
    "RollPolicy",
    "RollTotals",
    "Run",
    "RunColumn",
    "StreetMap",
    "Study",
]
