"""The paper's linear regression: least absolute deviations with an L1 penalty.

    minimise  mean_i |y[i] - x[i] . w - intercept[workload of i]| + l1 * sum_j |w[j]|

where y is relative runtime over its standard deviation. The intercepts are not penalised: the
penalty would outweigh the few rows of a new workload and so discard its measurements.
"""

import copy
from dataclasses import dataclass

import numpy as np
import pandas as pd

from corecast.cpu.models.base import RuntimeModel
from corecast.cpu.models.encoding import PaperEncoder

_MAX_ITERATIONS = 200
_TOLERANCE = 1e-4
"""Iterating stops when the loss falls by less than this share."""
_SMALLEST = 1e-4
"""Keeps the weights 1 / |residual| finite."""
_NEGLIGIBLE_SHARE = 0.01
"""New rows up to this share of all change the slopes, and so the error, by under 1%."""


@dataclass(kw_only=True)
class LinearModel(RuntimeModel):
    l1: float = 0.01

    def _fit(self, rows: pd.DataFrame, targets: np.ndarray) -> None:
        self.encoder_ = PaperEncoder().fit(rows)
        scale = targets.std() or 1.0
        machine_of, _ = pd.factorize(rows["configuration"])
        weights, intercepts = _least_absolute_deviations(
            self.encoder_.machines(rows.iloc[np.unique(machine_of, return_index=True)[1]]),
            machine_of,
            self.encoder_.workload_codes(rows),
            targets / scale,
            self.l1,
        )
        self.coef_, self.intercepts_ = weights * scale, intercepts * scale

    def _builds_on_its_fit(self) -> bool:
        return True

    def extended(self, rows: pd.DataFrame, relative_runtime: np.ndarray) -> RuntimeModel:
        if len(rows) > _NEGLIGIBLE_SHARE * len(self.targets_):
            return super().extended(rows, relative_runtime)
        # With the slopes fixed, the best intercept is the median residual.
        intercept = np.median(relative_runtime - self.encoder_.machines(rows) @ self.coef_)
        model = copy.copy(self)
        model.intercepts_ = np.append(self.intercepts_, intercept)
        return model

    def predict(self, rows: pd.DataFrame) -> np.ndarray:
        intercepts = self.intercepts_[self.encoder_.workload_codes(rows)]
        return self.encoder_.machines(rows) @ self.coef_ + intercepts


def _least_absolute_deviations(
    machines: np.ndarray, machine_of: np.ndarray, groups: np.ndarray, targets: np.ndarray, l1: float
) -> tuple[np.ndarray, np.ndarray]:
    """Iteratively reweighted least squares, which is far quicker here than a linear program.

    Target i has the features `machines[machine_of[i]]` and the intercept `groups[i]`. A machine has
    a target for each workload, so the normal equations are summed machine by machine.
    """
    count, width, shape = len(targets), machines.shape[1], (len(machines), groups.max() + 1)
    cell = np.ravel_multi_index((machine_of, groups), shape)
    row_weights, penalty, loss = np.ones(count), np.full(width, _SMALLEST), np.inf
    for _ in range(_MAX_ITERATIONS):
        cells = np.bincount(cell, row_weights, shape[0] * shape[1]).reshape(shape)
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
