"""Measures of how well a ranking matches another. Lower values rank first."""

from collections.abc import Callable
from math import comb
from typing import Any

import numpy as np
import scipy  # which loads its slow `stats` on first use

DISTANCES = {
    f"{name}{end}": float for name in ("footrule", "kendall_tau") for end in ("", "_low", "_high")
}
"""The columns of both distances between rankings, with their bootstrap intervals."""

_RESAMPLES = 1000
_FEWEST_RESAMPLED = 8
"""Fewer values have too few distinct resamples to show their uncertainty."""


def footrule(a: np.ndarray, b: np.ndarray, axis: int = -1) -> np.ndarray:
    """Spearman's footrule over its maximum: 0 for the same order, 1 for the reverse."""
    moves = np.abs(scipy.stats.rankdata(a, axis=axis) - scipy.stats.rankdata(b, axis=axis))
    return moves.sum(axis=axis) / (a.shape[axis] ** 2 // 2 or np.nan)


def kendall_tau(a: np.ndarray, b: np.ndarray) -> float:
    """Kendall's tau-b; NaN where either side is all ties."""
    return float(scipy.stats.kendalltau(a, b).statistic) if len(a) > 1 else np.nan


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
    statistic: Callable[..., Any], *paired: np.ndarray, seed: int
) -> tuple[float, float]:
    """The 95% percentile interval of `statistic`, which takes one array for each of `paired`."""
    if len(paired[0]) < _FEWEST_RESAMPLED:
        return np.nan, np.nan
    return scipy.stats.bootstrap(
        paired, statistic, paired=True, n_resamples=_RESAMPLES, method="percentile", rng=seed
    ).confidence_interval
