"""The ways to learn prices. A new one is one file and one line here."""

from valuation.core.price.learners.base import Learner
from valuation.core.price.learners.blend import Blend
from valuation.core.price.learners.extra_trees import ExtraTrees
from valuation.core.price.learners.hedonic import Hedonic, SpatialAutoregression
from valuation.core.price.learners.networks import FeatureNetwork, FusionNetwork, ImageNetwork

LEARNERS: dict[str, type[Learner]] = {
    "default": Blend,
    "hedonic": Hedonic,
    "spatial-autoregressive": SpatialAutoregression,
    "extra-trees": ExtraTrees,
    "nn-features": FeatureNetwork,
    "nn-image": ImageNetwork,
    "nn-fusion": FusionNetwork,
}
