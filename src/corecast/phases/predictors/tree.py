"""The paper's `dt`: a CART tree (Breiman et al., 1984) that splits by Gini impurity."""

from typing import Any, ClassVar

import numpy as np
from sklearn.tree import DecisionTreeClassifier

from corecast.phases.history import History
from corecast.phases.predictors.base import Protocol, WindowPredictor

_BINS = 64
"""Splits are tried at this many quantiles of a feature, not between all its values."""


class Tree(WindowPredictor):
    """One tree with an output for each step ahead."""

    grid: ClassVar[dict[str, list[Any]]] = {"depth": [8, 4, 6, 12]}

    def __init__(self, protocol: Protocol, depth: int = 8) -> None:
        self.protocol = protocol
        self.depth = depth

    def _fit(self, history: History, origins: np.ndarray, targets: np.ndarray) -> None:
        self.edges_ = np.quantile(history.features, np.arange(1, _BINS) / _BINS, axis=0)
        self.tree_ = DecisionTreeClassifier(max_depth=self.depth, random_state=self.protocol.seed)
        self.tree_.fit(self._binned(history, origins), targets)

    def predict(self, history: History, origins: np.ndarray) -> np.ndarray:
        return self.tree_.predict(self._binned(history, origins)).reshape(len(origins), -1)

    def _binned(self, history: History, origins: np.ndarray) -> np.ndarray:
        windows = history.windows(origins, self.protocol.history)
        bins = [np.searchsorted(edges, windows[:, :, at]) for at, edges in enumerate(self.edges_.T)]
        return np.hstack(bins).astype(np.float32)
