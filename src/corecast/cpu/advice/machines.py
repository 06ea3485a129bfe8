"""Machines for advice: a CPU, its sockets and what is enabled. Memory size plays no part."""

import numpy as np
import pandas as pd

from corecast.cpu.data.schemas import MACHINE, SPECIFICATIONS

COLUMNS = ["configuration", *MACHINE, *SPECIFICATIONS]
_UNKNOWN = "?"


def machines_of(
    cpus: pd.DataFrame,
    sockets: float | np.ndarray = 1,
    cores: float | np.ndarray = np.nan,
    threads: float | np.ndarray = np.nan,
) -> pd.DataFrame:
    """A machine for each row of specifications. What is NaN is taken to be one socket, all on."""
    rows = cpus.reset_index(drop=True).assign(
        sockets=sockets, enabled_cores=cores, enabled_threads=threads, mhz=np.nan, memory_gb=np.nan
    )
    per_core = rows["threads"] / rows["cores"]
    rows["sockets"] = rows["sockets"].fillna(1).astype(float)
    whole = rows["cores"] * rows["sockets"]
    from_threads = np.ceil(rows["enabled_threads"] / per_core.fillna(1)).clip(upper=whole)
    rows["enabled_cores"] = rows["enabled_cores"].fillna(from_threads).fillna(whole)
    rows["enabled_threads"] = (
        rows["enabled_threads"].fillna(rows["enabled_cores"] * per_core).round()
    )
    name = rows["cpu"].astype(str)
    for column in ("sockets", "enabled_cores", "enabled_threads"):
        name += "/" + rows[column].astype(str).fillna(_UNKNOWN)
    return rows.assign(configuration=name)


def as_measured(rows: pd.DataFrame) -> pd.DataFrame:
    """Rows of a suite, on machines of this module."""
    sizes = rows[["sockets", "enabled_cores", "enabled_threads"]].to_numpy(dtype=float)
    return machines_of(rows, *sizes.T)


def enabled_share(machines: pd.DataFrame) -> np.ndarray:
    share = machines["enabled_cores"] / (machines["cores"] * machines["sockets"])
    return share.fillna(1).clip(upper=1).to_numpy()


def made_whole(machines: pd.DataFrame) -> pd.DataFrame:
    """The same machines with all cores on."""
    share = enabled_share(machines)
    sizes = (machines[name].to_numpy() / share for name in ("enabled_cores", "enabled_threads"))
    return machines_of(machines, machines["sockets"].to_numpy(), *(size.round() for size in sizes))


def merged(rows: pd.DataFrame) -> pd.DataFrame:
    """One row for each machine and workload, with its median log runtime as `value`."""
    keys = ["configuration", "workload"]
    groups = rows.assign(value=np.log(rows["runtime"])).groupby(keys)
    totals = groups.agg(value=("value", "median"), submissions=("submissions", "sum"))
    first = rows.drop_duplicates(keys).drop(columns="submissions")
    return first.join(totals, on=keys).reset_index(drop=True)
