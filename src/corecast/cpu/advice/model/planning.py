"""Choosing the machines whose measurement teaches most about a new workload.

Greedy Bayesian I-optimal design, under the one Gaussian process c that has the moments of the
prior mixture. Each pick p maximises

    gain(p) = sum over targets t of  c(t, p)^2 / (c(p, p) + noise) / c(t, t)

and c is then conditioned on it, by one step of a pivoted Cholesky factorisation. Dividing by
c(t, t) keeps a few odd targets from drawing all picks.
"""

import numpy as np

from corecast.cpu.advice.model.features import Design
from corecast.cpu.advice.model.fitted import WorkloadFits
from corecast.cpu.advice.model.residuals import (
    INTERCEPT_VARIANCE,
    residual_kernels,
    residual_variances,
    trait_covariance,
)

_CLEAN_SHARE = 0.4
"""Of a typical workload's noise variance. Designs for clean workloads serve the others too."""
_CLASS_SHARE = 1 / 4
"""Of a class's covariance: about the mean `variance_share` of the prior."""
_MOST_TARGETS = 400
_SAME_HOST = 1.5
"""Each further size of one host must teach so much more, so that plans try several CPUs."""
_ODD_RUN = 0.1
"""The standard deviation of one measurement beyond the model: memory, cooling, the compiler."""


def choose_machines(
    fits: WorkloadFits,
    offered: Design,
    measured: Design,
    targets: Design,
    count: int,
    handicap: np.ndarray | float = 1.0,
) -> list[tuple[int, float]]:
    """Up to `count` rows of `offered`, each with the typical log error that is left after it.

    No CPU or instance is picked twice. A row's gain is divided by its `handicap`.
    """
    targets = targets[np.arange(0, len(targets), -(-len(targets) // _MOST_TARGETS))]
    pool = measured + offered
    centre = targets.features.mean(axis=0)
    scatter = np.cov(fits.theta.T, aweights=fits.weight, bias=True)
    theta = (
        scatter
        + np.average(fits.class_covariance[fits.scaling_class], 0, fits.weight) * _CLASS_SHARE
    )
    logs = np.log([fits.noise, fits.quirk_sd])
    levels = _CLEAN_SHARE * np.exp(2 * np.average(logs, axis=1, weights=fits.weight))

    def covariance(a: Design, b: Design) -> np.ndarray:
        linear = (a.features - centre) @ theta @ (b.features - centre).T
        return (
            linear
            + INTERCEPT_VARIANCE
            + np.tensordot(levels, residual_kernels(a, b), 1)
            + trait_covariance(a, b)
        )

    def variance(a: Design) -> np.ndarray:
        x = a.features - centre
        return (
            ((x @ theta) * x).sum(axis=1)
            + INTERCEPT_VARIANCE
            + levels @ residual_variances(a)
            + a.trait_variance
        )

    cross, own, left = (
        covariance(targets, pool),
        variance(pool) + _ODD_RUN**2 * pool.dispersion.clip(min=1) ** 2,
        variance(targets),
    )
    factors, free = np.zeros((0, len(pool))), np.full(len(pool), True)
    handicap = np.r_[np.ones(len(measured)), np.broadcast_to(handicap, len(offered))]
    picks: list[tuple[int, float]] = []
    for turn in range(len(measured) + count):
        gains = np.where(
            free, np.einsum("tp,tp,t->p", cross, cross, 1 / left) / own / handicap, -np.inf
        )
        row = turn if turn < len(measured) else int(gains.argmax())
        if turn >= len(measured) and not free[row]:
            break
        sd = np.sqrt(own[row])
        factor = (covariance(pool, pool[[row]])[:, 0] - factors.T @ factors[:, row]) / sd
        effect = cross[:, row] / sd
        cross, own, left = cross - np.outer(effect, factor), own - factor**2, left - effect**2
        factors, free = (
            np.vstack([factors, factor]),
            free & (pool.offer != pool.offer[row]),
        )
        handicap *= np.where(pool.product == pool.product[row], _SAME_HOST, 1)
        if turn >= len(measured):
            picks.append((row - len(measured), float(np.sqrt(left.clip(min=0)).mean())))
    return picks
