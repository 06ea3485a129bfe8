"""`rhythm`: a window predictor that knows how old each phase is and how the program repeats.

Extremely randomised trees (Geurts, Ernst and Wehenkel, 2006) and the repeats of `period` each give
chances [origin, step ahead, phase], and the forecast is

    argmax over phases of  sum_v (recent error rate of v + _ERROR_FLOOR) ** -_SHARPNESS chances[v]
"""

from typing import Any, ClassVar

import numpy as np
from scipy import sparse
from sklearn.ensemble import ExtraTreesRegressor

from corecast.phases.history import History
from corecast.phases.predictors.base import Protocol, WindowPredictor, one_hot
from corecast.phases.predictors.period import best_periods, repeat_past

TREES = 30
SHAPES = 12
"""The trees split on this many principal components of the future, not on all steps and phases."""
TRACK_RECORD = 200
"""How many finished forecasts decide the weights of the forest and the repeats."""

_ERROR_FLOOR, _SHARPNESS = 0.005, 4
"""One voter with half the errors of the others decides, unless all have hardly any."""
_FOREST_WEIGHT = 10
"""Times its weight: a repeat takes over only when it is clearly better."""
_SPAN = 8192  # samples whose inputs are built at once
_COUNTERS = 6  # principal components of the events that the trees see
_AVERAGES = (4, 16, 64)  # samples over which those are averaged


class Rhythm(WindowPredictor):
    """Extra trees on ages, periods and recent counters, in a vote with plain repeats of the past.

    Each voter's weight follows its recent errors. So where a program drifts away from what the
    forest was trained on, the repeats take over.
    """

    grid: ClassVar[dict[str, list[Any]]] = {"leaf": [5, 2, 20]}

    def __init__(self, protocol: Protocol, leaf: int = 5) -> None:
        self.protocol = protocol
        self.leaf = leaf

    def _fit(self, history: History, origins: np.ndarray, targets: np.ndarray) -> None:
        others = history.features[origins, 1:].astype(float)
        self.axes_ = _main_axes(others, _COUNTERS) if others.shape[1] > _COUNTERS else None
        spans = _spans(origins)
        inputs = np.vstack([self._inputs(history, s, self._repeats(history, s)) for s in spans])
        futures = one_hot(targets, self.phases_).reshape(len(origins), -1)
        self.forest_ = ExtraTreesRegressor(
            TREES, min_samples_leaf=self.leaf, max_features=0.3, random_state=self.protocol.seed
        ).fit(inputs, futures @ _main_axes(futures, SHAPES))
        is_leaf = [tree.tree_.children_left < 0 for tree in self.forest_.estimators_]
        self.first_nodes_ = np.cumsum([0, *map(len, is_leaf[:-1])])
        self.leaf_of_node_ = np.concatenate(is_leaf).cumsum() - 1
        leaves = self._leaves(inputs).T.tocsr()
        self.leaf_futures_ = leaves @ futures
        self.leaf_futures_ /= leaves.sum(axis=1)[:, None]

    def predict(self, history: History, origins: np.ndarray) -> np.ndarray:
        return np.vstack([self._vote(history, span) for span in _spans(origins)])

    def _vote(self, history: History, origins: np.ndarray) -> np.ndarray:
        horizon = self.protocol.horizon
        finished = (history.known_until[origins] - horizon + 1).clip(0)
        oldest = (finished - TRACK_RECORD).clip(0)
        span = np.arange(oldest[0], origins[-1] + 1)
        repeats = self._repeats(history, span)
        chances = self._leaves(self._inputs(history, span, repeats)) @ self.leaf_futures_ / TREES
        chances = chances.reshape(len(span), horizon, self.phases_)

        outcomes = history.ahead(np.arange(oldest[0], finished[-1]), horizon)
        forecasts = np.stack([chances.argmax(axis=2), *repeats])
        misses = (forecasts[:, : len(outcomes)] != outcomes).sum(axis=2)
        totals = np.pad(misses.cumsum(axis=1), [(0, 0), (1, 0)])
        recent = totals[:, finished - span[0]] - totals[:, oldest - span[0]]
        weights = (recent / (horizon * TRACK_RECORD) + _ERROR_FLOOR) ** -_SHARPNESS
        weights[0] *= _FOREST_WEIGHT

        rows = origins - span[0]
        votes = np.zeros((len(origins), horizon, max(self.phases_, forecasts.max() + 1)))
        votes[:, :, : self.phases_] = weights[0, :, None, None] * chances[rows]
        for weight, forecast in zip(weights[1:], forecasts[1:], strict=True):
            votes += weight[:, None, None] * one_hot(forecast[rows], votes.shape[2])
        return votes.argmax(axis=2)

    def _repeats(self, history: History, origins: np.ndarray) -> list[np.ndarray]:
        """The forecasts of each best period, and of the period 1, which is the last value."""
        periods = [*best_periods(history, origins).T, np.ones_like(origins)]
        return [repeat_past(history, origins, p, self.protocol.horizon) for p in periods]

    def _inputs(
        self, history: History, origins: np.ndarray, repeats: list[np.ndarray]
    ) -> np.ndarray:
        counters = history.windows(origins, max(_AVERAGES))
        if self.axes_ is not None:
            counters = np.dstack([counters[:, :, :1], counters[:, :, 1:] @ self.axes_])
        quarters = np.array_split(one_hot(repeats[1], self.phases_), min(4, repeats[1].shape[1]), 1)
        columns = [
            counters[:, -4:].reshape(len(origins), -1),
            counters[:, -16:-4, 0],
            *(counters[:, -length:].mean(axis=1) for length in _AVERAGES),
            *(quarter.mean(axis=1) for quarter in quarters),
            *_ages(history, origins, self.phases_),
        ]
        return np.column_stack(columns).astype(np.float32)

    def _leaves(self, inputs: np.ndarray) -> sparse.csr_array:
        """A row for each input, with a one for its leaf in each tree."""
        leaves = self.leaf_of_node_[self.forest_.apply(inputs) + self.first_nodes_].ravel()
        rows = (np.ones(len(leaves), np.float32), leaves, np.arange(0, len(leaves) + 1, TREES))
        return sparse.csr_array(rows, shape=(len(inputs), self.leaf_of_node_[-1] + 1))


