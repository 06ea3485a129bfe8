"""A workload that is known only by what it is like, on some machines."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from corecast.cpu.advice.likeness import Likeness
from corecast.cpu.advice.market import Market
from corecast.cpu.advice.model.features import Design
from corecast.cpu.advice.predict import published_or_fitted
from corecast.cpu.advice.user_workload import UserWorkload
from corecast.cpu.models.gaussian.regression import Z90


@dataclass(frozen=True)
class Unmeasured:
    """Log speeds are relative to the machine at `reference`.

    One named workload is as uncertain as `predict` says. Several have the spread of the model's
    prior for them, moved to lie about their `mean`.
    """

    market: Market
    likeness: Likeness
    machines: pd.DataFrame
    mean: np.ndarray
    """From `likeness.mean_log_speed`."""
    reference: int

    @cached_property
    def workload(self) -> UserWorkload:
        one = self._design[[self.reference]]
        return UserWorkload(self.market, one, np.zeros(1), np.full(1, 1e-6), self.likeness)

    def quantiles(self) -> np.ndarray:
        """The estimate and the 5% and 95% points, as three columns."""
        middle, posterior = self.mean - self.mean[self.reference], self.workload.posterior
        if (variance := self._variance) is not None:
            apart = np.outer(np.sqrt(variance + variance[self.reference]), [-Z90, Z90])
        else:
            apart = posterior.quantiles(self._design)[:, 1:] - posterior.mean(self._design)[:, None]
        apart[self.reference] = 0
        return middle[:, None] + np.column_stack([0 * middle, apart])

    def sample(self, rows: np.ndarray, draws: int) -> np.ndarray:
        """Joint draws for the machines at these places, up to a constant for each draw."""
        rng = np.random.default_rng(0)
        if (variance := self._variance) is not None:
            return rng.normal(self.mean[rows], np.sqrt(variance[rows]), (draws, len(rows)))
        found = self.workload.posterior.sample(self._design[rows], draws, rng)
        return found - found.mean(axis=0) + self.mean[rows]

    @cached_property
    def _design(self) -> Design:
        return self.market.design(self.machines)

    @cached_property
    def _variance(self) -> np.ndarray | None:
        columns = np.flatnonzero(self.likeness.chosen)
        if self.likeness.is_kind or len(columns) > 1:
            return None
        return published_or_fitted(self.market, self.machines, columns).variance[:, 0]
