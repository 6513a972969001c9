"""Robust fitting with a normal prior and bounds on each weight."""

from collections.abc import Callable

import numpy as np
from scipy.optimize import Bounds, minimize

MAX_STEPS = 150
# What each row adds to a weight's curvature, about. It only scales the steps.
CURVATURE = 20


def robust_loss(errors: np.ndarray, scatter: float) -> tuple[float, np.ndarray]:
    """The pseudo-Huber loss and its slopes. Errors beyond `scatter` count by size, not squared."""
    reach = np.hypot(1, errors / scatter)
    return float((reach - 1).sum()), errors / (scatter**2 * reach)


def minimise(
    loss: Callable[[np.ndarray], tuple[float, np.ndarray]],
    prior: np.ndarray,
    spreads: np.ndarray,
    bounds: np.ndarray,
    sums_of_squares: np.ndarray,
) -> np.ndarray:
    """The most probable weights. `loss` gives a value and its gradient."""
    scale = (CURVATURE * sums_of_squares + spreads**-2) ** -0.5

    def scaled(steps: np.ndarray) -> tuple[float, np.ndarray]:
        value, gradient = loss(prior + steps * scale)
        gaps = steps * scale / spreads
        return value + gaps @ gaps / 2, (gradient + gaps / spreads) * scale

    limits = Bounds(*((bounds.T - prior) / scale))
    options = {"maxiter": MAX_STEPS, "ftol": 1e-8}
    found = minimize(scaled, 0 * prior, jac=True, method="L-BFGS-B", bounds=limits, options=options)
    return prior + found.x * scale
