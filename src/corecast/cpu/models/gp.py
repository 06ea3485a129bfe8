"""Gaussian processes on log(1 + relative runtime). The equations are in `gaussian`."""

import copy
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from corecast.cpu.models.base import RuntimeModel
from corecast.cpu.models.gaussian.features import hashes
from corecast.cpu.models.gaussian.posterior import LEAST_NOISE, Posterior
from corecast.cpu.models.gaussian.prior import Components
from corecast.cpu.models.gaussian.prior_fit import fit_prior
from corecast.cpu.models.gaussian.profiles import Profiles
from corecast.cpu.models.gaussian.regression import Z90
from corecast.cpu.models.gaussian.suite import SuiteGP


@dataclass
class KnownWorkloads:
    """The training workloads, as seen by one that is new."""

    suite: SuiteGP
    rows: pd.DataFrame
    log_runtime: np.ndarray
    seed: int

    @cached_property
    def components(self) -> Components:
        return fit_prior(self._training, self.seed).components

    def profiles(self, rows: pd.DataFrame) -> Profiles:
        """Draws ask about the same machines again and again, so their profiles are kept."""
        names = hashes(rows["configuration"])
        if (is_new := ~np.isin(names, self._kept.machine)).any():
            self._kept += self._estimated(rows[is_new].drop_duplicates("configuration"))
        return self._kept[pd.Index(self._kept.machine).get_indexer(names)]

    @cached_property
    def _training(self) -> Profiles:
        return self._estimated(self.rows.drop_duplicates("configuration"))

    @cached_property
    def _kept(self) -> Profiles:
        return self._training

    @cached_property
    def _measured(self) -> pd.DataFrame:
        table = self.rows.assign(value=self.log_runtime)
        wide = table.pivot(index="configuration", columns="workload", values="value")
        return wide[self.suite.workloads]

    def _estimated(self, rows: pd.DataFrame) -> Profiles:
        points, estimates = self.suite.space.points(rows), self.suite.predict(rows)
        return Profiles.of(rows["configuration"], points, estimates, self._measured)


@dataclass(kw_only=True)
class GaussianProcess(RuntimeModel):
    sample_size: int = 600
    """The number of training configurations that set the hyperparameters."""

    def _fit(self, rows: pd.DataFrame, targets: np.ndarray) -> None:
        suite = SuiteGP.fit(rows, np.log1p(targets), self.sample_size, self.random_state)
        self.known_ = KnownWorkloads(suite, rows, np.log1p(targets), self.random_state)
        self.new_: Posterior | None = None

    def _builds_on_its_fit(self) -> bool:
        return True

    def extended(self, rows: pd.DataFrame, relative_runtime: np.ndarray) -> RuntimeModel:
        model, noise = copy.copy(self), np.full(len(rows), LEAST_NOISE)
        profiles = self.known_.profiles(rows)
        model.new_ = Posterior.fit(
            self.known_.components, profiles, np.log1p(relative_runtime), noise
        )
        return model

    def predict(self, rows: pd.DataFrame) -> np.ndarray:
        return self.predict_interval(rows)[:, 0]

    def predict_interval(self, rows: pd.DataFrame) -> np.ndarray:
        suite, logs = self.known_.suite, np.empty((len(rows), 3))
        columns = pd.Index(suite.workloads).get_indexer(rows["workload"])
        new = columns < 0
        if new.any():
            if self.new_ is None:
                raise ValueError(f"unknown workload {rows['workload'][new].iloc[0]}")
            logs[new] = self.new_.quantiles(self.known_.profiles(rows[new]))
        if not new.all():
            old = rows[~new]
            mean, variance = suite.predict(old.drop_duplicates("configuration"))
            at = pd.factorize(old["configuration"])[0], columns[~new]
            logs[~new] = mean[at][:, None] + np.outer(np.sqrt(variance[at]), [0, -Z90, Z90])
        return np.expm1(logs)
