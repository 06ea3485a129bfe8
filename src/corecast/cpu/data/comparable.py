"""Comparing CPUs like with like, so that a ranking does not measure the size of machines."""

from dataclasses import dataclass

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class Basis:
    """Rows on which CPUs can be ranked: every CPU in them has every workload in them."""

    rows: pd.DataFrame
    description: str

    def scores(self, column: str = "relative_runtime") -> pd.Series:
        """Each CPU's mean over workloads, each workload counting once."""
        return self.rows.groupby(["cpu", "workload"])[column].mean().groupby("cpu").mean()


def comparable(rows: pd.DataFrame) -> Basis:
    return common_bases([rows])[0]


def common_bases(suites: list[pd.DataFrame]) -> list[Basis]:
    """All workloads at one machine size; or the single-thread ones, if that ranks far more CPUs.

    What counts is the CPUs that all the suites can rank.
    """
    serial = [
        Basis(_complete(rows[~rows["parallel"]]), "single-thread workloads") for rows in suites
    ]
    sized = [(rows, _machine_sizes(rows)) for rows in suites]
    known = {size for rows, sizes in sized for size in sizes[rows["parallel"].to_numpy()]}
    choices = [[_at_size(*suite, size) for suite in sized] for size in sorted(known)]
    widest = max(choices, key=_shared_cpus, default=serial)
    return widest if 2 * _shared_cpus(widest) > _shared_cpus(serial) else serial


def _at_size(rows: pd.DataFrame, sizes: np.ndarray, size: str) -> Basis:
    """A suite that gives no sizes, as that of the paper's authors, goes with any."""
    size = size if rows["parallel"].any() and any(sizes) else ""
    return Basis(_complete(rows[~rows["parallel"] | (sizes == size)], rows), f"all workloads{size}")


def _shared_cpus(bases: list[Basis]) -> int:
    return len(set.intersection(*(set(basis.rows["cpu"].unique()) for basis in bases)))


def _machine_sizes(rows: pd.DataFrame) -> np.ndarray:
    """Whole CPUs compare at equal sockets, and slices of them at equal threads."""
    part = (rows["enabled_cores"] < rows["cores"] * rows["sockets"]).to_numpy()
    counts = np.where(part, rows["enabled_threads"].fillna(rows["enabled_cores"]), rows["sockets"])
    return np.array(
        [
            "" if np.isnan(count) else f", {count:.0f} {'threads' if sliced else 'socket(s)'}"
            for count, sliced in zip(counts, part, strict=True)
        ]
    )


def _complete(rows: pd.DataFrame, out_of: pd.DataFrame | None = None) -> pd.DataFrame:
    """The CPUs that have all the common workloads, which are those that half of the CPUs have."""
    whole = rows if out_of is None else out_of
    cpus = whole.groupby("workload")["cpu"].nunique()
    common = cpus.index[2 * cpus >= cpus.max()]
    rows = rows[rows["workload"].isin(common)]
    return rows[rows.groupby("cpu")["workload"].transform("nunique") == len(common)]
