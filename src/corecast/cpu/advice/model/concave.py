"""More cores gain at most in proportion, and each doubling no more than the last.

The likeliest theta with G theta <= h is mean - covariance G' m, where the multipliers m >= 0 solve
a linear complementarity problem. That is done by principal pivoting (Murty, 1974).
"""

import numpy as np

from corecast.cpu.advice.model.features import Design, constraints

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


def between_measurements(
    machines: Design, measured: Design, log_speed: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The least and the most log speed that other measured sizes of each product leave it.

    Residuals are not held by the constraints on theta, so a sharp bend would else pass for noise.
    """
    least, most = np.full(len(machines), -np.inf), np.full(len(machines), np.inf)
    curves, known = machines.curve, measured.curve
    for curve in np.intersect1d(curves, known):
        sizes, of = np.unique(measured.log_cores[known == curve], return_inverse=True)
        y = np.bincount(of, log_speed[known == curve]) / np.bincount(of)
        rows = np.flatnonzero((curves == curve) & ~np.isin(machines.log_cores, sizes))
        slopes, at = np.diff(y) / np.diff(sizes), machines.log_cores[rows]
        # Results that gain more than in proportion, or more than before, know better.
        steepest, below, above = slopes.max(initial=1), at < sizes[0], at > sizes[-1]
        least[rows[below]] = y[0] - steepest * (sizes[0] - at[below])
        most[rows[above]] = y[-1] + steepest * (at[above] - sizes[-1])
        if len(slopes):
            most[rows[below]] = y[0] - slopes[0] * (sizes[0] - at[below])
            last = slopes[-1] if (np.diff(slopes) <= 0).all() else slopes.max()
            most[rows[above]] = y[-1] + max(last, 0) * (at[above] - sizes[-1])
            least[rows[~below & ~above]] = np.interp(at[~below & ~above], sizes, y)
    return least, most
