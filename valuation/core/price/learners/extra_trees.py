"""The published baseline: extremely randomised trees, with scikit-learn's own settings."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from valuation.core.price.inputs.examples import Examples
from valuation.core.price.learners.base import Learner
from valuation.core.price.learners.standardising import Standardiser

_LEAF = -1


@dataclass
class Tree:
    """Arrays in place of a pickle. Nodes are depth first, so a left child follows its parent."""

    columns: np.ndarray
    # A threshold, or at a leaf the prediction.
    values: np.ndarray
    right_children: np.ndarray

    def predict(self, columns: np.ndarray) -> np.ndarray:
        nodes, rows = np.zeros(len(columns), "int32"), np.arange(len(columns))
        while len(rows := rows[self.right_children[nodes[rows]] != _LEAF]):
            at = nodes[rows]
            goes_left = columns[rows, self.columns[at]] <= self.values[at]
            nodes[rows] = np.where(goes_left, at + 1, self.right_children[at])
        return self.values[nodes]


@dataclass
class ExtraTrees(Learner):
    standardiser: Standardiser
    trees: list[Tree]

    @classmethod
    def fit(cls, examples: Examples, seed: int) -> Self:
        from sklearn.ensemble import ExtraTreesRegressor

        standardiser = Standardiser.fit(examples)
        forest = ExtraTreesRegressor(random_state=seed)
        forest.fit(standardiser.columns(examples.matrix), standardiser.label(examples.log_prices))
        trees = [
            Tree(
                tree.feature.astype("int16"),
                np.where(tree.children_right == _LEAF, tree.value.ravel(), tree.threshold).astype(
                    "float32"
                ),
                tree.children_right.astype("int32"),
            )
            for tree in (estimator.tree_ for estimator in forest.estimators_)
        ]
        return cls(standardiser, trees)

    def predict(self, matrix: np.ndarray) -> np.ndarray:
        columns = self.standardiser.columns(matrix)
        return self.standardiser.log_prices(
            np.mean([tree.predict(columns) for tree in self.trees], axis=0)
        )
