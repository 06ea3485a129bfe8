"""`jump`: a statistical jump model (Bemporad et al., 2018) of log CPI and event rates.

It fits the model of `markov` and its labels in turn, and chooses the number of phases by minimum
description length (`merging`). `features` are [sample, feature], and `points` their transpose.
"""

from collections.abc import Iterator
from typing import Self

import numpy as np

from corecast.phases.classifiers.base import MAX_PHASES, Classifier
from corecast.phases.classifiers.markov import HiddenMarkovModel, floors, weights
from corecast.phases.classifiers.merging import (
    DRIFT,
    description_length,
    next_merge,
    running_median,
    too_rare,
)
from corecast.phases.features import log_features

MAX_EVENTS = 6
"""More would mostly repeat each other, and each costs time."""
SMOOTHING = (3, 15)
"""One search starts from each of these running medians: for short runs, and for faint phases."""

_BLOCK, _EVEN_BLOCKS, _ODD_BLOCKS = 250, 96, 24
"""The search sees at most these blocks of samples, so its time does not grow with the trace."""
_LEAST_SIGNAL = 0.25
"""An event whose lasting changes are below this share of its noise would only add noise."""


class JumpModel(Classifier):
    """Starts from too many phases and merges them one by one, down to a single phase.

    Of the labellings on the way whose phases all last and differ, it keeps the one with the
    shortest description.
    """

    features = staticmethod(log_features)
    drift: float = DRIFT
    model_: HiddenMarkovModel

    def fit(self, features: np.ndarray, cpi: np.ndarray | None = None) -> Self:
        self.columns_ = telling_columns(features)
        points = self._points(features)
        rows = _varied_blocks(points)
        self._fit(np.ascontiguousarray(points[:, rows]).T, points[0])
        if len(rows) < len(features):  # the blocks cut runs short, which lowers the penalties
            self.model_ = HiddenMarkovModel.of(points, _renumbered(self.model_.hindsight(points)))
        return self

    def _fit(self, features: np.ndarray, cpi: np.ndarray) -> None:
        points, rng = features.T, np.random.default_rng(self.random_state)
        count = max(MAX_PHASES, self.phases or 0) + 2
        starts = (_nearest_seeds(running_median(points, width), count, rng) for width in SMOOTHING)
        trials = (trial for labels in starts for trial in self._merges(points, labels))
        self.model_ = min(trials, key=lambda trial: trial[0])[1]
        self.setting_ = (
            f"{len(self.model_.penalties)} centres, penalty {self.model_.penalties.mean():.1f}"
        )

    def predict(self, features: np.ndarray) -> np.ndarray:
        return self.model_.causal(self._points(features))

    def hindsight(self, features: np.ndarray) -> np.ndarray:
        return self.model_.hindsight(self._points(features))

    def _points(self, features: np.ndarray) -> np.ndarray:
        return np.ascontiguousarray(features[:, self.columns_].T, np.float32)

    def _merges(
        self, points: np.ndarray, labels: np.ndarray
    ) -> Iterator[tuple[tuple[int, float], HiddenMarkovModel]]:
        """Each acceptable model, after its distance from the wanted count and its cost."""
        while True:
            labels = _renumbered(
                HiddenMarkovModel.of(points, _renumbered(labels)).hindsight(points)
            )
            model, count = HiddenMarkovModel.of(points, labels), labels.max() + 1
            rare = too_rare(labels) & (count > (self.phases or 1))
            if rare.any() and not rare.all():
                kept = HiddenMarkovModel(
                    model.centres[:, ~rare], model.scales[:, ~rare], model.penalties[~rare]
                )
                labels = kept.hindsight(points)
                continue
            pair, distinct = (
                next_merge(model, points, labels, self.drift) if count > 1 else ((0, 0), True)
            )
            if self.phases or (distinct and count <= MAX_PHASES and not rare.any()):
                labels = _renumbered(model.hindsight(points))
                model = HiddenMarkovModel.of(points, labels)
                surplus = labels.max() + 1 - (self.phases or 0)
                miss = (surplus * len(labels) if surplus > 0 else -surplus) if self.phases else 0
                yield (miss, description_length(model, points, labels)), model
                if labels.max() + 1 < count:
                    continue
            if count == 1:
                return
            labels = np.where(labels == pair[1], pair[0], labels)


def telling_columns(features: np.ndarray) -> np.ndarray:
    """CPI, and the events whose lasting changes stand out most from their noise."""
    events = features[: len(features) // 4 * 4, 1:]
    noise = np.median(np.abs(np.diff(events, axis=0)), axis=0) + floors(2)[1]
    lasting = np.median(events.reshape(len(events) // 4, 4, -1), axis=1).std(axis=0) / noise
    best = np.argsort(-lasting, kind="stable")[:MAX_EVENTS]
    return np.r_[0, 1 + np.sort(best[lasting[best] > _LEAST_SIGNAL])]


def _varied_blocks(points: np.ndarray) -> np.ndarray:
    """All samples, or of a long trace evenly spaced blocks and those that are least like them."""
    blocks = points.shape[1] // _BLOCK
    if blocks <= _EVEN_BLOCKS + _ODD_BLOCKS:
        return np.arange(points.shape[1])
    means = points[:, : blocks * _BLOCK].reshape(len(points), blocks, _BLOCK).mean(axis=2).T
    chosen = list(np.linspace(0, blocks - 1, _EVEN_BLOCKS).astype(int))
    nearest = np.min([np.abs(means - means[block]).sum(axis=1) for block in chosen], axis=0)
    for _ in range(_ODD_BLOCKS):
        chosen.append(nearest.argmax())
        nearest = np.minimum(nearest, np.abs(means - means[chosen[-1]]).sum(axis=1))
    return (np.unique(chosen)[:, None] * _BLOCK + np.arange(_BLOCK)).ravel()


def _nearest_seeds(points: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """A rough start: each seed is drawn by its squared distance from the earlier ones (Arthur and
    Vassilvitskii, 2007), and each sample joins the nearest."""
    noise = np.abs(np.diff(points)).mean(axis=1) + floors(len(points))
    rows = points.T * (weights(len(points)) ** 0.5 / noise)
    labels, nearest = np.zeros(len(rows), int), np.full(len(rows), 1e9)
    for label in range(count):
        if nearest.any():
            seed = rows[rng.choice(len(rows), p=nearest / nearest.sum())]
            squares = np.square(rows - seed).sum(axis=1)
            labels[squares < nearest], nearest = label, np.minimum(nearest, squares)
    return labels


def _renumbered(labels: np.ndarray) -> np.ndarray:
    """Without gaps in the numbers, in the same order."""
    return (np.cumsum(np.bincount(labels) > 0) - 1)[labels]
