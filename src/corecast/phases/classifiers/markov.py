"""Phases as a hidden Markov model with Student-t noise, estimated from labelled samples.

The labels z minimise, by the Viterbi algorithm,

    sum_t sum_f weight[f] loss(x[f, t] - centre[f, z_t], scale[f, z_t])
        + sum of penalty[z_t] over the samples t at which the phase changes

with penalty[k] = PENALTY log(1 + samples / runs of k). Points x are [feature, sample], in natural
logarithms, with CPI first. Losses are in nats.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from corecast.phases.classifiers.viterbi import best_path, path_costs
from corecast.phases.metrics import run_lengths, run_starts

DEGREES_OF_FREEDOM = 4
"""Few, since counters have spikes."""
CPI_FLOOR, EVENT_FLOOR = 0.015, 0.1
"""The least noise assumed. Finer differences are real, but of no interest."""
OUTLIER_LOSS = 3.0
"""No feature loses more, so a sample far from every phase pulls towards none."""
PENALTY = 1.2
"""Times the surprise of entering a phase, since real noise is not independent."""

_STEPS_PER_NAT = 16
"""Path costs are whole numbers of these, which makes them exact."""
_PRIOR_SAMPLES = 8
"""A phase's variance is shrunk towards the pooled one, as by so many samples."""
_MOST_OF_A_VISIT = 0.9
"""One sample never pays for a visit to another phase and the way back."""


def floors(features: int) -> np.ndarray:
    return np.array([CPI_FLOOR, *[EVENT_FLOOR] * (features - 1)], np.float32)


def weights(features: int) -> np.ndarray:
    """The other events together weigh as much as CPI, as they tend to move with each other."""
    return np.array([1, *[1 / max(features - 1, 1)] * (features - 1)], np.float32)


def loss(offsets: np.ndarray, scales: np.ndarray) -> np.ndarray:
    """The Student-t's negative log density, up to a constant, and at most OUTLIER_LOSS."""
    tail = np.log1p(np.square(offsets / scales) / DEGREES_OF_FREEDOM)
    return np.minimum((DEGREES_OF_FREEDOM + 1) / 2 * tail + np.log(scales), OUTLIER_LOSS)


@dataclass(frozen=True)
class HiddenMarkovModel:
    centres: np.ndarray
    scales: np.ndarray
    """Both are [feature, phase]."""
    penalties: np.ndarray
    """Of entering each phase: the rarer that is, the dearer."""

    @classmethod
    def of(cls, points: np.ndarray, labels: np.ndarray) -> Self:
        """A few rounds of EM for each phase's t. Every number up to the highest must be a label."""
        members = (labels[:, None] == np.arange(labels.max() + 1)).astype(np.float32)
        sizes, floor = members.sum(axis=0), floors(len(points))[:, None]
        t_weights = np.ones_like(points)
        for _ in range(4):
            centres = (t_weights * points) @ members / (t_weights @ members)
            squares = np.square(points - centres @ members.T)
            sums = (t_weights * squares) @ members
            pooled = sums.sum(axis=1, keepdims=True) / len(labels)
            variances = (sums + _PRIOR_SAMPLES * pooled) / (t_weights @ members + _PRIOR_SAMPLES)
            variances += floor**2
            t_weights = (DEGREES_OF_FREEDOM + 1) / (
                DEGREES_OF_FREEDOM + squares / (variances @ members.T)
            )
        runs = np.bincount(labels[run_starts(labels)], minlength=len(sizes))
        return cls(centres, np.sqrt(variances), PENALTY * np.log(1 + len(labels) / runs))

    def losses(self, points: np.ndarray) -> np.ndarray:
        """[phase, sample]."""
        total = np.zeros((len(self.penalties), points.shape[1]), np.float32)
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
        costs, penalties = self._costs(points)
        path = best_path(costs, penalties)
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
        visit = self.penalties + self.penalties.min()
        np.minimum(losses, _MOST_OF_A_VISIT * visit[:, None], out=losses)
        steps, penalties = (
            (_STEPS_PER_NAT * x).round().astype(np.int16) for x in (losses, self.penalties)
        )
        return path_costs(steps, penalties), penalties
