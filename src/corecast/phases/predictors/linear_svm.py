"""The paper's window `svm`: a linear SVM for each step ahead and phase, one against the rest.

minimise  |w|^2 / 2 + c sum_i max(0, 1 - sign[i] w . x[i])^2
"""

from typing import Any, ClassVar

import numpy as np
from scipy.optimize import minimize

from corecast.phases.history import History
from corecast.phases.predictors.base import Protocol, WindowPredictor, one_hot

_ITERATIONS = 150


class LinearSvms(WindowPredictor):
    grid: ClassVar[dict[str, list[Any]]] = {"c": [1.0, 0.01, 0.001]}

    def __init__(self, protocol: Protocol, c: float = 1.0) -> None:
        self.protocol = protocol
        self.c = c

    def _fit(self, history: History, origins: np.ndarray, targets: np.ndarray) -> None:
        signs = 2 * one_hot(targets, self.phases_).reshape(len(origins), -1) - 1
        self.weights_ = solve_svms(self._inputs(history, origins), signs, self.c)

    def predict(self, history: History, origins: np.ndarray) -> np.ndarray:
        margins = self._inputs(history, origins) @ self.weights_
        return margins.reshape(len(origins), -1, self.phases_).argmax(axis=2)

    def _inputs(self, history: History, origins: np.ndarray) -> np.ndarray:
        return np.insert(self._flat_windows(history, origins), 0, 1, axis=1)


def solve_svms(inputs: np.ndarray, signs: np.ndarray, c: float) -> np.ndarray:
    """A column of weights for each column of `signs`, under LinearSVC's squared hinge loss.

    All steps and phases share their inputs, so solving them together takes two matrix products an
    iteration. Successive samples are nearly collinear, and whitening by the Hessian at zero is
    what lets L-BFGS converge.
    """
    wide = inputs.astype(float)
    curvature, axes = np.linalg.eigh(2 * c * wide.T @ wide + np.eye(inputs.shape[1]))
    whitening = axes / np.sqrt(curvature)
    white = (wide @ whitening).astype(np.float32)

    def objective(flat: np.ndarray) -> tuple[float, np.ndarray]:
        weights = flat.reshape(inputs.shape[1], -1)
        shortfall = np.maximum(1 - signs * (white @ weights.astype(np.float32)), 0)
        ridge = weights / curvature[:, None]
        loss = (weights * ridge).sum() / 2 + c * np.square(shortfall).sum(dtype=float)
        return loss, (ridge - 2 * c * (white.T @ (signs * shortfall))).ravel()

    start = np.zeros(inputs.shape[1] * signs.shape[1])
    options = {"maxiter": _ITERATIONS, "ftol": 1e-5}
    found = minimize(objective, start, jac=True, method="L-BFGS-B", options=options)
    return whitening @ found.x.reshape(inputs.shape[1], -1)
