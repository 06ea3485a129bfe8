"""The Viterbi algorithm, given each sample's loss in each phase and a penalty for entering it.

cost[k, t] = loss[k, t] + min(cost[k, t - 1], min_j cost[j, t - 1] + penalty[k])
"""

import numpy as np


def path_costs(losses: np.ndarray, penalties: np.ndarray) -> np.ndarray:
    """The cost of the best path to each [phase, sample], above that of the cheapest phase.

    Blocks of samples advance together, which NumPy does quickly. Each is run again from the end of
    the one before until nothing changes. Paths soon forget their start, and whole numbers make
    that exact.
    """
    phases, samples = losses.shape
    length = int(np.clip(samples**0.5 / 2, 16, 256))
    padded = np.pad(losses, [(0, 0), (0, -samples % length)])
    steps = padded.reshape(phases, -1, length).transpose(2, 0, 1)
    costs = np.empty(steps.shape, losses.dtype)
    starts, ceiling = np.zeros_like(costs[0]), penalties[:, None]
    stale = np.arange(steps.shape[2])
    while len(stale):
        previous, part = starts[:, stale], np.ascontiguousarray(steps[:, :, stale])
        for cost in part:
            cost += np.minimum(previous, ceiling)
            cost -= cost.min(axis=0)
            previous = cost
        costs[:, :, stale] = part
        ends = np.minimum(costs[-1, :, :-1], ceiling)
        stale = 1 + np.flatnonzero((ends != starts[:, 1:]).any(axis=0))
        starts[:, 1:] = ends
    return costs.transpose(1, 2, 0).reshape(phases, -1)[:, :samples]


def best_path(costs: np.ndarray, penalties: np.ndarray) -> np.ndarray:
    """The cheapest labels, traced back from the end one run at a time."""
    samples = np.arange(costs.shape[1], dtype=np.int32)
    entered_after = np.maximum.accumulate(np.where(costs > penalties[:, None], samples, -1), axis=1)
    cheapest, path = costs.argmin(axis=0), np.empty(len(samples), int)
    last = len(samples) - 1
    while last >= 0:
        phase = cheapest[last]
        before = entered_after[phase, last]
        path[before + 1 : last + 1] = phase
        last = before
    return path
