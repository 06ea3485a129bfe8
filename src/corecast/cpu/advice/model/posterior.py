"""A new workload, given its log speed y [n] on a few machines: the mixture of `prior`, updated.

For a component with residuals r and covariance C (Rasmussen and Williams, 2006, section 2.2),

    weight ~ prior weight * N(r; 0, C)
    y(x)   ~ N(x . theta + c(x, X) C^-1 r,  c(x, x) - c(x, X) C^-1 c(X, x))

Components that differ only in their known workload share C, so a few dozen small inversions serve
thousands of them. The error of leaving out measurement i is (C^-1 r)[i] / C^-1[i, i].
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from corecast.cpu.advice.model.features import Design
from corecast.cpu.advice.model.fitted import WorkloadFits
from corecast.cpu.advice.model.prior import (
    INTERCEPT_VARIANCE,
    NOISE_LEVELS,
    PLAIN_SHARE,
    SHRINKAGES,
    Components,
    Shrinkage,
    components,
    residual_kernel,
    residual_variance,
    trait_covariance,
)

_OUTLIER_VARIANCES = 4.0
"""What a squared leave-one-out error has beyond so many variances is that machine's own."""
_COMPONENTS = 64
"""Resampled for quantiles and draws."""
_LOGISTIC_SCALE = np.sqrt(3) / np.pi
_NULL_SD, _NULL_LOG_SD = 0.5, 0.9
"""Unrelated log speeds have a deviation that is log-normal with this median and spread."""


@dataclass(frozen=True)
class _Updated:
    """The components of one class and shrinkage: S noise levels by K workloads."""

    components: Components
    theta: np.ndarray
    covariance: np.ndarray
    log_weight: np.ndarray
    """[S, K]: prior times likelihood."""
    precision: np.ndarray
    """[S, n, n]: C^-1."""
    alpha: np.ndarray
    """[S, n, K]: C^-1 r."""


