"""Learned comparables: a Gaussian process over each parcel's nearest sales.

Two sales' residuals go together the more, the closer they are in space, time and kind. How
much each difference matters is learned from how well sales predict each other.
"""

from dataclasses import dataclass

import numpy as np

from parcelsight.parallel import slices

NEIGHBOURS = 32
BATCH = 250


@dataclass
class Kriging:
    """A row of `traits` is east, north, and then standardised measures of likeness."""

    traits: np.ndarray
    residuals: np.ndarray
    noise: np.ndarray
    # For each part of the covariance: its log strength, then the log rate for each difference.
    shape: np.ndarray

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
