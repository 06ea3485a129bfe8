"""The log runtime of every workload of a suite on any machine, with its uncertainty."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from corecast.cpu.models.gaussian.features import FeatureSpace, Points
from corecast.cpu.models.gaussian.generations import as_predecessors
from corecast.cpu.models.gaussian.regression import MultiOutputGP

_LEAST_OVERLAP = 0.8
"""The share of their machines that workloads must have in common to share a process."""
_MERGE_ABOVE, _MOST_MACHINES = 1500, 3000
"""Exact inference is cubic in machines, and takes seconds at the second of these."""
_PREDICT_AT_ONCE = 2000
_BUT_MEMORY = ["cpu", "mhz", "sockets", "enabled_cores", "enabled_threads"]


@dataclass(frozen=True)
class SuiteGP:
    space: FeatureSpace
    processes: list[MultiOutputGP]
    workloads: list[Any]
    """Their names or numbers, in the order of the processes' columns."""

    @classmethod
    def fit(
        cls,
        rows: pd.DataFrame,
        log_runtime: np.ndarray,
        sample_size: int,
        seed: int,
    ) -> Self:
        rng = np.random.default_rng(seed)
        rows = rows.assign(value=log_runtime)
        space = FeatureSpace.fit(rows.drop_duplicates("configuration"))
        processes, workloads = [], []
        for members in alike_workloads(rows):
            machines, values = _machine_table(rows[rows["workload"].isin(members)], rng)
            replicates = machines[["configurations", "submissions"]].to_numpy(dtype=float)
            sample = _sample_by_cpu(machines, sample_size, rng)
            processes.append(
                MultiOutputGP.fit(space.points(machines), replicates, values.to_numpy(), sample)
            )
            workloads += list(values)
        return cls(space, processes, workloads)

    def predict(self, machines: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """Mean and variance, each [n, w]."""
        points = self.space.points(machines)
        parts = [
            np.concatenate(
                [self._predict(b, points[at : at + _PREDICT_AT_ONCE]) for b in self.processes], -1
            )
            for at in range(0, len(points), _PREDICT_AT_ONCE)
        ]
        mean, variance = np.concatenate(parts, axis=1)
        slopes = np.hstack([process.slopes for process in self.processes])
        return mean, variance + self.space.variance_from_gaps(points, slopes)

    def _predict(self, process: MultiOutputGP, points: Points) -> tuple[np.ndarray, np.ndarray]:
        """The variance is that of the machine itself, not that of a predecessor."""
        earlier, gain = as_predecessors(points, process.points, self.space)
        new, count = np.flatnonzero(earlier.family != points.family), len(points)
        mean, variance = process.predict(points + earlier[new])
        mean[new] = mean[count:] - gain[new, None]
        return mean[:count], variance[:count]


def merge_memory_sizes(rows: pd.DataFrame) -> pd.DataFrame:
    """Average the `value` of configurations that differ in memory size alone."""
    rows = rows.assign(machine=rows.groupby(_BUT_MEMORY, dropna=False).ngroup())
    memory = np.exp(np.log(rows["memory_gb"]).groupby(rows["machine"]).mean())
    name = rows.groupby("machine")["configuration"].first()
    merged = rows.groupby(["machine", "workload"], as_index=False).agg(
        value=("value", "mean"),
        configurations=("value", "size"),
        submissions=("submissions", "sum"),
    )
    described = rows.drop_duplicates(["machine", "workload"])
    merged = merged.merge(described.drop(columns=["value", "submissions"]))
    return merged.assign(
        memory_gb=merged["machine"].map(memory), configuration=merged["machine"].map(name)
    )


def alike_workloads(rows: pd.DataFrame) -> list[list[str]]:
    """Those that share a process."""
    groups: list[tuple[bool, set[str], list[str]]] = []
    for (parallel, name), own in rows.groupby(["parallel", "workload"])["configuration"]:
        mine = set(own.to_numpy())
        for kind, theirs, members in groups:
            if kind == parallel and len(mine & theirs) >= _LEAST_OVERLAP * len(mine | theirs):
                members.append(name)
                break
        else:
            groups.append((parallel, mine, [name]))
    return [members for _, _, members in groups]


def _machine_table(rows: pd.DataFrame, rng: np.random.Generator) -> tuple[pd.DataFrame, ...]:
    """A row for each machine, and its values. Exact inference is cubic, so the rows are capped."""
    if rows["configuration"].nunique() > _MERGE_ABOVE:
        rows = merge_memory_sizes(rows)
    else:
        rows = rows.assign(configurations=1)
    machines = rows.drop_duplicates("configuration").sort_values("configuration")
    if len(machines) > _MOST_MACHINES:
        # Every CPU keeps one machine before any keeps two.
        machines = machines.sample(frac=1, random_state=rng)
        turn = machines.groupby("cpu").cumcount().to_numpy()
        machines = machines.iloc[np.argsort(turn, kind="stable")[:_MOST_MACHINES]]
    values = rows.pivot(index="configuration", columns="workload", values="value")
    return machines, values.loc[machines["configuration"]]


def _sample_by_cpu(machines: pd.DataFrame, size: int, rng: np.random.Generator) -> np.ndarray:
    """Whole CPUs, since only they tell a CPU's level from noise, and all generations in turn."""
    cpus = machines.drop_duplicates("cpu").sample(frac=1, random_state=rng)
    turn = cpus.groupby("microarchitecture", dropna=False).cumcount()
    place = pd.Series(turn.rank(method="first").to_numpy(), index=cpus["cpu"])
    return np.argsort(machines["cpu"].map(place).to_numpy(), kind="stable")[:size]
