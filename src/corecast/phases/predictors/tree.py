"""The paper's `dt`."""

from typing import Any, ClassVar

import numpy as np
from sklearn.tree import DecisionTreeClassifier

from corecast.phases.history import History
from corecast.phases.predictors.base import Protocol, WindowPredictor


class Tree(WindowPredictor):
    """One tree with an output for each step ahead."""

    grid: ClassVar[dict[str, list[Any]]] = {"depth": [8, 4, 6, 12]}

    def __init__(self, protocol: Protocol, depth: int = 8) -> None:
        self.protocol = protocol
        self.depth = depth

    def _fit(self, history: History, origins: np.ndarray, targets: np.ndarray) -> None:
        self.tree_ = DecisionTreeClassifier(max_depth=self.depth, random_state=self.protocol.seed)
        self.tree_.fit(self._flat_windows(history, origins), targets)

    def predict(self, history: History, origins: np.ndarray) -> np.ndarray:
        return self.tree_.predict(self._flat_windows(history, origins)).reshape(len(origins), -1)
