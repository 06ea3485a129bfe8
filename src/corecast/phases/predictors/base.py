"""What the two families of predictors do.

Both are fitted to a history that ends before the test part. They then get the whole history, of
which they may use, at each moment, only what is known by then.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator

from corecast.phases.history import History, Runs


@dataclass(frozen=True)
class Protocol:
    """The settings that all predictors share."""

    history: int = 20
    horizon: int = 20
    max_windows: int = 20_000
    max_transitions: int = 5_000
    lstm_steps: int = 3_000
    tune: bool = False
    seed: int = 0


class Predictor(BaseEstimator, ABC):
    protocol: Protocol
    trained_on_: int
    grid: ClassVar[dict[str, list[Any]]] = {}
    """What a search on the validation part tries, with the default first."""

    def __init__(self, protocol: Protocol) -> None:
        self.protocol = protocol

    @abstractmethod
    def fit(self, history: History) -> Self: ...

    def _at_most(self, cap: int, first: int, end: int) -> np.ndarray:
        """The numbers in a range, or a seeded draw of `cap` of them."""
        rows = np.arange(first, end)
        if len(rows) > cap:
            rows = np.sort(np.random.default_rng(self.protocol.seed).choice(rows, cap, False))
        self.trained_on_ = len(rows)
        return rows


class WindowPredictor(Predictor):
    """At an origin t, forecasts the labels of samples t + 1 to t + horizon."""

    def fit(self, history: History) -> Self:
        rules = self.protocol
        origins = self._at_most(rules.max_windows, rules.history - 1, len(history) - rules.horizon)
        self.phases_ = history.phases
        self._fit(history, origins, history.ahead(origins, rules.horizon))
        return self

    @abstractmethod
    def _fit(self, history: History, origins: np.ndarray, targets: np.ndarray) -> None: ...

    @abstractmethod
    def predict(self, history: History, origins: np.ndarray) -> np.ndarray:
        """One row of labels for each origin. The origins rise."""

    def _flat_windows(self, history: History, origins: np.ndarray) -> np.ndarray:
        return history.windows(origins, self.protocol.history).reshape(len(origins), -1)


class ChangePredictor(Predictor):
    """When a run is first seen, forecasts one thing about it: its duration or its successor."""

    def fit(self, history: History) -> Self:
        runs = history.runs
        self.phases_ = history.phases
        # The first run began before the trace, and the last has not ended.
        self._fit(runs, self._at_most(self.protocol.max_transitions, 1, len(runs) - 1))
        return self

    @abstractmethod
    def _fit(self, runs: Runs, which: np.ndarray) -> None: ...

    @abstractmethod
    def predict(self, runs: Runs, which: np.ndarray) -> np.ndarray:
        """A value for runs that training did not see end, from their phases and earlier runs."""

    @abstractmethod
    def error(self, runs: Runs, which: np.ndarray) -> float:
        """The mean error on runs that have ended."""


def one_hot(labels: np.ndarray, phases: int) -> np.ndarray:
    """A further axis of zeros and ones. A phase that training never saw is all zeros."""
    return (labels[..., None] == np.arange(phases)).astype(np.float32)
