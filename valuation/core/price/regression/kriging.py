"""Learned comparables: a Gaussian process over the residuals of each parcel's nearest sales.

Two residuals go together the more, the closer the sales are in place, time, age and kind. The
worth of the building and of the lot plays no part in that. They enter as straight lines with a
slope for each locality, which is bounded so that it never turns more into less.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from parcelsight.parallel import slices

NEIGHBOURS = 32
LEARNING_SALES = 2000
LEARNING_STEPS = 12
BATCH = 250
# Each part of the covariance starts with a strength, a reach in usual distances between
# neighbours, and a rate of fading with unlikeness. The first two are like houses in the street
# and any house in the district. The others are the local slopes.
LEVEL_PARTS = ((0.2, 1.5, 0.3), (0.3, 6.0, 0.05))
SLOPE_PART = (0.05, 6.0, 0.05)
PRIOR_STRENGTH = 2
CHASING_PENALTY = 10
# A locality may take away at most this share of what more building or more land adds.
MAX_FLATTENING = 0.8
# In logs. Further than this from what sold nearby, a local slope levels off.
SLOPE_REACH = 0.5
# Makes those offsets about as large as the other traits.
SLOPE_SCALE = 3


@dataclass
class Sites:
    """Parcels as the process sees them."""

    # East, north, and then standardised measures of likeness.
    traits: np.ndarray
    # Codes that are either the same or not, such as the class.
    codes: np.ndarray
    # What the building and the lot add to the log price.
    worth: np.ndarray
    # The usual error in each one's kind.
    scatter: np.ndarray

    def __getitem__(self, rows: np.ndarray | slice) -> "Sites":
        return Sites(self.traits[rows], self.codes[rows], self.worth[rows], self.scatter[rows])


@dataclass
class Kriging:
    sold: Sites
    # In units of each sale's scatter.
    residuals: np.ndarray
    # For each part of the covariance: its log strength, then the log rate for each difference.
    shape: np.ndarray

    @classmethod
    def fit(
        cls,
        sold: Sites,
        residuals: np.ndarray,
        chosen: np.ndarray,
        nearest: np.ndarray,
        own_weight: float,
    ) -> "Kriging":
        """Learns from the `chosen` sales, each predicted from its `nearest` others.

        `own_weight` is about as much as a sale may count towards the value of its own parcel.
        """
        model = cls(sold, (residuals / sold.scatter).astype("float32"), np.empty(0))
        batches = [
            (*model._compare(sold[chosen[rows]], nearest[rows]), nearest[rows], chosen[rows])
            for rows in slices(len(chosen), BATCH)
        ]
        spacing = (
            np.median(
                np.concatenate([batch[0][:, 0, 1 : nearest.shape[1] + 1] for batch in batches])
            )
            + 1
        )
        first = [*LEVEL_PARTS, *[SLOPE_PART] * sold.worth.shape[1]]
        others = batches[0][0].shape[1] - 1
        start = np.log([[size, 1 / (far * spacing), *[rate] * others] for size, far, rate in first])

        def objective(flat: np.ndarray) -> tuple[float, np.ndarray]:
            model.shape = flat.reshape(start.shape)
            losses, gradients = zip(
                *(model._loss(*batch, own_weight) for batch in batches), strict=True
            )
            offset = model.shape - start
            prior = PRIOR_STRENGTH * offset
            return sum(losses) + (prior * offset).sum() / 2, (sum(gradients) + prior).ravel()

        bounds = [(value - 5, value + 4) for value in start.ravel()]
        limits = {"maxfun": LEARNING_STEPS, "maxiter": LEARNING_STEPS}
        best = minimize(
            objective, start.ravel(), jac=True, method="L-BFGS-B", bounds=bounds, options=limits
        )
        model.shape = best.x.reshape(start.shape)
        return model

    def corrections(self, sites: Sites, nearest: np.ndarray) -> np.ndarray:
        """What nearby sales add to each log price: for its locality, and by the local slopes."""
        added, levels = np.empty(len(nearest)), len(LEVEL_PARTS)
        for rows in slices(len(nearest), BATCH):
            own, near = sites[rows], nearest[rows]
            differences, offsets = self._compare(own, near)
            parts = self._parts(differences, offsets)
            dual = np.linalg.solve(self._among(parts, near), self.residuals[near][..., None])
            sums = (parts[:, :, 0, 1:] * dual[:, None, :, 0]).sum(axis=2) * own.scatter[:, None]
            slopes = np.maximum(sums[:, levels:], -MAX_FLATTENING * SLOPE_REACH / SLOPE_SCALE)
            added[rows] = sums[:, :levels].sum(axis=1) + (slopes * offsets[:, :, 0]).sum(axis=1)
        return added

    def _compare(self, sites: Sites, nearest: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each parcel followed by its neighbours: the differences between each two of them,
        and how far each one's worth lies from that of the neighbours."""
        near = self.sold[nearest]

        def together(own: np.ndarray, theirs: np.ndarray) -> np.ndarray:
            return np.concatenate([own[:, None], theirs], axis=1).transpose(0, 2, 1).copy()

        traits, codes = together(sites.traits, near.traits), together(sites.codes, near.codes)
        count, size = traits.shape[1], traits.shape[2]
        gaps = np.empty((len(nearest), count + codes.shape[1], size, size), "float32")
        np.subtract(traits[..., None], traits[..., None, :], out=gaps[:, :count])
        np.sqrt(gaps[:, 0] ** 2 + gaps[:, 1] ** 2, out=gaps[:, 1])
        np.abs(gaps[:, 2:count], out=gaps[:, 2:count])
        gaps[:, count:] = codes[..., None] != codes[..., None, :]
        offsets = together(sites.worth, near.worth) - near.worth.mean(axis=1)[..., None]
        return gaps[:, 1:].reshape(len(gaps), -1, size * size), SLOPE_SCALE * np.tanh(
            offsets / SLOPE_REACH
        )

    def _parts(self, differences: np.ndarray, offsets: np.ndarray) -> np.ndarray:
        """The covariance's parts. The parcel's own offset is left for the caller to apply."""
        shape, size = self.shape.astype("float32"), offsets.shape[2]
        parts = -np.exp(shape[:, 1:]) @ differences
        parts += shape[:, :1]
        parts = np.exp(parts.clip(min=-20, out=parts), out=parts).reshape(
            len(parts), -1, size, size
        )
        near = offsets[:, :, 1:].astype("float32")
        parts[:, len(LEVEL_PARTS) :, :, 1:] *= near[:, :, None, :]
        parts[:, len(LEVEL_PARTS) :, 1:] *= near[:, :, :, None]
        return parts

    def _among(self, parts: np.ndarray, nearest: np.ndarray) -> np.ndarray:
        among, diagonal = parts[:, :, 1:, 1:].sum(axis=1), np.arange(nearest.shape[1])
        # An odd sale is trusted less as a neighbour.
        among[:, diagonal, diagonal] += np.maximum(1, np.abs(self.residuals[nearest]) / 2.5)
        return among

    def _loss(
        self,
        differences: np.ndarray,
        offsets: np.ndarray,
        nearest: np.ndarray,
        rows: np.ndarray,
        own_weight: float,
    ) -> tuple[float, np.ndarray]:
        """A smooth absolute error with a penalty for chasing, and its gradient by the shape."""
        parts, residuals = self._parts(differences, offsets), self.residuals[nearest]
        own = offsets[:, :, :1].astype("float32")
        parts[:, len(LEVEL_PARTS) :, 0] *= own
        parts[:, len(LEVEL_PARTS) :, :, 0] *= own
        sides = np.stack([parts[:, :, 0, 1:].sum(axis=1), residuals], axis=-1)
        weights, dual = np.linalg.solve(self._among(parts, nearest), sides).transpose(2, 0, 1)
        errors = (weights * residuals).sum(axis=1) - self.residuals[rows]
        losses = np.sqrt(1 + errors**2)
        # The variance that the neighbours leave is what a parcel's own sale would settle.
        variance = parts[:, :, 0, 0].sum(axis=1) - (weights * sides[..., 0]).sum(axis=1)
        excess = np.maximum(variance / (1 + variance) - own_weight, 0)
        # A prediction moves with the covariance as (1, −weights) · change · (0, dual), and that
        # variance as (1, −weights) · change · (1, −weights).
        left = np.pad(-weights, ((0, 0), (1, 0)), constant_values=1)
        right = np.pad(dual * (errors / losses)[:, None], ((0, 0), (1, 0)))
        right += left * (2 * CHASING_PENALTY * excess / (1 + variance) ** 2)[:, None]
        losses += CHASING_PENALTY * excess**2
        parts *= (left[:, :, None] * right[:, None, :])[:, None]
        sensitivity = parts.reshape(*parts.shape[:2], -1)
        by_rate = (sensitivity @ differences.transpose(0, 2, 1)).sum(axis=0)
        gradient = [sensitivity.sum(axis=(0, 2)), -by_rate * np.exp(self.shape[:, 1:])]
        return float(losses.sum()), np.column_stack(gradient)
