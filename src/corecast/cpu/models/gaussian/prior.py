"""The prior of a new workload: a mixture of Student-t processes, one about each known workload.

A machine's profile p [w] is its log runtime on the known workloads, centred. In component j,

    y = intercept + p . beta + f(machine) + error of imputed profiles
    beta ~ N(mean_weights[j], sum_a variances[a] linear[j, a])
    f    ~ GP(0, residual_scale[j] sum_c variances[3 + c] correlations[c])

`mean_weights[j]` is workload j, shrunk towards its neighbours. `residual_scale[j]` is its mean
squared distance from them, so a workload with close neighbours expects little that is new. All
covariances share an inverse-gamma factor, which makes the process Student-t (Shah, Wilson and
Ghahramani, 2014). docs/methods.md says on which data the constants were chosen.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from corecast.cpu.models.gaussian.kernel import matern, same
from corecast.cpu.models.gaussian.profiles import Profiles

DEGREES_OF_FREEDOM = 4.0
"""Few, so that a workload may be far less regular than usual, or far more."""

_LINEAR = 3
"""The number of terms in the covariance of beta."""
_INTERCEPT_VARIANCE = 100.0
"""Nearly flat: a workload may take any time."""
_SHRINKAGE = 0.6
"""The neighbours' share of `mean_weights`: a new workload is seldom a copy of one known."""
_LEAST_DISTANCE = 0.03
"""Between two workloads' log runtimes: about their noise."""
_FEATURE_LENGTH_SQUARED = 8
"""For each feature. Two random machines are then half a length apart."""
_SPEED_REMOVED = 0.9
"""The share of a machine's overall speed that is taken out of its profile's shape."""
_WHITENING, _LEAST_SHAPE_SD = 0.3, 0.02
"""Principal components are scaled by their variance to the power -_WHITENING. Full whitening,
at 0.5, would blow up noise; none would let one workload dominate."""
_SHAPE_LENGTH_SQUARED = 3
"""In units of the shapes' total variance."""
_BY_NAME_OR_SPECIFICATION = [0, 2, 3, 4]
"""Of `correlations`, those that do not depend on the profiles."""


@dataclass(frozen=True)
class WorkloadPrior:
    centre: np.ndarray
    covariance: np.ndarray
    """[w] and [w, w]: of the known workloads' log runtimes, over machines."""
    variances: np.ndarray
    """Of the three linear terms in `components`, then of the five `correlations`."""
    interval_scale: float = 1.0
    """What intervals are stretched by, so that they hold 90% of the known workloads' values."""

    def only(self, workloads: np.ndarray) -> Self:
        covariance = self.covariance[np.ix_(workloads, workloads)]
        return replace(self, centre=self.centre[workloads], covariance=covariance)

    @property
    def components(self) -> "Components":
        """Not cached: they refer to the prior, and the cycle would keep every trial's arrays."""
        count, own = len(self.centre), np.diag(self.covariance)
        apart = np.maximum(own[:, None] + own - 2 * self.covariance, 0) + _LEAST_DISTANCE**2
        closeness = (1 - np.eye(count) if count > 1 else np.eye(1)) / apart**2
        closeness /= closeness.sum(axis=1, keepdims=True)
        steps = np.eye(count) - np.eye(count)[:, None, :]  # steps[j, k] leads from j to k
        mean_weights = (1 - _SHRINKAGE) * np.eye(count) + _SHRINKAGE * closeness
        # beta may lean towards a neighbour, lean towards any workload, or be scaled as a whole.
        linear = [
            (steps.transpose(0, 2, 1) * closeness[:, None, :]) @ steps,
            np.broadcast_to((np.eye(count) - 1 / count) / count, (count,) * 3),
            mean_weights[:, :, None] * mean_weights[:, None, :],
        ]
        return Components(
            self, mean_weights, np.stack(linear, axis=1), (closeness * apart).sum(axis=1)
        )

    def correlations(self, a: Profiles, b: Profiles) -> np.ndarray:
        """[5, a, b]: by specifications, profile's shape, microarchitecture, CPU and machine."""
        length = np.sqrt(_FEATURE_LENGTH_SQUARED * a.points.position.shape[1])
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
        """[w, w]. A profile's shape shows what no specification does, such as the compiler."""
        count = len(self.centre)
        contrast = np.eye(count) - _SPEED_REMOVED / count
        variances, axes = np.linalg.eigh(contrast @ self.covariance @ contrast)
        projection = contrast @ axes * (variances.clip(0) + _LEAST_SHAPE_SD**2) ** -_WHITENING
        total = np.trace(projection.T @ self.covariance @ projection)
        return projection / np.sqrt(_SHAPE_LENGTH_SQUARED * total + 1e-6)


