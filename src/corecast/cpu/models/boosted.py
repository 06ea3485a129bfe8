"""Gradient-boosted trees: what a practitioner would try first."""

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingRegressor

from corecast.cpu.models.base import RuntimeModel
from corecast.cpu.models.encoding import PaperEncoder


class BoostedTrees(RuntimeModel):
    """scikit-learn's histogram boosting on log runtime, with the paper's features."""

    def __init__(
        self, trees: int = 100, learning_rate: float = 0.25, random_state: int = 0
    ) -> None:
        self.trees = trees
        self.learning_rate = learning_rate
        self.random_state = random_state

    def _fit(self, rows: pd.DataFrame, targets: np.ndarray) -> None:
        self.encoder_ = PaperEncoder().fit(rows)
        self.trees_ = HistGradientBoostingRegressor(
            max_iter=self.trees,
            learning_rate=self.learning_rate,
            min_samples_leaf=3,  # a new workload may have only a few rows
            early_stopping=False,
            random_state=self.random_state,
        ).fit(self._features(rows), np.log1p(targets))

    def predict(self, rows: pd.DataFrame) -> np.ndarray:
        return np.expm1(self.trees_.predict(self._features(rows)))

    def _features(self, rows: pd.DataFrame) -> np.ndarray:
        return np.column_stack([self.encoder_.transform(rows), rows["parallel"].astype(float)])
