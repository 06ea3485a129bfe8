"""The paper's linear regression with MAE loss."""

import numpy as np
import pandas as pd
from scipy import sparse

from corecast.cpu.models.base import RuntimeModel
from corecast.cpu.models.encoding import PaperEncoder

_MAX_ITERATIONS = 200
_TOLERANCE = 1e-4
_SMALLEST = 1e-4


class LinearModel(RuntimeModel):
    """Least absolute deviations on standardized runtime, with an L1 penalty.

    Each workload's one-hot weight is its intercept and is not penalised: the penalty would
    outweigh the few rows of a new workload and so discard its measurements.
    """

    def __init__(self, l1: float = 0.01, random_state: int = 0) -> None:
        self.l1 = l1
        self.random_state = random_state

    def _fit(self, rows: pd.DataFrame, targets: np.ndarray) -> None:
        self.encoder_ = PaperEncoder().fit(rows)
        scale = targets.std() or 1.0
        weights, intercepts = _least_absolute_deviations(
            self.encoder_.machines(rows),
            self.encoder_.workload_codes(rows),
            targets / scale,
            self.l1,
        )
        self.coef_, self.intercepts_ = weights * scale, intercepts * scale

    def predict(self, rows: pd.DataFrame) -> np.ndarray:
        intercepts = self.intercepts_[self.encoder_.workload_codes(rows)]
        return self.encoder_.machines(rows) @ self.coef_ + intercepts


def _least_absolute_deviations(
    features: np.ndarray, groups: np.ndarray, targets: np.ndarray, l1: float
) -> tuple[np.ndarray, np.ndarray]:
    """Iteratively reweighted least squares, which is far quicker here than a linear program."""
    # A machine has one row for each workload, so the normal equations are summed per machine.
    machine_of, _ = pd.factorize(pd.util.hash_pandas_object(pd.DataFrame(features), index=False))
    machines = features[np.unique(machine_of, return_index=True)[1]]
    count, width = features.shape
    row_weights, penalty, loss = np.ones(count), np.full(width, _SMALLEST), np.inf
    for _ in range(_MAX_ITERATIONS):
        cells = sparse.coo_array((row_weights, (machine_of, groups))).toarray()
        weighted = row_weights * targets
        cross = machines.T @ cells
        own = (machines.T * cells.sum(axis=1)) @ machines + np.diag(penalty)
        solution = np.linalg.solve(
            np.block([[own, cross], [cross.T, np.diag(cells.sum(axis=0))]]),
            np.r_[machines.T @ np.bincount(machine_of, weighted), np.bincount(groups, weighted)],
        )
        weights, intercepts = solution[:width], solution[width:]
        errors = np.abs(targets - (machines @ weights)[machine_of] - intercepts[groups])
        previous, loss = loss, errors.mean() + l1 * np.abs(weights).sum()
        if previous - loss <= _TOLERANCE * loss:
            break
        row_weights = 1 / np.maximum(errors, _SMALLEST)
        penalty = _SMALLEST + count * l1 / np.maximum(np.abs(weights), _SMALLEST**2)
    return weights, intercepts
