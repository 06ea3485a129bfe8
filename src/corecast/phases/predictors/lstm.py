"""The paper's two LSTMs: 128 cells over counter windows, and 40 over recent phases."""

from typing import Any, ClassVar

import numpy as np

from corecast.phases.history import History, Runs
from corecast.phases.predictors.base import Protocol, WindowPredictor, one_hot
from corecast.phases.predictors.lstm_network import LstmNetwork
from corecast.phases.predictors.next_phase import DEPTH, NextPhasePredictor


class WindowLstm(WindowPredictor):
    grid: ClassVar[dict[str, list[Any]]] = {"cells": [128, 32]}

    def __init__(self, protocol: Protocol, cells: int = 128) -> None:
        self.protocol = protocol
        self.cells = cells

    def _fit(self, history: History, origins: np.ndarray, targets: np.ndarray) -> None:
        windows = history.windows(origins, self.protocol.history)
        self.network_ = LstmNetwork(self.cells, self.protocol.lstm_steps, self.protocol.seed)
        self.network_.fit(windows, targets, self.phases_)

    def predict(self, history: History, origins: np.ndarray) -> np.ndarray:
        return self.network_.logits(history.windows(origins, self.protocol.history)).argmax(axis=2)


class NextPhaseLstm(NextPhasePredictor):
    grid: ClassVar[dict[str, list[Any]]] = {"cells": [40, 16]}
    depth = DEPTH

    def __init__(self, protocol: Protocol, cells: int = 40) -> None:
        self.protocol = protocol
        self.cells = cells

    def _fit(self, runs: Runs, which: np.ndarray) -> None:
        self.network_ = LstmNetwork(self.cells, self.protocol.lstm_steps, self.protocol.seed)
        self.network_.fit(self._inputs(runs, which), runs.phase[which + 1, None], self.phases_)

    def _scores(self, runs: Runs, which: np.ndarray) -> np.ndarray:
        return self.network_.logits(self._inputs(runs, which))[:, 0]

    def _inputs(self, runs: Runs, which: np.ndarray) -> np.ndarray:
        return one_hot(self._recent(runs, which), self.phases_)
