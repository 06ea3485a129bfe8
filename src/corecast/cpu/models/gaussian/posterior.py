"""A new workload after some measurements of it."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.special import stdtrit

from corecast.cpu.models.gaussian.prior import DEGREES, Components, log_evidence
from corecast.cpu.models.gaussian.profiles import Profiles

LEAST_NOISE = 0.005**2
"""The variance of a benchmark result beyond what its machine's other results explain."""

# Each anchor comes twice: as a close relative, and as a distant one with more of its own.
_KINSHIP, _KINSHIP_PRIOR = np.array([1.0, 6.0]), np.array([0.7, 0.3])
_TEMPERING = 0.6
"""No anchor is exactly right, so the evidence for one over another is discounted."""
_DRAWS = 512
_MOST_COMPONENTS = 128
_GOLDEN = (np.sqrt(5) - 1) / 2


@dataclass(frozen=True)
class Posterior:
    components: Components
    """Those that still carry weight."""
    weights: np.ndarray
    measured: Profiles
    levels: np.ndarray
    precision: np.ndarray
    solved: np.ndarray
    scales: np.ndarray

    @classmethod
    def fit(
        cls,
        anchors: Components,
        measured: Profiles,
        log_runtime: np.ndarray,
        noise: np.ndarray,
    ) -> Self:
        """`noise` is each measurement's own variance."""
        count = len(anchors.blend)
        components = anchors[np.tile(np.arange(count), len(_KINSHIP))]
        strangeness = components.strangeness * np.repeat(_KINSHIP, count)
        components = replace(components, strangeness=strangeness)

        residuals = log_runtime - components.mean(measured)
        levels = residuals.mean(axis=1, keepdims=True)
        factor = np.linalg.cholesky(components.covariance(measured, measured) + np.diag(noise))
        white = _forward(factor, residuals - levels)
        misfit = (white**2).sum(axis=1)
        log_determinant = 2 * np.log(np.diagonal(factor, axis1=1, axis2=2)).sum(axis=1)
        evidence = log_evidence(log_determinant, misfit, len(measured))
        weights = np.exp(_TEMPERING * (evidence - evidence.max()))
        weights *= np.repeat(_KINSHIP_PRIOR, count)
        weights /= weights.sum()

        kept, shares = np.unique(_allot(weights, _MOST_COMPONENTS), return_counts=True)
        inverse = np.linalg.inv(factor[kept])
        return cls(
            components[kept],
            shares / _MOST_COMPONENTS,
            measured,
            levels[kept],
            inverse.transpose(0, 2, 1) @ inverse,
            np.einsum("jnm,jn->jm", inverse, white[kept]),
            (DEGREES + misfit[kept]) / (DEGREES + len(measured) - 1),
        )

    @property
    def degrees(self) -> float:
        return DEGREES + len(self.measured) - 1

    def quantiles(self, machines: Profiles) -> np.ndarray:
        """Log runtime: the median, and the 5% and 95% points, as three columns."""
        cross = self.components.covariance(machines, self.measured)
        explained = ((cross @ self.precision) * cross).sum(axis=2)
        variance = np.maximum(self.components.variance(machines) - explained, 0)
        mean, sd = self._mean(machines, cross).T, np.sqrt(variance.T * self.scales)
        # Evenly spread, mirrored draws: repeatable, and far more exact than random ones.
        which = _allot(self.weights, _DRAWS)
        order = np.argsort(np.argsort(np.arange(_DRAWS) * _GOLDEN % 1))
        steps = sd[:, which] * stdtrit(self.degrees, 0.5 + (order + 0.5) / (2 * _DRAWS))
        draws = np.sort(np.hstack([mean[:, which] - steps, mean[:, which] + steps]), axis=1)
        at = np.round(np.array([0.5, 0.05, 0.95]) * 2 * _DRAWS).astype(int)
        points = (draws[:, at - 1] + draws[:, at]) / 2
        return points[:, :1] + self.components.prior.widening * (points - points[:, :1])

    def _mean(self, machines: Profiles, cross: np.ndarray) -> np.ndarray:
        learned = (cross @ self.solved[:, :, None])[:, :, 0]
        return self.components.mean(machines) + self.levels + learned


def _allot(weights: np.ndarray, draws: int) -> np.ndarray:
    """A component for each draw, in proportion to the weights."""
    return np.searchsorted(np.cumsum(weights), (np.arange(draws) + 0.5) / draws)


def _forward(factors: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Solve a stack of lower triangular systems."""
    solved = np.empty_like(values)
    for row in range(values.shape[1]):
        rest = np.einsum("jk,jk->j", factors[:, row, :row], solved[:, :row])
        solved[:, row] = (values[:, row] - rest) / factors[:, row, row]
    return solved