def _ages(history: History, origins: np.ndarray, phases: int) -> list[np.ndarray]:
    """The current run's phase and age, earlier runs' lengths, and the time since each phase."""
    runs = history.runs
    run = np.searchsorted(runs.start, history.known_until[origins].clip(0), side="right") - 1
    age = origins - runs.start[run]
    same = runs.previous_of_phase[run]
    columns = [
        one_hot(runs.phase[run], phases),
        one_hot(runs.phase[(run - 1).clip(0)], phases),
        age,
        np.where(same >= 0, runs.duration[same] - age, -age),
        *(np.where(run >= back, runs.duration[(run - back).clip(0)], 0) for back in (1, 2, 3)),
    ]
    for of_phase in runs.by_phase[:phases]:
        seen = np.searchsorted(of_phase, run, side="right")
        last = of_phase[(seen - 1).clip(0)]
        began = np.where(seen > 0, origins - runs.start[last], origins)
        ended = np.where(last == run, 0, began - np.where(seen > 0, runs.duration[last], 0) + 1)
        columns += [began, ended]
    return columns


def _spans(origins: np.ndarray) -> list[np.ndarray]:
    return np.split(origins, np.flatnonzero(np.diff(origins // _SPAN)) + 1)


def _main_axes(points: np.ndarray, count: int) -> np.ndarray:
    centred = points - points.mean(axis=0)
    return np.linalg.eigh(centred.T @ centred)[1][:, -count:].astype(np.float32)
