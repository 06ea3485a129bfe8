"""What every classifier does, and the paper's way of choosing the number of phases."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Self, TypeVar

import numpy as np

from corecast.phases.features import scaled_features

MAX_PHASES = 10
WORTHWHILE = 0.95
"""One more phase has to bring the CCoV below this share of what it was."""

_BLOCK = 250
_MAX_BLOCKS = 200

Model = TypeVar("Model")


class Classifier(ABC):
    """Labels samples with whole numbers from 0. `phases` fixes their count, where there is one."""

    setting_: str
    """What `fit` chose, in words."""
    window_ = 1
    """Samples are labelled in groups of this size, when the group's last one is taken."""
    features = staticmethod(scaled_features)
    """From samples, and how many of them to learn a scaling from, to what `fit` takes."""

    def __init__(self, phases: int | None = None, random_state: int = 0) -> None:
        self.phases = phases
        self.random_state = random_state

    def fit(self, features: np.ndarray, cpi: np.ndarray) -> Self:
        """Learn from features, whose first is CPI. The raw CPI judges each setting."""
        rows = _spread_blocks(len(features))
        self._fit(features[rows].astype(float), cpi[rows])
        return self

    @abstractmethod
    def _fit(self, features: np.ndarray, cpi: np.ndarray) -> None: ...

    @abstractmethod
    def predict(self, features: np.ndarray) -> np.ndarray:
        """Labels of samples in time order. None depends on a sample after its own group."""

    def hindsight(self, features: np.ndarray) -> np.ndarray:
        """Labels of a finished trace, for which later samples may be used too."""
        return self.predict(features)

    def _grow(self, attempt: Callable[[int], tuple[float, Model]]) -> tuple[float, Model]:
        """Add phases while each is worthwhile. `attempt` gives a count's CCoV and model."""
        if self.phases:
            return attempt(self.phases)
        best = attempt(2)
        for count in range(3, MAX_PHASES + 1):
            trial = attempt(count)
            if trial[0] >= WORTHWHILE * best[0]:
                break
            best = trial
        return best


def _spread_blocks(samples: int) -> np.ndarray:
    """All rows, or of a long trace 50,000 in evenly spaced blocks, which keep their runs."""
    if samples <= _BLOCK * _MAX_BLOCKS:
        return np.arange(samples)
    starts = np.linspace(0, samples - _BLOCK, _MAX_BLOCKS).astype(int)
    return (starts[:, None] + np.arange(_BLOCK)).ravel()
