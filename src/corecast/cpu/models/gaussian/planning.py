"""Choosing the machines whose measurement teaches most about a new workload."""

import numpy as np

from corecast.cpu.models.gaussian.prior import Components
from corecast.cpu.models.gaussian.profiles import Profiles

_NOISE = 0.02**2
_MOST_TARGETS = 600


def choose_machines(
    components: Components,
    machines: Profiles,
    offered: np.ndarray,
    measured: np.ndarray,
    targets: np.ndarray,
    count: int,
) -> list[tuple[int, float]]:
    """Greedily pick up to `count` CPUs that most reduce the variance at `targets`.

    The three arrays index `machines`. Picking a CPU measures all its machines in `offered`. Each
    pick is one of those rows, with the typical log error that is left after it.
    """
    targets = targets[:: -(-len(targets) // _MOST_TARGETS)]
    pool = machines[np.r_[measured, offered]]
    pooled = components.pooled()
    cross = pooled.covariance(machines[targets], pool)[0]
    own, left = pooled.variance(pool)[0], pooled.variance(machines[targets])[0]
    factors = np.zeros((0, len(pool)))

    def measure(row: int) -> None:
        nonlocal cross, own, left, factors
        column = pooled.covariance(pool, pool[np.array([row])])[0, :, 0]
        sd = np.sqrt(own[row] + _NOISE)
        factor, effect = (column - factors.T @ factors[:, row]) / sd, cross[:, row] / sd
        cross, own, left = cross - np.outer(effect, factor), own - factor**2, left - effect**2
        factors = np.vstack([factors, factor])

    for row in range(len(measured)):
        measure(row)
    cpus = pool.points.cpu
    free = ~np.isin(cpus, cpus[: len(measured)])
    picks: list[tuple[int, float]] = []
    while free.any() and len(picks) < count:
        gains = np.einsum("tp,tp->p", cross, cross) / (own + _NOISE)
        best = int(np.argmax(np.where(free, gains, -np.inf)))
        for row in np.flatnonzero(cpus == cpus[best]).tolist():
            measure(row)
        free &= cpus != cpus[best]
        picks.append((int(offered[best - len(measured)]), float(np.sqrt(left.clip(0)).mean())))
    return picks
