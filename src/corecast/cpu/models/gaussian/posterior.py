"""A new workload after n measurements of it: each component of `prior`, updated and reweighed.

With the component's residuals r [n] and covariance K, and nu its degrees of freedom,

    weight   ~ prior weight * likelihood ** _TEMPERING
    y(x)     ~ Student-t(nu + n - 1) about mean(x) + k(x, X) K^-1 r
    scale(x) = (k(x, x) - k(x, X) K^-1 k(X, x)) (nu + r . K^-1 r) / (nu + n - 1)
"""

from dataclasses import dataclass, replace
from functools import cache
from typing import Self

import numpy as np
from scipy.special import stdtrit

from corecast.cpu.models.gaussian.prior import DEGREES_OF_FREEDOM, Components, log_evidence
from corecast.cpu.models.gaussian.profiles import Profiles

LEAST_NOISE = 0.005**2
"""The variance of a benchmark result beyond what its machine's other results explain."""

_RESIDUAL_MULTIPLES, _MULTIPLE_PRIOR = np.array([1.0, 6.0]), np.array([0.7, 0.3])
"""Each component comes twice: for a close relative of its workload, and for a distant one."""
_TEMPERING = 0.6
"""No component is exactly right, so the evidence for one over another is discounted."""
_DRAWS, _MOST_COMPONENTS = 512, 128
"""For quantiles. More would move them by less than a benchmark's noise."""
_GOLDEN = (np.sqrt(5) - 1) / 2
"""The step of a low-discrepancy sequence."""


@dataclass(frozen=True)
class Posterior:
    components: Components
    """Those that still carry weight."""
    weights: np.ndarray
    measured: Profiles
    intercepts: np.ndarray
    precision: np.ndarray
    """[j, n, n]: K^-1."""
    alpha: np.ndarray
    """[j, n]: K^-1 r."""
    scales: np.ndarray
    """[j]: the last factor of scale(x)."""

    @classmethod
    def fit(
        cls,
        prior: Components,
        measured: Profiles,
        log_runtime: np.ndarray,
        noise: np.ndarray,
    ) -> Self:
        """`noise` is each measurement's own variance."""
        count = len(prior.mean_weights)
        components = prior[np.tile(np.arange(count), len(_RESIDUAL_MULTIPLES))]
        residual_scale = components.residual_scale * np.repeat(_RESIDUAL_MULTIPLES, count)
        components = replace(components, residual_scale=residual_scale)

        residuals = log_runtime - components.mean(measured)
        intercepts = residuals.mean(axis=1, keepdims=True)
        factor = np.linalg.cholesky(components.covariance(measured, measured) + np.diag(noise))
        white = _forward_substitution(factor, residuals - intercepts)
        mahalanobis = (white**2).sum(axis=1)
        log_determinant = 2 * np.log(np.diagonal(factor, axis1=1, axis2=2)).sum(axis=1)
        evidence = log_evidence(log_determinant, mahalanobis, len(measured))
        weights = np.exp(_TEMPERING * (evidence - evidence.max()))
        weights *= np.repeat(_MULTIPLE_PRIOR, count)
        weights /= weights.sum()

        kept, shares = np.unique(_systematic_sample(weights, _MOST_COMPONENTS), return_counts=True)
        inverse = np.linalg.inv(factor[kept])
        return cls(
            components[kept],
            shares / _MOST_COMPONENTS,
            measured,
            intercepts[kept],
            inverse.transpose(0, 2, 1) @ inverse,
            np.einsum("jnm,jn->jm", inverse, white[kept]),
            (DEGREES_OF_FREEDOM + mahalanobis[kept]) / (DEGREES_OF_FREEDOM + len(measured) - 1),
        )

    @property
    def degrees(self) -> float:
        return DEGREES_OF_FREEDOM + len(self.measured) - 1

    def quantiles(self, machines: Profiles) -> np.ndarray:
        """Log runtime: the median, and the 5% and 95% points, as three columns."""
        cross = self.components.covariance(machines, self.measured)
        explained = ((cross @ self.precision) * cross).sum(axis=2)
        variance = np.maximum(self.components.variance(machines) - explained, 0)
        mean, sd = self._mean(machines, cross).T, np.sqrt(variance.T * self.scales)
        # Evenly spread, mirrored draws: repeatable, and far more exact than random ones.
        which = _systematic_sample(self.weights, _DRAWS)
        steps = sd[:, which] * _upper_quantiles(self.degrees)
        draws = np.sort(np.hstack([mean[:, which] - steps, mean[:, which] + steps]), axis=1)
        at = np.round(np.array([0.5, 0.05, 0.95]) * 2 * _DRAWS).astype(int)
        points = (draws[:, at - 1] + draws[:, at]) / 2
        return points[:, :1] + self.components.prior.interval_scale * (points - points[:, :1])

    def _mean(self, machines: Profiles, cross: np.ndarray) -> np.ndarray:
        learned = (cross @ self.alpha[:, :, None])[:, :, 0]
        return self.components.mean(machines) + self.intercepts + learned


@cache
def _upper_quantiles(degrees: float) -> np.ndarray:
    order = np.argsort(np.argsort(np.arange(_DRAWS) * _GOLDEN % 1))
    return stdtrit(degrees, 0.5 + (order + 0.5) / (2 * _DRAWS))


def _systematic_sample(weights: np.ndarray, draws: int) -> np.ndarray:
    """A component for each draw, in proportion to the weights."""
    return np.searchsorted(np.cumsum(weights), (np.arange(draws) + 0.5) / draws)


def _forward_substitution(factors: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Solve a stack of lower triangular systems."""
    alpha = np.empty_like(values)
    for row in range(values.shape[1]):
        rest = np.einsum("jk,jk->j", factors[:, row, :row], alpha[:, :row])
        alpha[:, row] = (values[:, row] - rest) / factors[:, row, row]
    return alpha
