"""Learned comparables: a Gaussian process over each parcel's nearest sales.

Two sales' residuals go together the more, the closer they are in space, time and kind. How
much each difference matters is learned from how well sales predict each other.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from parcelsight.parallel import slices

NEIGHBOURS = 32
LEARNING_SALES = 2000
LEARNING_STEPS = 12
BATCH = 250
# Each part of the covariance starts with a reach, in usual distances between neighbours, and
# a rate of fading with unlikeness: like houses in the street, and any house in the district.
FIRST_PARTS = ((1.0, 0.3), (6.0, 0.05))
PRIOR_STRENGTH = 0.5


@dataclass
class Kriging:
    """A row of `traits` is east, north, and then standardised measures of likeness."""

    traits: np.ndarray
    residuals: np.ndarray
    noise: np.ndarray
    # For each part of the covariance: its log strength, then the log rate for each difference.
    shape: np.ndarray

    @classmethod
    def fit(
        cls, traits: np.ndarray, residuals: np.ndarray, chosen: np.ndarray, nearest: np.ndarray
    ) -> "Kriging":
        """Learns from the `chosen` sales, each predicted from its `nearest` others."""
        typical = np.median(np.abs(residuals)) + 1e-4
        # An odd sale is trusted less as a neighbour.
        noise = np.maximum(1, np.abs(residuals) / (2.5 * typical)).astype("float32")
        model = cls(traits, residuals.astype("float32"), noise, np.empty(0))
        batches = [
            (
                model._differences(traits[chosen[rows]], nearest[rows]),
                nearest[rows],
                model.residuals[chosen[rows]],
            )
            for rows in slices(len(chosen), BATCH)
        ]
        spacing = np.median(batches[0][0][0, :, 0, 1:]) + 1
        start = np.log(
            [
                [0.5, 1 / (reach * spacing), *[rate] * (traits.shape[1] - 2)]
                for reach, rate in FIRST_PARTS
            ]
        )

        def objective(flat: np.ndarray) -> tuple[float, np.ndarray]:
            model.shape = flat.reshape(start.shape)
            losses, gradients = zip(
                *(model._loss(*batch, typical) for batch in batches), strict=True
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

    def weights(self, traits: np.ndarray, nearest: np.ndarray) -> np.ndarray:
        """How much each of a parcel's nearest sales says about it."""
        return np.vstack(
            [
                self._solve(self._differences(traits[rows], nearest[rows]), nearest[rows])[1]
                for rows in slices(len(traits), BATCH)
            ]
        )

    def _differences(self, traits: np.ndarray, nearest: np.ndarray) -> np.ndarray:
        """Between each two of a parcel and its neighbours: distance, then each other trait."""
        together = (
            np.concatenate([traits[:, None], self.traits[nearest]], axis=1)
            .transpose(2, 0, 1)
            .copy()
        )
        gaps = together[..., None] - together[..., None, :]
        np.sqrt(gaps[0] ** 2 + gaps[1] ** 2, out=gaps[1])
        return np.abs(gaps[1:], out=gaps[1:])

    def _solve(
        self, differences: np.ndarray, nearest: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The covariance's parts, and its inverse times the parcel's row and the residuals."""
        shape = self.shape.astype("float32")
        fading = np.tensordot(np.exp(shape[:, 1:]), differences, 1).clip(max=20)
        parts = np.exp(shape[:, :1, None, None] - fading)
        covariance = parts.sum(axis=0)
        among, diagonal = covariance[:, 1:, 1:].copy(), np.arange(nearest.shape[1])
        among[:, diagonal, diagonal] += self.noise[nearest]
        solved = np.linalg.solve(
            among, np.stack([covariance[:, 0, 1:], self.residuals[nearest]], axis=-1)
        )
        return parts, solved[..., 0], solved[..., 1]

    def _loss(
        self, differences: np.ndarray, nearest: np.ndarray, wanted: np.ndarray, typical: float
    ) -> tuple[float, np.ndarray]:
        """A smooth absolute error, and its gradient by the shape."""
        parts, weights, dual = self._solve(differences, nearest)
        errors = ((weights * self.residuals[nearest]).sum(axis=1) - wanted) / typical
        losses = np.sqrt(1 + errors**2)
        pull = (errors / losses / typical).astype("float32")[:, None]
        # A prediction moves with the covariance as (1, −weights) · change · (0, dual).
        left, right = (
            np.pad(-weights, ((0, 0), (1, 0)), constant_values=1),
            np.pad(dual * pull, ((0, 0), (1, 0))),
        )
        sensitivity = (parts * (left[:, :, None] * right[:, None, :])).reshape(len(parts), -1)
        by_rate = -(sensitivity @ differences.reshape(len(differences), -1).T) * np.exp(
            self.shape[:, 1:]
        )
        return float(losses.sum()), np.column_stack([sensitivity.sum(axis=1), by_rate])
