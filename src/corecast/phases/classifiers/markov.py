"""Phases as a hidden Markov model with Student-t noise, estimated from labelled samples.

Points are [feature, sample], in natural logarithms, with CPI first. Losses are in nats.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from corecast.phases.classifiers.viterbi import best_path, path_costs
from corecast.phases.metrics import run_lengths, run_starts

FREEDOM = 4
CPI_FLOOR, EVENT_FLOOR = 0.015, 0.1
"""The least noise assumed. Finer differences are real, but of no interest."""
OUTLIER_LOSS = 3.0
"""No feature loses more, so a sample far from every phase pulls towards none."""
PRICE = 1.2
"""Times the surprise of entering a phase, since real noise is not independent."""

_STEPS_PER_NAT = 16
_PRIOR_SAMPLES = 8


def floors(features: int) -> np.ndarray:
    return np.array([CPI_FLOOR, *[EVENT_FLOOR] * (features - 1)], np.float32)


def weights(features: int) -> np.ndarray:
    """The other events together weigh as much as CPI, as they tend to move with each other."""
    return np.array([1, *[1 / max(features - 1, 1)] * (features - 1)], np.float32)


def loss(offsets: np.ndarray, scales: np.ndarray) -> np.ndarray:
    """The Student-t's negative log density, up to a constant, and at most OUTLIER_LOSS."""
    tail = np.log1p(np.square(offsets / scales) / FREEDOM)
    return np.minimum((FREEDOM + 1) / 2 * tail + np.log(scales), OUTLIER_LOSS)


@dataclass(frozen=True)
class Markov:
    centres: np.ndarray
    scales: np.ndarray
    """Both are [feature, phase]."""
    prices: np.ndarray
    """Of entering each phase: the rarer that is, the dearer."""

    @classmethod
    def of(cls, points: np.ndarray, labels: np.ndarray) -> Self:
        """A few rounds of EM for each phase's t. Every number up to the highest must be a label."""
        members = (labels[:, None] == np.arange(labels.max() + 1)).astype(np.float32)
        sizes, floor = members.sum(axis=0), floors(len(points))[:, None]
        trust = np.ones_like(points)
        for _ in range(4):
            centres = (trust * points) @ members / (trust @ members)
            squares = np.square(points - centres @ members.T)
            sums = (trust * squares) @ members
            pooled = sums.sum(axis=1, keepdims=True) / len(labels)
            variances = (sums + _PRIOR_SAMPLES * pooled) / (trust @ members + _PRIOR_SAMPLES)
            variances += floor**2
            trust = (FREEDOM + 1) / (FREEDOM + squares / (variances @ members.T))
        runs = np.bincount(labels[run_starts(labels)], minlength=len(sizes))
        return cls(centres, np.sqrt(variances), PRICE * np.log(1 + len(labels) / runs))

    def losses(self, points: np.ndarray) -> np.ndarray:
        """[phase, sample]."""
        total = np.zeros((len(self.prices), points.shape[1]), np.float32)
        for values, centres, scales, weight in zip(
            points, self.centres, self.scales, weights(len(points)), strict=True
        ):
            total += weight * loss(values - centres[:, None], scales[:, None])
        return total

    def own_loss(self, points: np.ndarray, labels: np.ndarray) -> float:
        each = loss(points - self.centres[:, labels], self.scales[:, labels])
        return float(weights(len(points)) @ each.sum(axis=1, dtype=float))

    def causal(self, points: np.ndarray) -> np.ndarray:
        """Where the best path up to each sample ends. No label depends on a later sample."""
        return self._costs(points)[0].argmin(axis=0)

    def hindsight(self, points: np.ndarray) -> np.ndarray:
        """The best path through all samples, in which no run is a single sample."""
        costs, prices = self._costs(points)
        path = best_path(costs, prices)
        lengths = run_lengths(path)
        lasting = np.repeat(lengths > 1, lengths)
        if not lasting.any():
            return 0 * path
        # A sample that straddles two phases can resemble a third. It joins the earlier one.
        source = np.maximum.accumulate(np.where(lasting, np.arange(len(path)), lasting.argmax()))
        return path[source]

    def _costs(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        losses = self.losses(points)
        losses -= losses.min(axis=0)
        # One sample never pays for a visit to another phase and the way back.
        np.minimum(losses, 0.9 * (self.prices + self.prices.min())[:, None], out=losses)
        steps, prices = (
            (_STEPS_PER_NAT * x).round().astype(np.int16) for x in (losses, self.prices)
        )
        return path_costs(steps, prices), prices