@dataclass(frozen=True)
class Components:
    """Every method's result has the components on its first axis."""

    prior: WorkloadPrior
    mean_weights: np.ndarray
    """[j, w]"""
    linear: np.ndarray
    """[j, 3, w, w]"""
    residual_scale: np.ndarray
    """[j]"""

    def __getitem__(self, chosen: np.ndarray) -> "Components":
        parts = self.mean_weights[chosen], self.linear[chosen], self.residual_scale[chosen]
        return Components(self.prior, *parts)

    def mean(self, a: Profiles) -> np.ndarray:
        return self.mean_weights @ self._centred(a).T

    def covariance(self, a: Profiles, b: Profiles) -> np.ndarray:
        own = self.prior.correlations(a, b)
        total = self._centred(a) @ (self._weights() @ self._centred(b).T)
        total += self.residual_scale[:, None, None] * np.tensordot(self._residual_variances, own, 1)
        return total + self._imputation(a, b, own)

    def variance(self, a: Profiles) -> np.ndarray:
        centred = self._centred(a)
        linear = np.array([((centred @ weights) * centred).sum(1) for weights in self._weights()])
        own = self.residual_scale[:, None] * self._residual_variances.sum()
        return linear + own + self._imputation_sd(a) ** 2 + _INTERCEPT_VARIANCE

    def terms(self, a: Profiles) -> tuple[np.ndarray, np.ndarray]:
        """`covariance(a, a)` taken apart: the term of each variance, and the rest."""
        centred, own = self._centred(a), self.prior.correlations(a, a)
        scaled = self.residual_scale[:, None, None, None] * own
        return np.hstack([centred @ self.linear @ centred.T, scaled]), self._imputation(a, a, own)

    @property
    def _residual_variances(self) -> np.ndarray:
        return self.prior.variances[_LINEAR:]

    def _weights(self) -> np.ndarray:
        return np.tensordot(self.linear, self.prior.variances[:_LINEAR], (1, 0))

    def _centred(self, a: Profiles) -> np.ndarray:
        return a.mean - self.prior.centre

    def _imputation_sd(self, a: Profiles) -> np.ndarray:
        return self.mean_weights @ np.sqrt(a.variance).T

    def _imputation(self, a: Profiles, b: Profiles, own: np.ndarray) -> np.ndarray:
        """The intercept, and the error of imputed profiles, which like machines share."""
        alike = own[_BY_NAME_OR_SPECIFICATION].mean(axis=0)
        return (
            self._imputation_sd(a)[:, :, None] * self._imputation_sd(b)[:, None, :] * alike
            + _INTERCEPT_VARIANCE
        )


def log_evidence(log_determinant: np.ndarray, mahalanobis: np.ndarray, count: int) -> np.ndarray:
    """The log likelihood of `count` values, less one for the intercept, up to a constant."""
    return (
        -(
            log_determinant
            + (DEGREES_OF_FREEDOM + count - 1) * np.log(DEGREES_OF_FREEDOM + mahalanobis)
        )
        / 2
    )
