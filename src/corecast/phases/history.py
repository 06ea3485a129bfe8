"""What a predictor is given: samples and labels in time order, and when each label is known."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from corecast.phases.metrics import run_starts


@dataclass(frozen=True)
class History:
    features: np.ndarray
    labels: np.ndarray
    """Numbered from 0 as they first occur, so that a phase new in the test part comes last."""
    known_until: np.ndarray
    """At each sample, the last one whose label is known. It is -1 before the first."""

    def __len__(self) -> int:
        return len(self.labels)

    def before(self, sample: int) -> "History":
        """The part whose labels are known before `sample` is taken."""
        end = self.known_until[sample - 1] + 1
        return History(self.features[:end], self.labels[:end], self.known_until[:end])

    @cached_property
    def phases(self) -> int:
        return int(self.labels.max()) + 1

    @cached_property
    def latest(self) -> np.ndarray:
        """At each sample, the newest label that is known."""
        return self.labels[self.known_until.clip(0)]

    @cached_property
    def runs(self) -> "Runs":
        starts = run_starts(self.labels)
        return Runs(self.labels[starts], starts, np.diff(starts, append=len(self)))

    def windows(self, origins: np.ndarray, length: int) -> np.ndarray:
        """The features of the `length` samples up to each origin."""
        return self.features[(origins[:, None] + np.arange(1 - length, 1)).clip(0)]

    def ahead(self, origins: np.ndarray, horizon: int) -> np.ndarray:
        """The labels of the `horizon` samples after each origin."""
        return self.labels[origins[:, None] + np.arange(1, horizon + 1)]


@dataclass(frozen=True)
class Runs:
    """The labels, run-length encoded. The first and last runs are cut off by the trace's ends."""

    phase: np.ndarray
    start: np.ndarray
    duration: np.ndarray

    def __len__(self) -> int:
        return len(self.phase)

    @cached_property
    def by_phase(self) -> list[np.ndarray]:
        """The runs of each phase."""
        return [np.flatnonzero(self.phase == phase) for phase in range(self.phase.max() + 1)]

    @cached_property
    def previous_of_phase(self) -> np.ndarray:
        """For each run, the one before it in the same phase, or -1."""
        previous = np.full(len(self), -1)
        for runs in self.by_phase:
            previous[runs[1:]] = runs[:-1]
        return previous


def known_until(samples: int, window: int) -> np.ndarray:
    """`History.known_until` of a classifier that labels `window` samples at a time."""
    return np.arange(1, samples + 1) // window * window - 1
