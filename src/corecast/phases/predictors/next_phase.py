"""Which phase follows a run: the paper's GHT and SVM. Its LSTM is in `lstm`."""

from abc import abstractmethod
from collections import ChainMap
from typing import Any, ClassVar

import numpy as np
from sklearn.svm import SVC

from corecast.phases.history import Runs
from corecast.phases.predictors.base import ChangePredictor, Protocol, one_hot

DEPTH = 10


class NextPhasePredictor(ChangePredictor):
    depth: int

    def predict(self, runs: Runs, which: np.ndarray) -> np.ndarray:
        scores = self._scores(runs, which).astype(float)
        # A run never follows one of its own phase.
        scores[one_hot(runs.phase[which], scores.shape[1]) > 0] = -np.inf
        return scores.argmax(axis=1)

    def error(self, runs: Runs, which: np.ndarray) -> float:
        return float(np.mean(self.predict(runs, which) != runs.phase[which + 1]))

    @abstractmethod
    def _scores(self, runs: Runs, which: np.ndarray) -> np.ndarray:
        """For each run, a column for each phase; the highest is forecast."""

    def _recent(self, runs: Runs, which: np.ndarray) -> np.ndarray:
        """The phases of the `depth` runs up to each one, with -1 before the first."""
        back = which[:, None] + np.arange(1 - self.depth, 1)
        return np.where(back >= 0, runs.phase[back.clip(0)], -1)


class HistoryTable(NextPhasePredictor):
    """What followed the same phases last time. As in hardware, it goes on learning as it runs.

    A sequence that is not in the table gets the phase before the current one.
    """

    grid: ClassVar[dict[str, list[Any]]] = {"depth": [DEPTH, 2, 5]}

    def __init__(self, protocol: Protocol, depth: int = DEPTH) -> None:
        self.protocol = protocol
        self.depth = depth

    def _fit(self, runs: Runs, which: np.ndarray) -> None:
        self.trained_on_ = len(runs) - 1
        self.table_ = {self._key(runs, run): runs.phase[run + 1] for run in range(len(runs) - 1)}

    def _scores(self, runs: Runs, which: np.ndarray) -> np.ndarray:
        table, forecasts = ChainMap({}, self.table_), []
        for run in range(self.trained_on_, which.max() + 1):
            table[self._key(runs, run - 1)] = runs.phase[run]
            forecasts.append(table.get(self._key(runs, run), runs.phase[run - 1]))
        chosen = np.array(forecasts)[which - self.trained_on_]
        return one_hot(chosen, max(self.phases_, chosen.max() + 1))

    def _key(self, runs: Runs, run: int) -> bytes:
        return runs.phase[max(run + 1 - self.depth, 0) : run + 1].tobytes()


class PolynomialSvm(NextPhasePredictor):
    grid: ClassVar[dict[str, list[Any]]] = {"depth": [DEPTH, 5], "c": [1.0, 10.0]}

    def __init__(self, protocol: Protocol, depth: int = DEPTH, c: float = 1.0) -> None:
        self.protocol = protocol
        self.depth = depth
        self.c = c

    def _fit(self, runs: Runs, which: np.ndarray) -> None:
        self.svm_ = SVC(C=self.c, kernel="poly", coef0=1)
        self.svm_.fit(self._inputs(runs, which), runs.phase[which + 1])

    def _scores(self, runs: Runs, which: np.ndarray) -> np.ndarray:
        # Programs repeat themselves, so few of the sequences differ.
        _, first, same = np.unique(
            self._recent(runs, which), axis=0, return_index=True, return_inverse=True
        )
        votes = self.svm_.decision_function(self._inputs(runs, which[first]))[same]
        scores = np.full((len(which), self.phases_), -np.inf)
        scores[:, self.svm_.classes_] = votes if votes.ndim == 2 else np.c_[-votes, votes]
        return scores

    def _inputs(self, runs: Runs, which: np.ndarray) -> np.ndarray:
        return one_hot(self._recent(runs, which), self.phases_).reshape(len(which), -1)
