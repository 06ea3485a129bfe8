"""What a window predictor has to beat."""

import numpy as np

from corecast.phases.history import History
from corecast.phases.predictors.base import WindowPredictor


class Constant(WindowPredictor):
    """Always the commonest phase of the training part."""

    def _fit(self, history: History, origins: np.ndarray, targets: np.ndarray) -> None:
        self.phase_ = np.bincount(history.labels).argmax()

    def predict(self, history: History, origins: np.ndarray) -> np.ndarray:
        return np.full((len(origins), self.protocol.horizon), self.phase_)


class LastValue(WindowPredictor):
    """The newest known phase, for the whole horizon."""

    def _fit(self, history: History, origins: np.ndarray, targets: np.ndarray) -> None:
        self.trained_on_ = 0

    def predict(self, history: History, origins: np.ndarray) -> np.ndarray:
        return np.repeat(history.latest[origins, None], self.protocol.horizon, axis=1)
