"""The choice of a ridge penalty, by generalised cross-validation."""

import numpy as np

# Counting each degree of freedom a little more guards against the method's habit of overfitting.
CAUTION = 1.3


def best_penalty(
    gram: np.ndarray, moments: np.ndarray, total: float, count: int, choices: np.ndarray
) -> float:
    """`gram` is XᵀX, `moments` Xᵀy and `total` yᵀy, over `count` rows."""
    strengths, directions = np.linalg.eigh(gram)
    strengths, projected = strengths.clip(0), (directions.T @ moments) ** 2

    def score(penalty: float) -> float:
        unexplained = (
            total - (projected * (strengths + 2 * penalty) / (strengths + penalty) ** 2).sum()
        )
        freedom = count - CAUTION * (strengths / (strengths + penalty)).sum()
        return unexplained / max(freedom, 1e-3) ** 2

    return float(min(choices, key=score))
