"""The evidence of measurements y [n] for each component of the `prior`, and for none of them.

Components that differ only in their known workload share their covariance C, so a few hundred small
inversions serve thousands of them.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from corecast.cpu.advice.model.features import Design
from corecast.cpu.advice.model.fitted import WorkloadFits
from corecast.cpu.advice.model.prior import LEVELS, Components
from corecast.cpu.advice.model.residuals import (
    INTERCEPT_VARIANCE,
    residual_kernels,
    trait_covariance,
)

_NULL_SD, _NULL_LOG_SD = 0.5, 0.9
"""Unrelated log speeds have a deviation that is log-normal with this median and spread."""


class Hint(NamedTuple):
    """Knowledge of theta from elsewhere: `step` . theta is `value`, with this variance."""

    step: np.ndarray
    value: float
    variance: float
    is_a_limit: bool = False
    """Whether it is of sizes beyond those that were measured."""

    def taken(self, theta: np.ndarray, covariance: np.ndarray) -> tuple[np.ndarray, ...]:
        """Means [K, d] and their covariance given the hint, and its log likelihood for each."""
        pull, miss = covariance @ self.step, self.value - theta @ self.step
        total = self.step @ pull + self.variance
        likelihood = -(miss**2 / total + np.log(total)) / 2
        gain = pull / total
        return theta + np.outer(miss, gain), covariance - np.outer(pull, gain), likelihood


@dataclass(frozen=True)
class Updated:
    """The components of one class and shrinkage: S levels by K workloads."""

    components: Components
    kept: float
    theta: np.ndarray
    covariance: np.ndarray
    """Of theta, before the measurements."""
    share: float
    """Of the prior. Given hints, the shares no longer add up to 1."""
    log_weight: np.ndarray
    """[S, K]: prior times likelihood."""
    precision: np.ndarray
    """[S, n, n]: C^-1."""
    alpha: np.ndarray
    """[S, n, K]: C^-1 times the residuals."""


def updated(
    fits: WorkloadFits,
    prior: list[Components],
    levels: np.ndarray,
    machines: Design,
    y: np.ndarray,
    noise: np.ndarray,
    hints: Sequence[Hint],
) -> Iterator[Updated]:
    x = machines.features - machines.features.mean(axis=0)
    shared = np.tensordot(LEVELS[levels] ** 2, residual_kernels(machines, machines), 1)
    shared += INTERCEPT_VARIANCE + trait_covariance(machines, machines) + np.diag(noise)
    for own in prior:
        for shrinkage in own.shrinkages:
            kept, covariance = shrinkage.kept, shrinkage.variance_share * own.centre.covariance
            theta = own.centre.theta + kept * (own.theta - own.centre.theta)
            log_prior = own.log_weight(shrinkage)
            for hint in hints:
                theta, covariance, of_hint = hint.taken(theta, covariance)
                log_prior = log_prior + of_hint
            quirks = own.quirks(fits, kept, machines.quirk, slice(None))
            residuals = (y - y.mean())[:, None] - x @ theta.T - (quirks - quirks.mean(axis=0))
            total = x @ covariance @ x.T + shared
            precision, log_determinant = np.linalg.inv(total), np.linalg.slogdet(total)[1]
            alpha = precision @ residuals
            log_likelihood = -((alpha * residuals).sum(axis=1) + log_determinant[:, None]) / 2
            log_weight, share = log_prior[levels] + log_likelihood, np.exp(log_prior).sum()
            yield Updated(own, kept, theta, covariance, share, log_weight, precision, alpha)


def log_evidence_of_noise(y: np.ndarray) -> float:
    """Of independent Gaussian values, with their deviation summed out on a grid."""
    sd, count = np.geomspace(0.03, 3, 16), len(y)
    prior = -((np.log(sd / _NULL_SD) / _NULL_LOG_SD) ** 2) / 2
    log_determinant = (count - 1) * np.log(sd**2) + np.log(sd**2 + count * INTERCEPT_VARIANCE)
    log_likelihood = -(count * y.var() / sd**2 + log_determinant) / 2
    return np.logaddexp.reduce(prior + log_likelihood) - np.logaddexp.reduce(prior)
