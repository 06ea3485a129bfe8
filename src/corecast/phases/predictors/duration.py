"""How long a run lasts: the paper's LV, LR, SVM and MLP, each with the inputs that it gives."""

from abc import abstractmethod
from typing import Any, ClassVar

import numpy as np
from sklearn.linear_model import LinearRegression
from sklearn.neural_network import MLPRegressor
from sklearn.svm import LinearSVR

from corecast.phases.history import Runs
from corecast.phases.predictors.base import ChangePredictor, Protocol, one_hot


class DurationPredictor(ChangePredictor):
    def _fit(self, runs: Runs, which: np.ndarray) -> None:
        self.usual_ = float(np.median(runs.duration[which]))

    def error(self, runs: Runs, which: np.ndarray) -> float:
        return float(np.abs(self.predict(runs, which) - runs.duration[which]).mean())

    def _own_durations(self, runs: Runs, which: np.ndarray, count: int) -> np.ndarray:
        """Of the last runs in the same phase, newest first. The oldest fills any gaps."""
        columns, run = [np.full(len(which), self.usual_)], which
        for _ in range(count):
            run = np.where(run >= 0, runs.previous_of_phase[run], -1)
            columns.append(np.where(run >= 0, runs.duration[run], columns[-1]))
        return np.column_stack(columns[1:])


class LastDuration(DurationPredictor):
    def predict(self, runs: Runs, which: np.ndarray) -> np.ndarray:
        return self._own_durations(runs, which, 1)[:, 0].round()


class _Regression(DurationPredictor):
    own: int
    """How many durations of the same phase are inputs."""
    others = 0
    """How many of the latest runs, of any phase, are inputs with their phase and duration."""

    @abstractmethod
    def _regressor(self) -> Any: ...

    def _fit(self, runs: Runs, which: np.ndarray) -> None:
        super()._fit(runs, which)
        self.scale_ = float(runs.duration[which].std()) or 1.0
        targets = self._scaled(runs.duration[which])
        self.regressor_ = self._regressor().fit(self._inputs(runs, which), targets)

    def predict(self, runs: Runs, which: np.ndarray) -> np.ndarray:
        scaled = self.regressor_.predict(self._inputs(runs, which))
        return (scaled * self.scale_ + self.usual_).round().clip(1)

    def _inputs(self, runs: Runs, which: np.ndarray) -> np.ndarray:
        columns = [self._scaled(self._own_durations(runs, which, self.own))]
        for back in range(1, self.others + 1):
            run = which - back
            columns.append(
                self._scaled(np.where(run >= 0, runs.duration[run.clip(0)], self.usual_))
            )
            columns.append(one_hot(runs.phase[(run + 1).clip(0)], self.phases_))
        return np.column_stack(columns)

    def _scaled(self, durations: np.ndarray) -> np.ndarray:
        return (durations - self.usual_) / self.scale_


class LinearDuration(_Regression):
    grid: ClassVar[dict[str, list[Any]]] = {"own": [5, 1, 3, 10]}

    def __init__(self, protocol: Protocol, own: int = 5) -> None:
        self.protocol = protocol
        self.own = own

    def _regressor(self) -> Any:
        return LinearRegression()


class SvmDuration(_Regression):
    grid: ClassVar[dict[str, list[Any]]] = {"own": [1, 5], "others": [5, 1]}

    def __init__(self, protocol: Protocol, own: int = 1, others: int = 5) -> None:
        self.protocol = protocol
        self.own = own
        self.others = others

    def _regressor(self) -> Any:
        return LinearSVR(random_state=self.protocol.seed)


class MlpDuration(_Regression):
    grid: ClassVar[dict[str, list[Any]]] = {"own": [3, 5], "others": [1, 5]}

    def __init__(self, protocol: Protocol, own: int = 3, others: int = 1) -> None:
        self.protocol = protocol
        self.own = own
        self.others = others

    def _regressor(self) -> Any:
        return MLPRegressor(
            hidden_layer_sizes=(32,), solver="lbfgs", alpha=0.1, random_state=self.protocol.seed
        )
