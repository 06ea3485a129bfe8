"""The covariance between machines, and its hyperparameters by maximum a posteriori.

With standardized features x, and [same ...] either 1 or 0,

    k(a, b) = intercept + matern * (1 + r) exp(-r) + linear * x_a . x_b
              + [same microarchitecture] (family + family_slope * x_a . x_b) + [same CPU] cpu
    r       = sqrt(3) |(x_a - x_b) / length_scales|                     (Matern 3/2, GPML 4.17)
    noise   = configuration / configurations + submission / submissions

L-BFGS maximises the log marginal likelihood (GPML 5.8, with the gradient 5.9) plus a log-normal
prior. Each workload's overall variance is profiled out.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from corecast.cpu.models.gaussian.features import Points, distances


class Variances(NamedTuple):
    """Of the terms of k and of the noise, relative to a workload's overall variance."""

    matern: float
    linear: float
    family: float
    family_slope: float
    cpu: float
    configuration: float
    submission: float


_PRIOR_VARIANCES = Variances(0.3, 0.03, 0.05, 0.003, 0.01, 0.01, 0.01)
_PRIOR_LENGTH_SCALE = 5.0
"""The prior's medians: runtime is smooth in specifications, and names explain little more."""
_PRIOR_SD = 1.5
"""Of a hyperparameter's log: enough to steady a fit to a few CPUs, and no more."""
_LOG_BOUNDS = (-7, 5)
"""About the prior's median. They keep the covariance positive definite in floating point."""
_INTERCEPT_VARIANCE = 10.0
"""Nearly flat, for standardized targets."""
_ITERATIONS = 30
_LEAST_SCALE = 1e-6


@dataclass(frozen=True)
class Kernel:
    variances: Variances
    length_scales: np.ndarray
    """[d]"""

    def between(self, a: Points, b: Points) -> np.ndarray:
        smooth = matern(a.position / self.length_scales, b.position / self.length_scales)
        return self._weighted([smooth, *_fixed_terms(a, b)])

    def diagonal(self, a: Points) -> np.ndarray:
        of, squares = self.variances, (a.position**2).sum(axis=1)
        constant = _INTERCEPT_VARIANCE + of.matern + of.family + of.cpu
        return constant + (of.linear + of.family_slope) * squares

    def noise(self, replicates: np.ndarray) -> np.ndarray:
        """`replicates` is [n, 2]: the configurations and the submissions behind each value."""
        return (1 / replicates) @ [self.variances.configuration, self.variances.submission]

    def _weighted(self, terms: list[np.ndarray]) -> np.ndarray:
        total = np.full(terms[0].shape, _INTERCEPT_VARIANCE)
        for weight, term in zip(self.variances, terms, strict=False):
            total += weight * term
        return total

    @classmethod
    def fit(cls, points: Points, replicates: np.ndarray, targets: np.ndarray) -> "Kernel":
        """The most probable hyperparameters for standardized `targets` [n, w]."""
        from scipy.optimize import minimize  # slow to import, and only fitting needs it

        prior = np.log(np.r_[_PRIOR_VARIANCES, [_PRIOR_LENGTH_SCALE] * points.position.shape[1]])
        fixed = _fixed_terms(points, points)

        def build(logs: np.ndarray) -> "Kernel":
            variances, length_scales = np.split(np.exp(logs), [len(_PRIOR_VARIANCES)])
            return cls(Variances(*variances), length_scales)

        def objective(logs: np.ndarray) -> tuple[float, np.ndarray]:
            loss, gradient = build(logs).loss(points, replicates, targets, fixed)
            off = (logs - prior) / _PRIOR_SD
            return (loss + off @ off / 2) / len(points), (gradient + off / _PRIOR_SD) / len(points)

        bounds = prior[:, None] + _LOG_BOUNDS
        options = {"maxiter": _ITERATIONS, "ftol": 1e-4}
        found = minimize(objective, prior, jac=True, bounds=bounds, options=options)
        return build(found.x)

    def loss(
        self, points: Points, replicates: np.ndarray, targets: np.ndarray, fixed: list[np.ndarray]
    ) -> tuple[float, np.ndarray]:
        """Negative log likelihood per column, each at its best scale, and its gradient in logs.

        Columns are averaged, not summed, as workloads are far from independent.
        """
        count, columns = targets.shape
        # `matern` in two steps, since the gradient needs the decay.
        scaled = points.position / self.length_scales
        distance = np.sqrt(3) * distances(scaled, scaled)
        decay = np.exp(-distance)
        terms = [(1 + distance) * decay, *fixed]
        covariance = self._weighted(terms)
        covariance[np.diag_indices(count)] += self.noise(replicates)
        precision, log_determinant = invert(covariance)
        alpha = precision @ targets
        scales = best_scales(targets, alpha)
        loss = (log_determinant + count * np.log(scales).mean()) / 2

        slope = (precision - (alpha / scales) @ alpha.T / columns) / 2
        by_variance = np.r_[
            [np.vdot(slope, term) for term in terms], np.diag(slope) @ (1 / replicates)
        ]
        decayed = slope * decay
        by_length = decayed.sum(axis=1) @ scaled**2
        by_length -= np.einsum("id,id->d", scaled, decayed @ scaled)
        return loss, np.r_[by_variance * self.variances, 6 * self.variances.matern * by_length]


def best_scales(targets: np.ndarray, alpha: np.ndarray) -> np.ndarray:
    """Each column's maximum-likelihood variance, y . K^-1 y / n."""
    return (targets * alpha).mean(axis=0) + _LEAST_SCALE


def invert(covariance: np.ndarray) -> tuple[np.ndarray, float]:
    """The inverse and the log determinant."""
    from scipy.linalg import lapack  # slow to import, and only fitting needs it

    factor, failed = lapack.dpotrf(covariance, lower=True)
    if failed:
        raise np.linalg.LinAlgError("the covariance is not positive definite")
    lower, _ = lapack.dpotri(factor, lower=True)
    return lower + np.tril(lower, -1).T, 2 * np.log(np.diag(factor)).sum()


def matern(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The Matern 3/2 correlation between rows, at unit length."""
    distance = np.sqrt(3) * distances(a, b)
    return (1 + distance) * np.exp(-distance)


def same(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return (a[:, None] == b).astype(float)


def _fixed_terms(a: Points, b: Points) -> list[np.ndarray]:
    linear, family = a.position @ b.position.T, same(a.family, b.family)
    return [linear, family, family * linear, same(a.cpu, b.cpu)]
