from valuation.models.column import RunColumn
from valuation.models.frozen import FrozenRecord
from valuation.models.job import Job
from valuation.models.override import Override
from valuation.models.publication import Publication
from valuation.models.review import Review
from valuation.models.run import Basis, ConditionSource, Estimate, FrozenStudy, MapCell, Run, Study
from valuation.models.trained import DiscountModelRecord, PriceModelRecord

__all__ = [
    "Basis",
    "ConditionSource",
    "DiscountModelRecord",
    "Estimate",
    "FrozenRecord",
    "FrozenStudy",
    "Job",
    "MapCell",
    "Override",
    "PriceModelRecord",
    "Publication",
    "Review",
    "Run",
    "RunColumn",
    "Study",
]
