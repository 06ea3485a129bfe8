"""What a new workload is likely to look like, judging by the known ones.

The prior is a mixture with one Gaussian process for each known workload, its anchor. Each says:
the new workload runs like the anchor, shifted towards the anchor's neighbours, plus something of
its own that varies smoothly over machines.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from corecast.cpu.models.gaussian.kernel import matern, same
from corecast.cpu.models.gaussian.profiles import Profiles

DEGREES = 4.0
"""Of the Student-t scale that lets a workload be much stranger, or tamer, than usual."""

_LINEAR = 3
_LEVEL = 100.0
_PULL = 0.6
_NEAREST = 0.03


@dataclass(frozen=True)
class WorkloadPrior:
    centre: np.ndarray
    covariance: np.ndarray
    """Between the known workloads' log runtimes, over machines."""
    amplitudes: np.ndarray
    """Of the three linear terms in `components`, then of the five `correlations`."""
    widening: float = 1.0
    """What intervals are stretched by, so that they hold 90% of the known workloads' values."""

    def only(self, workloads: np.ndarray) -> Self:
        covariance = self.covariance[np.ix_(workloads, workloads)]
        return replace(self, centre=self.centre[workloads], covariance=covariance)

    @cached_property
    def components(self) -> "Components":
        count, own = len(self.centre), np.diag(self.covariance)
        apart = np.maximum(own[:, None] + own - 2 * self.covariance, 0) + _NEAREST**2
        closeness = (1 - np.eye(count) if count > 1 else np.eye(1)) / apart**2
        closeness /= closeness.sum(axis=1, keepdims=True)
        steps = np.eye(count) - np.eye(count)[:, None, :]  # steps[j, k] leads from j to k
        blend = (1 - _PULL) * np.eye(count) + _PULL * closeness
        # A new workload may lean towards a neighbour, towards any other, or be a stronger anchor.
        linear = [
            (steps.transpose(0, 2, 1) * closeness[:, None, :]) @ steps,
            np.broadcast_to((np.eye(count) - 1 / count) / count, (count,) * 3),
            blend[:, :, None] * blend[:, None, :],
        ]
        return Components(self, blend, np.stack(linear, axis=1), (closeness * apart).sum(axis=1))

    def correlations(self, a: Profiles, b: Profiles) -> np.ndarray:
        """By specifications, shape of the profile, microarchitecture, CPU and machine."""
        length = np.sqrt(8 * a.points.position.shape[1])
        return np.array(
            [
                matern(a.points.position / length, b.points.position / length),
                matern(*((p.mean - self.centre) @ self._to_shape for p in (a, b))),
                same(a.points.family, b.points.family),
                same(a.points.cpu, b.points.cpu),
                same(a.machine, b.machine),
            ]
        )

    @cached_property
    def _to_shape(self) -> np.ndarray:
        """Mostly removes a machine's overall speed, and keeps any one workload from dominating.

        What is left shows things that no specification does, such as the compiler.
        """
        count = len(self.centre)
        contrast = np.eye(count) - 0.9 / count
        variances, axes = np.linalg.eigh(contrast @ self.covariance @ contrast)
        turn = contrast @ axes * (variances.clip(0) + 0.02**2) ** -0.3
        return turn / np.sqrt(3 * np.trace(turn.T @ self.covariance @ turn) + 1e-6)


@dataclass(frozen=True)
class Components:
    """Arrays whose first axis runs over the components of the mixture."""

    prior: WorkloadPrior
    blend: np.ndarray
    linear: np.ndarray
    strangeness: np.ndarray

    def __getitem__(self, chosen: np.ndarray) -> "Components":
        parts = self.blend[chosen], self.linear[chosen], self.strangeness[chosen]
        return Components(self.prior, *parts)

    def mean(self, a: Profiles) -> np.ndarray:
        return self.blend @ self._centred(a).T

    def covariance(self, a: Profiles, b: Profiles) -> np.ndarray:
        own = self.prior.correlations(a, b)
        total = self._centred(a) @ (self._weights() @ self._centred(b).T)
        total += self.strangeness[:, None, None] * np.tensordot(self._own_amplitudes, own, 1)
        return total + self._doubt(a, b, own)

    def variance(self, a: Profiles) -> np.ndarray:
        centred = self._centred(a)
        linear = np.array([((centred @ weights) * centred).sum(1) for weights in self._weights()])
        own = self.strangeness[:, None] * self._own_amplitudes.sum()
        return linear + own + self._doubt_sd(a) ** 2 + _LEVEL

    def terms(self, a: Profiles) -> tuple[np.ndarray, np.ndarray]:
        """`covariance(a, a)` taken apart: the term of each amplitude, and the rest."""
        centred, own = self._centred(a), self.prior.correlations(a, a)
        scaled = self.strangeness[:, None, None, None] * own
        return np.hstack([centred @ self.linear @ centred.T, scaled]), self._doubt(a, a, own)

    @property
    def _own_amplitudes(self) -> np.ndarray:
        return self.prior.amplitudes[_LINEAR:]

    def _weights(self) -> np.ndarray:
        return np.tensordot(self.linear, self.prior.amplitudes[:_LINEAR], (1, 0))

    def _centred(self, a: Profiles) -> np.ndarray:
        return a.mean - self.prior.centre

    def _doubt_sd(self, a: Profiles) -> np.ndarray:
        return self.blend @ np.sqrt(a.variance).T

    def _doubt(self, a: Profiles, b: Profiles, own: np.ndarray) -> np.ndarray:
        """The unknown level, and the error of estimated profiles, which like machines share."""
        alike = own[[0, 2, 3, 4]].mean(axis=0)
        return self._doubt_sd(a)[:, :, None] * self._doubt_sd(b)[:, None, :] * alike + _LEVEL


def log_evidence(log_determinant: np.ndarray, misfit: np.ndarray, count: int) -> np.ndarray:
    """The Student-t log likelihood of `count` values, less one for the level, up to a constant."""
    return -(log_determinant + (DEGREES + count - 1) * np.log(DEGREES + misfit)) / 2
