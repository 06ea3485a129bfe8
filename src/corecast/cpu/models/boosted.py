"""Gradient-boosted trees (Friedman, 2001): what a practitioner would try first.

    log(1 + relative runtime) = F(machine, workload),   F a sum of regression trees

The trees know a workload by the mean and the deviation of its training values, and by whether it
is parallel. A column for each workload is no more exact, and takes twice as long.

A new workload starts as a weighted mean of the known ones, and further trees learn the rest:

    log(1 + relative runtime) = sum_k weight[k] F(machine, k) + level + G(machine)
"""

import copy
from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.ensemble import GradientBoostingRegressor, HistGradientBoostingRegressor

from corecast.cpu.models.base import RuntimeModel
from corecast.cpu.models.encoding import PaperEncoder
from corecast.cpu.models.resemblance import are_parallel, resemblance

_LEAF_ROWS = 3
"""A new workload may have only a few rows."""


@dataclass(kw_only=True)
class BoostedTrees(RuntimeModel):
    """With `fine_tune_trees` at 0, `extended` trains anew."""

    trees: int = 100
    learning_rate: float = 0.25
    fine_tune_trees: int = 30

    def _fit(self, rows: pd.DataFrame, targets: np.ndarray) -> None:
        self.encoder_ = PaperEncoder().fit(rows)
        self.parallel_, y = are_parallel(rows), np.log1p(targets)
        by_workload = pd.Series(y).groupby(self.encoder_.workload_codes(rows))
        self.workloads_ = np.c_[by_workload.mean(), by_workload.std(ddof=0), self.parallel_]
        # Neighbouring rows fall into the same bins, and each sum would wait for the one before.
        order = np.random.default_rng(self.random_state).permutation(len(rows))
        self.trees_ = HistGradientBoostingRegressor(
            max_iter=self.trees,
            learning_rate=self.learning_rate,
            min_samples_leaf=_LEAF_ROWS,
            early_stopping=False,
            random_state=self.random_state,
        ).fit(self._features(rows)[order], y[order])
        self.profiles_: dict[bytes, np.ndarray] = {}
        self.weights_ = np.zeros(len(self.parallel_))
        self.new_trees_: GradientBoostingRegressor | None = None

    def _builds_on_its_fit(self) -> bool:
        return self.fine_tune_trees > 0

    def extended(self, rows: pd.DataFrame, relative_runtime: np.ndarray) -> RuntimeModel:
        if not self._builds_on_its_fit():
            return super().extended(rows, relative_runtime)
        machines, y = self.encoder_.machines(rows), np.log1p(relative_runtime)
        profiles = self._profiles(machines)
        residuals = y[:, None] - profiles
        tuned = copy.copy(self)
        tuned.weights_ = resemblance(rows, residuals - np.median(residuals, axis=0), self.parallel_)
        start = profiles @ tuned.weights_
        tuned.new_trees_ = GradientBoostingRegressor(
            n_estimators=self.fine_tune_trees,
            learning_rate=self.learning_rate,
            min_samples_leaf=_LEAF_ROWS,
            random_state=self.random_state,
        ).fit(np.column_stack([machines, start]), y - start)
        return tuned

    def predict(self, rows: pd.DataFrame) -> np.ndarray:
        if self.new_trees_ is None:
            return np.expm1(self.trees_.predict(self._features(rows)))
        machines = self.encoder_.machines(rows)
        start = self._profiles(machines) @ self.weights_
        return np.expm1(start + self.new_trees_.predict(np.column_stack([machines, start])))

    def _features(self, rows: pd.DataFrame) -> np.ndarray:
        workloads = self.workloads_[self.encoder_.workload_codes(rows)]
        return np.column_stack([self.encoder_.machines(rows), workloads])

    def _profiles(self, machines: np.ndarray) -> np.ndarray:
        """F, with a row for each machine and a column for each known workload.

        Draws ask about the same machines again and again, so the rows are kept.
        """
        keys, count = [machine.tobytes() for machine in machines], len(self.parallel_)
        if new := [row for row, key in enumerate(keys) if key not in self.profiles_]:
            pairs = np.repeat(machines[new], count, axis=0), np.tile(self.workloads_, (len(new), 1))
            values = self.trees_.predict(np.hstack(pairs)).reshape(len(new), count)
            self.profiles_.update(zip((keys[row] for row in new), values, strict=True))
        return np.array([self.profiles_[key] for key in keys])
