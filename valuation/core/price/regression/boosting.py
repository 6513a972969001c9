"""LightGBM trees, kept as text and giving the same result on any number of cores."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import lightgbm
import numpy as np

# Folds run side by side, one core each, which wastes less than threads within one fit.
_FIXED = {
    "verbose": -1,
    "num_threads": 1,
    "deterministic": True,
    "force_col_wise": True,
    "max_bin": 127,
}


@dataclass
class Trees:
    text: str

    @classmethod
    def fit(
        cls,
        columns: np.ndarray,
        response: np.ndarray,
        rounds: int,
        weights: np.ndarray | None = None,
        **settings: Any,
    ) -> "Trees":
        data = lightgbm.Dataset(
            columns, response, weight=weights, params=_FIXED | {"feature_pre_filter": False}
        )
        booster = lightgbm.train(_FIXED | settings, data, rounds, keep_training_booster=True)
        return cls(booster.model_to_string())

    def predict(self, columns: np.ndarray) -> np.ndarray:
        return np.asarray(self._booster.predict(columns, num_threads=1))

    @cached_property
    def _booster(self) -> lightgbm.Booster:
        return lightgbm.Booster(model_str=self.text)
