"""Choosing the machines whose measurement teaches most about a new workload.

Greedy Bayesian I-optimal design: each pick most reduces the variance at the targets, each in
proportion to its own, so that a few odd ones do not draw all picks. It goes by the one Gaussian
process that has the moments of the prior mixture.
"""

import numpy as np

from corecast.cpu.advice.model.features import Profiles
from corecast.cpu.advice.model.fitted import Library
from corecast.cpu.advice.model.prior import LEVEL, deviation, own_deviation, unit_doubt

_CLEAN_SHARE = 0.4
"""Of a typical workload's noise variance. Designs for clean workloads serve the others too."""
_MOST_TARGETS = 400
_ODD_RUN = 0.1
"""The standard deviation of one measurement beyond the model: memory, cooling, the compiler."""


def choose_machines(
    library: Library,
    offered: Profiles,
    measured: Profiles,
    targets: Profiles,
    count: int,
    handicap: np.ndarray | float = 1.0,
) -> list[tuple[int, float]]:
    """Up to `count` rows of `offered`, each with the typical log error that is left after it.

    No unit is picked twice. A row's gain is divided by its `handicap`.
    """
    targets = targets[np.arange(0, len(targets), -(-len(targets) // _MOST_TARGETS))]
    pool = Profiles(
        *map(np.concatenate, zip(vars(measured).values(), vars(offered).values(), strict=True))
    )
    centre = targets.features.mean(axis=0)
    scatter = np.cov(library.theta.T, aweights=library.weight, bias=True)
    theta = (
        scatter + np.average(library.class_covariance[library.scaling_class], 0, library.weight) / 4
    )
    noise = _CLEAN_SHARE * np.exp(2 * np.average(np.log(library.noise), weights=library.weight))

    def covariance(a: Profiles, b: Profiles) -> np.ndarray:
        linear = (a.features - centre) @ theta @ (b.features - centre).T
        return linear + LEVEL + noise * deviation(a, b) + unit_doubt(a, b)

    def variance(a: Profiles) -> np.ndarray:
        x = a.features - centre
        return ((x @ theta) * x).sum(axis=1) + LEVEL + noise * own_deviation(a) + a.doubt

    cross, own, left = (
        covariance(targets, pool),
        variance(pool) + _ODD_RUN**2 * pool.scatter**2,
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
            free & (pool.groups[:, 2] != pool.groups[row, 2]),
        )
        if turn >= len(measured):
            picks.append((row - len(measured), float(np.sqrt(left.clip(min=0)).mean())))
    return picks