@dataclass(frozen=True)
class Posterior:
    machines: Design
    log_speed: np.ndarray
    groups: list[_Updated]
    workloads: int
    oddness: np.ndarray
    """[n]: the variance that each machine has beyond f. It moves that one's estimate alone."""
    log_bayes_factor: float = 0.0
    """For the measurements coming from a workload at all, against their being unrelated numbers."""

    @classmethod
    def fit(
        cls,
        fits: WorkloadFits,
        machines: Design,
        log_speed: np.ndarray,
        noise: np.ndarray,
        shrinkages: tuple[Shrinkage, ...] = SHRINKAGES,
        plain_share: float = PLAIN_SHARE,
    ) -> "Posterior":
        """`noise` is each measurement's own variance. One far from all others counts for less."""

        def given(odd: np.ndarray) -> "Posterior":
            groups = list(_updated(fits, machines, log_speed, noise + odd, shrinkages, plain_share))
            return cls(machines, log_speed, groups, len(fits.weight), odd)

        first = given(np.zeros(len(noise)))
        errors, variance = first._misses(first._weights)
        excess = (errors**2 - _OUTLIER_VARIANCES * variance).clip(min=0)
        robust = given(excess) if excess.any() else first
        return replace(
            robust, log_bayes_factor=first._log_evidence - _log_evidence_of_noise(log_speed)
        )

    @property
    def resemblance(self) -> np.ndarray:
        """For each known workload, the probability that it is the relative."""
        shares = np.zeros(self.workloads)
        for group, weights in zip(self.groups, self._weights, strict=True):
            if group.components.workloads is not None:
                shares[group.components.workloads] += weights.sum(axis=(0, 1))
        return shares

    @property
    def chance_of_scaling(self) -> float:
        """The probability that more cores make it faster."""
        pairs = zip(self.groups, self._weights, strict=True)
        return float(sum(weights.sum() for group, weights in pairs if group.components.scales))

    def left_out_errors(self) -> np.ndarray:
        """Each measurement less its prediction from the others, which also set the weights."""
        logs = [
            b.log_weight[:, None] + (b.alpha**2 / p - np.log(p)) / 2
            for b, p in zip(self.groups, self._diagonals, strict=True)
        ]
        top = np.max([log.max(axis=(0, 2)) for log in logs], axis=0)[:, None]
        weights = [np.exp(log - top) for log in logs]
        total = np.sum([weight.sum(axis=(0, 2)) for weight in weights], axis=0)[:, None]
        return self._misses([weight / total for weight in weights])[0]

    def quantiles(self, machines: Design) -> np.ndarray:
        """Log speed at the median and at the 5% and 95% points, as three columns.

        Components are given logistic tails, as real results have more than Gaussian ones.
        """
        means, variances, odd = [], [], self._odd_covariance(machines).sum(axis=1)
        for mean, cross, explained, group, sd in self._resampled(machines):
            x = machines.features - self.machines.features.mean(axis=0)
            prior = (
                ((x @ group.covariance) * x).sum(axis=1)
                + INTERCEPT_VARIANCE
                + sd**2 * residual_variance(machines)
            )
            left = prior + machines.trait_variance + odd - (explained * cross).sum(axis=1)
            means.append(mean)
            variances.append(np.broadcast_to(left.clip(min=1e-6)[:, None], mean.shape))
        mean, variance = np.hstack(means), np.hstack(variances)
        width = np.sqrt(mean.var(axis=1) + variance.mean(axis=1))[:, None]
        points = mean.mean(axis=1, keepdims=True) + width * [0, -1.6, 1.6]
        middle = points[:, :1].copy()  # about which single precision is enough, and twice as fast
        points, mean = ((of - middle).astype(np.float32) for of in (points, mean))
        mean, scale = (
            mean[:, None],
            (_LOGISTIC_SCALE * np.sqrt(variance)).astype(np.float32)[:, None],
        )
        for step in (0.5, 0.5, 0.25, 0.1):  # Newton's method, in steps that cannot overshoot far
            below = (1 + np.tanh((points[:, :, None] - mean) / scale / 2)) / 2
            density = (below * (1 - below) / scale).mean(axis=2) + 1e-12
            miss = below.mean(axis=2) - [0.5, 0.05, 0.95]
            points -= np.clip(miss / density, -step * width, step * width)
        return middle + points

    def sample(self, machines: Design, draws: int, rng: np.random.Generator) -> np.ndarray:
        """Joint draws of log speed, a row for each. Like machines rise and fall together."""
        x = machines.features - self.machines.features.mean(axis=0)
        kernel, traits = residual_kernel(machines, machines), trait_covariance(machines, machines)
        same = machines.groups[:, None, -1] == machines.groups[:, -1]
        traits, parts = traits + same * self._odd_covariance(machines).sum(axis=1), []
        for mean, cross, explained, group, sd in self._resampled(machines):
            left = (
                x @ group.covariance @ x.T
                + INTERCEPT_VARIANCE
                + sd**2 * kernel
                + traits
                - explained @ cross.T
            )
            factor = np.linalg.cholesky(left + 1e-6 * np.eye(len(x)))
            centres = np.repeat(mean.T, draws // _COMPONENTS, axis=0)
            parts.append(centres + rng.standard_normal(centres.shape) @ factor.T)
        return np.vstack(parts)

    @cached_property
    def _log_evidence(self) -> float:
        """Up to the constant of the Gaussian density, and with the intercept's prior."""
        return float(
            np.logaddexp.reduce(np.concatenate([b.log_weight.ravel() for b in self.groups]))
        )

    @cached_property
    def _weights(self) -> list[np.ndarray]:
        return [np.exp(group.log_weight - self._log_evidence)[:, None] for group in self.groups]

    @cached_property
    def _diagonals(self) -> list[np.ndarray]:
        return [np.einsum("sii->si", group.precision)[:, :, None] for group in self.groups]

    def _odd_covariance(self, machines: Design) -> np.ndarray:
        return (machines.groups[:, None, -1] == self.machines.groups[:, -1]) * self.oddness

    def _misses(self, weights: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        """The mean and the variance of leave-one-out errors, over components of these weights."""
        each = [
            [
                (weight * group.alpha / diagonal).sum(axis=(0, 2)),
                (weight / diagonal).sum(axis=(0, 2)),
            ]
            for weight, group, diagonal in zip(weights, self.groups, self._diagonals, strict=True)
        ]
        return tuple(np.sum(each, axis=0))

    def _resampled(
        self, machines: Design
    ) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray, _Updated, float]]:
        """`_COMPONENTS` of equal weight, by systematic resampling, grouped by their covariance."""
        centre = self.machines.features.mean(axis=0)
        x, measured = machines.features - centre, self.machines.features - centre
        kernel, traits = (
            residual_kernel(machines, self.machines),
            trait_covariance(machines, self.machines) + self._odd_covariance(machines),
        )
        cumulative = np.cumsum(np.concatenate([weights.ravel() for weights in self._weights]))
        picks = np.searchsorted(cumulative, (np.arange(_COMPONENTS) + 0.5) / _COMPONENTS)
        for group in self.groups:
            own, picks = np.split(picks, [np.searchsorted(picks, group.log_weight.size)])
            picks = picks - group.log_weight.size
            levels, workloads = np.divmod(own, len(group.theta))
            for level in np.unique(levels):
                chosen, sd = workloads[levels == level], NOISE_LEVELS[level]
                cross = (
                    x @ (group.covariance @ measured.T)
                    + INTERCEPT_VARIANCE
                    + sd**2 * kernel
                    + traits
                )
                mean = x @ group.theta[chosen].T + cross @ group.alpha[level][:, chosen]
                yield mean + self.log_speed.mean(), cross, cross @ group.precision[level], group, sd


def _log_evidence_of_noise(y: np.ndarray) -> float:
    """Of independent Gaussian values, with their deviation summed out on a grid."""
    sd, count = np.geomspace(0.03, 3, 16), len(y)
    prior = -((np.log(sd / _NULL_SD) / _NULL_LOG_SD) ** 2) / 2
    mahalanobis = (
        count * y.var() / sd**2
        + (count - 1) * np.log(sd**2)
        + np.log(sd**2 + count * INTERCEPT_VARIANCE)
    )
    return np.logaddexp.reduce(prior - mahalanobis / 2) - np.logaddexp.reduce(prior)


def _updated(
    fits: WorkloadFits,
    machines: Design,
    y: np.ndarray,
    noise: np.ndarray,
    shrinkages: tuple[Shrinkage, ...],
    plain_share: float,
) -> Iterator[_Updated]:
    x = machines.features - machines.features.mean(axis=0)
    shared = (
        NOISE_LEVELS[:, None, None] ** 2 * residual_kernel(machines, machines) + INTERCEPT_VARIANCE
    )
    shared += trait_covariance(machines, machines) + np.diag(noise)
    for own in components(fits, plain_share):
        log_prior = own.log_weight()
        for kept, variance_share, weight in shrinkages:
            theta = own.mean + kept * (own.theta - own.mean)
            covariance = variance_share * own.covariance
            total = x @ covariance @ x.T + shared
            precision, residuals = np.linalg.inv(total), (y - y.mean())[:, None] - x @ theta.T
            alpha = precision @ residuals
            mahalanobis = (alpha * residuals).sum(axis=1) + np.linalg.slogdet(total)[1][:, None]
            log_weight = log_prior + np.log(weight) - mahalanobis / 2
            yield _Updated(own, theta, covariance, log_weight, precision, alpha)
