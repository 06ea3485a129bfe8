"""More cores gain at most in proportion, and each doubling no more than the last.

The likeliest theta with G theta <= h is mean - covariance G' m, where the multipliers m >= 0 solve
a linear complementarity problem. That is done by principal pivoting (Murty, 1974).
"""

import numpy as np

from corecast.cpu.advice.model.features import LEAST_SLOPE, constraints

_BLOCK_PIVOTS, _MOST_PIVOTS = 6, 200
"""Changing all wrong constraints at once is quick, but may cycle. One at a time cannot."""
_TOLERANCE = 1e-9


def multipliers(excess: np.ndarray, covariance: np.ndarray) -> np.ndarray:
    """[K, c], from G mean - h, and from G covariance G', which is [K, c, c] or [c, c]."""
    count = excess.shape[1]
    covariance = np.broadcast_to(covariance + 1e-12 * np.eye(count), (*excess.shape, count))
    found, active, rows = np.zeros_like(excess), excess > 0, np.arange(len(excess))
    for turn in range(_MOST_PIVOTS):
        on, matrix = active[rows], covariance[rows]
        system = np.where(on[:, :, None] & on[:, None], matrix, np.eye(count))
        found[rows] = np.linalg.solve(system, (excess[rows] * on)[:, :, None])[:, :, 0]
        left = excess[rows] - (matrix @ found[rows][:, :, None])[:, :, 0]
        wrong = np.where(on, found[rows] < -_TOLERANCE, left > _TOLERANCE)
        if turn >= _BLOCK_PIVOTS:
            wrong &= wrong.cumsum(axis=1) == 1
        active[rows] ^= wrong
        if not len(rows := rows[wrong.any(axis=1)]):
            break
    return found


def constrained(theta: np.ndarray, covariance: np.ndarray) -> np.ndarray:
    """For [K, d] means and their [K, d, d] covariances."""
    matrix, limits = constraints()
    pull = covariance @ matrix.T
    found = multipliers(theta @ matrix.T - limits, matrix @ pull)
    return theta - (pull @ found[:, :, None])[:, :, 0]


def nearest_lawful(
    log_cores: list[np.ndarray],
    log_speed: list[np.ndarray],
    weights: list[np.ndarray],
    may_step: list[np.ndarray],
) -> list[np.ndarray]:
    """For each curve, the lawful log speeds that are nearest by weighted least squares.

    On the way to a point that `may_step`, the law asks only that cores gain at most in proportion.
    """
    counts = np.array(list(map(len, log_cores)))
    is_point = np.arange(counts.max()) < counts[:, None]
    x, y, variance = np.zeros((3, *is_point.shape))
    x[is_point], y[is_point] = np.concatenate(log_cores), np.concatenate(log_speed)
    variance[is_point] = 1 / np.concatenate(weights)
    steps = np.where(is_point[:, 1:], np.diff(x), np.inf)
    slopes = np.diff(np.eye(counts.max()), axis=0) / steps[:, :, None]
    # Each slope is at most the one before it, from 1 before the first to the least after the last.
    matrix, limits = np.diff(slopes, axis=1, prepend=0, append=0), np.zeros(is_point.shape)
    limits[:, 0] = 1
    limits[np.arange(len(counts)), counts - 1] -= LEAST_SLOPE
    is_free = np.full(is_point.shape, False)
    is_free[is_point] = np.concatenate(may_step)
    matrix[:, :-1][is_free[:, 1:]], limits[:, :-1][is_free[:, 1:]] = slopes[is_free[:, 1:]], 1
    last = np.flatnonzero(is_free[np.arange(len(counts)), counts - 1])
    matrix[last, counts[last] - 1] = 0
    pull = variance[:, :, None] * matrix.transpose(0, 2, 1)
    found = multipliers((matrix @ y[:, :, None])[:, :, 0] - limits, matrix @ pull)
    return np.split((y - (pull @ found[:, :, None])[:, :, 0])[is_point], counts.cumsum()[:-1])
