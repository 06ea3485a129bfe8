"""How far two suites disagree about the order of the CPUs that both have."""

from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from corecast.cpu.data.comparable import common_bases
from corecast.cpu.metrics import DISTANCES, bootstrap_interval, footrule, kendall_tau
from corecast.tables import Schema, stack

FOOTRULE: Schema = {
    "suite_a": str,
    "suite_b": str,
    "cpus": int,
    **DISTANCES,
    "basis_a": str,
    "basis_b": str,
}
SUITE_RANKS: Schema = {"suite_a": str, "suite_b": str, "cpu": str, "rank_a": float, "rank_b": float}


def compare_suites(suites: dict[str, pd.DataFrame], seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The FOOTRULE and SUITE_RANKS tables. With under two shared CPUs the distances are missing."""
    distances, ranks = [], []
    for a, b in combinations(suites, 2):
        bases = common_bases([suites[a], suites[b]])
        shared = pd.concat([basis.scores() for basis in bases], axis=1, join="inner").sort_index()
        shared.columns = ["rank_a", "rank_b"]
        pair = {"suite_a": a, "suite_b": b}
        described = {"basis_a": bases[0].description, "basis_b": bases[1].description}
        distances.append(pair | described | _distances(shared.to_numpy(), seed))
        ranks.append(shared.rank().reset_index().assign(**pair))
    return pd.DataFrame(distances), stack(ranks, SUITE_RANKS)


def _distances(scores: np.ndarray, seed: int) -> dict[str, Any]:
    a, b = scores.T
    row: dict[str, Any] = {"cpus": len(a)}
    for measure in (footrule, kendall_tau):
        name = measure.__name__
        low, high = bootstrap_interval(lambda at, f=measure: f(a[at], b[at]), len(a), seed)  # type: ignore[misc]
        row |= {name: measure(a, b), f"{name}_low": low, f"{name}_high": high}
    return row
