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


def comparable(rows: pd.DataFrame, single_thread: bool = False) -> Basis:
    """All workloads at one machine size; or the single-thread ones, if that ranks far more CPUs."""
    serial = Basis(_complete(rows[~rows["parallel"]]), "single-thread workloads")
    if not rows["parallel"].any() or (single_thread and len(serial.rows)):
        return serial
    sizes = _machine_sizes(rows)
    bases = [
        Basis(_complete(rows[~rows["parallel"] | (sizes == size)], rows), f"all workloads{size}")
        for size in sorted(set(sizes[rows["parallel"]]))
    ]
    widest = max(bases, key=lambda basis: basis.rows["cpu"].nunique())
    return widest if 2 * widest.rows["cpu"].nunique() > serial.rows["cpu"].nunique() else serial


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
