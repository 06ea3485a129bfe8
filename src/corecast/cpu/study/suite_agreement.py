"""How far two suites disagree about the order of the CPUs that both have."""

from collections.abc import Collection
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
ALL_CORES, ONE_THREAD = "all cores of one CPU", "one thread"
_MANY_CPUS, _FEWEST_WORKLOADS, _POLISH_ROUNDS = 100, 2, 30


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


def compare_broadly(
    suites: dict[str, pd.DataFrame], studied: Collection[str], seed: int
) -> pd.DataFrame:
    """FOOTRULE rows for pairs with a chart or with real programs, where they share many CPUs.

    Few CPUs have all of such a suite's workloads, so each gets a score from those that it has.
    """
    rows = []
    for parallel, basis in ((True, ALL_CORES), (False, ONE_THREAD)):
        scores = {name: _scores(own[own["parallel"] == parallel]) for name, own in suites.items()}
        for a, b in combinations(suites, 2):
            shared = pd.concat([scores[a], scores[b]], axis=1, join="inner").sort_index()
            if len(shared) >= _MANY_CPUS and not (a in studied and b in studied):
                pair = {"suite_a": a, "suite_b": b, "basis_a": basis, "basis_b": basis}
                rows.append(pair | _distances(shared.to_numpy(), seed))
    return pd.DataFrame(rows)


def _scores(rows: pd.DataFrame) -> pd.Series:
    """The CPU's term in: log runtime = CPU + workload at that number of sockets.

    It is fitted by median polish on whole machines. Slices of CPUs count only on one thread.
    """
    rows = rows[~rows["parallel"] | (rows["enabled_cores"] == rows["cores"] * rows["sockets"])]
    y, cpu, workload = np.log(rows["runtime"]), rows["cpu"], rows["workload"]
    size = [workload, rows["sockets"].where(rows["parallel"]).fillna(1)]
    own = pd.Series(0.0, rows.index)
    for _ in range(_POLISH_ROUNDS):
        own = (y - (y - own).groupby(size).transform("median")).groupby(cpu).transform("median")
    enough = workload.groupby(cpu).nunique() >= min(_FEWEST_WORKLOADS, workload.nunique() / 2)
    return own.groupby(cpu).first()[enough]


def _distances(scores: np.ndarray, seed: int) -> dict[str, Any]:
    a, b = scores.T
    row: dict[str, Any] = {"cpus": len(a)}
    for measure in (footrule, kendall_tau):
        name = measure.__name__
        low, high = bootstrap_interval(measure, a, b, seed=seed)
        row |= {name: measure(a, b), f"{name}_low": low, f"{name}_high": high}
    return row
