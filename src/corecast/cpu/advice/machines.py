"""Machines for advice: a CPU, its sockets and what is enabled. Memory size plays no part."""

import numpy as np
import pandas as pd

SIZE = ["sockets", "enabled_cores", "enabled_threads"]
_UNKNOWN = "?"


def machines_of(
    cpus: pd.DataFrame,
    sockets: float | np.ndarray = 1,
    cores: float | np.ndarray = np.nan,
    threads: float | np.ndarray = np.nan,
) -> pd.DataFrame:
    """A machine for each row of specifications. What is NaN is taken to be one socket, all on."""
    rows = cpus.reset_index(drop=True).assign(
        sockets=sockets, enabled_cores=cores, enabled_threads=threads
    )
    per_core = rows["threads"] / rows["cores"]
    rows["sockets"] = rows["sockets"].fillna(1).astype(float)
    whole = rows["cores"] * rows["sockets"]
    from_threads = np.ceil((rows["enabled_threads"] / per_core.fillna(1)).round(6)).clip(
        upper=whole
    )
    rows["enabled_cores"] = rows["enabled_cores"].fillna(from_threads).fillna(whole)
    rows["enabled_threads"] = (
        rows["enabled_threads"].fillna(rows["enabled_cores"] * per_core).round()
    )
    name = rows["instance"].fillna(rows["cpu"]) if "instance" in rows else rows["cpu"].astype(str)
    name = name.astype(str).str.cat(rows[SIZE].astype(str), sep="/", na_rep=_UNKNOWN)
    part = (rows["enabled_cores"] < whole) | (rows["enabled_threads"] < whole * per_core)
    return rows.assign(configuration=name, whole=~part & whole.notna())


def running(machines: pd.DataFrame, threads: pd.Series) -> pd.DataFrame:
    """The sizes that a program with so many threads uses: a core for each, as far as they go."""
    used = {name: np.fmin(machines[name], threads) for name in SIZE[1:]}
    return machines[SIZE].assign(**used).where(machines[SIZE].notna())


def names_of(machines: pd.DataFrame) -> pd.Series:
    """As in `c7g.xlarge`, `2 x EPYC 7763` and `EPYC 7763 on 8 threads`."""
    sockets, threads = (machines[name].fillna(0).astype(int) for name in SIZE[::2])
    name = machines["instance"].fillna(machines["cpu"])
    name = name.mask(sockets > 1, sockets.astype(str) + " x " + name)
    size = " on " + threads.astype(str) + np.where(threads > 1, " threads", " thread")
    return name.where(machines["whole"] | (threads == 0), name + size)
