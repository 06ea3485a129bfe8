"""Measures of how well a ranking matches another. Lower values rank first."""

from collections.abc import Callable
from math import comb

import numpy as np

DISTANCES = {
    f"{name}{end}": float for name in ("footrule", "kendall_tau") for end in ("", "_low", "_high")
}
"""The columns of both distances between rankings, with their bootstrap intervals."""

_RESAMPLES = 1000
_FEWEST_RESAMPLED = 8
_QUADRATIC_UP_TO = 300
"""For fewer values, comparing all pairs takes less time than importing SciPy does."""


def ranks(values: np.ndarray) -> np.ndarray:
    """From 1, with ties at their mean. Importing SciPy's would take longer than most jobs."""
    _, place, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (np.cumsum(counts) - (counts - 1) / 2)[place]


def footrule(a: np.ndarray, b: np.ndarray) -> float:
    """Spearman's footrule over its maximum: 0 for the same order, 1 for the reverse."""
    if len(a) < 2:
        return np.nan
    return float(np.abs(ranks(a) - ranks(b)).sum() / (len(a) ** 2 // 2))


def kendall_tau(a: np.ndarray, b: np.ndarray) -> float:
    """Kendall's tau-b; NaN where either side is all ties."""
    if len(a) > _QUADRATIC_UP_TO:
        from scipy.stats import kendalltau

        return float(kendalltau(a, b).statistic)
    x, y = (np.sign(values[:, None] - values) for values in (a, b))
    pairs = np.sqrt(np.count_nonzero(x) * np.count_nonzero(y))
    return float((x * y).sum() / pairs) if pairs else np.nan


def top_k_hits(truth: np.ndarray, keys: list[np.ndarray], ks: list[int]) -> list[float]:
    """For each k, the chance that the true best is among the first k when sorted by `keys`.

    Each key breaks the ties of the one before it. Ties that remain fall at random, so that the
    order of the rows never decides.
    """
    _, place = np.unique(np.column_stack(keys), axis=0, return_inverse=True)
    best = place[truth == truth.min()]
    ahead, tied, winners = (place < best.min()).sum(), place == best.min(), best == best.min()
    slots = (int(np.clip(k - ahead, 0, tied.sum())) for k in ks)
    return [1 - comb(tied.sum() - winners.sum(), n) / comb(tied.sum(), n) for n in slots]


def bootstrap_interval(
    statistic: Callable[[np.ndarray], float], count: int, seed: int
) -> tuple[float, float]:
    """The central 95% of `statistic`, which is given resampled positions out of `count`.

    Too few values have too few resamples to show their uncertainty, and get NaN.
    """
    if count < _FEWEST_RESAMPLED:
        return np.nan, np.nan
    resamples = np.random.default_rng(seed).integers(count, size=(_RESAMPLES, count))
    values = np.array([statistic(rows) for rows in resamples])
    if np.isnan(values).all():
        return np.nan, np.nan
    low, high = np.nanquantile(values, [0.025, 0.975])
    return float(low), float(high)
