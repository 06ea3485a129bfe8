"""Telling unlike runs apart, so that only like ones are averaged.

The functions take a suite's rows. Those that correct a row say so in its `note`, which becomes
part of its reason in the audit.
"""

import numpy as np
import pandas as pd

from corecast.cpu.data.audit import Audit

_FEWEST_WITNESSES = 3
"""Results that it takes to overrule a catalog, or to tell which of them is the odd one."""
_FAR_VALUE, _FAR_SUBMISSION = 2.0, 1.3
"""Factors from the peers' median. Compilers move one workload far more than a whole run."""
_FAR_DEVIATIONS = 4
_MAD_TO_SD = 1.4826
_LEAST_SCALING = 0.25
"""Of log speed over log cores. SPEC's parallel workloads are well above it."""
_SIZE = ["sockets", "enabled_cores", "enabled_threads"]


def single_threads_apart(rows: pd.DataFrame) -> pd.Series:
    """Workload names. One that ran on one thread here and on many there is two workloads."""
    threaded = rows.parallel | (rows.copies.isna() & rows.benchmark.str.endswith("overall"))
    apart = ~threaded & threaded.groupby(rows.workload).transform("any")
    is_rate = rows.benchmark.str.endswith("rate") | rows.workload.str.endswith("_rate")
    one = rows.copies == 1
    suffix = np.select(
        [one & is_rate, one & rows.benchmark.str.contains("CPU2017")],
        [" (1 copy)", " (built without OpenMP)"],
        " (1 thread)",
    )
    return rows.workload.mask(apart, rows.workload + suffix)


def with_witnessed_threads(cpus: pd.DataFrame, rows: pd.DataFrame) -> pd.DataFrame:
    """The CPUs, with more threads to a core where many of their results have more.

    Fewer threads prove nothing, as they can be switched off. Guests' reports do not count, nor
    those of hybrid CPUs, whose "2 threads/core" holds for the large cores alone.
    """
    uniform = cpus[cpus.efficient_cores == 0].set_index("cpu")
    listed = rows.cpu.map(uniform.threads / uniform.cores)
    stated = (rows.threads / rows.cores).where(rows.cpuid.isna() & (rows.virtual != 1))
    more = (stated > listed)[stated.notna()]
    # A result has a row for each of its workloads, so votes are counted by workload.
    votes = more.groupby([rows.cpu, rows.workload]).agg(["sum", "mean"])
    won = votes[(votes["sum"] >= _FEWEST_WITNESSES) & (votes["mean"] >= 1 / 3)]
    witnesses = (stated > listed) & rows.cpu.isin(won.index.unique("cpu"))
    per_core = cpus.cpu.map(stated[witnesses].groupby(rows.cpu).median()).astype(float)
    return cpus.assign(
        threads=(cpus.cores * per_core).round().fillna(cpus.threads),
        hyper_threading=cpus.hyper_threading.mask(per_core.notna(), 1),
        overruled=per_core.notna(),
    )


def as_used(rows: pd.DataFrame, cpus: pd.DataFrame, audit: Audit) -> pd.DataFrame:
    """Rows with MACHINE columns, cut to what each run used. `cpus` is on the same index."""
    overruled = np.where(cpus.overruled, "its results overrule the catalog's threads", "")
    rows = rows.assign(note=overruled)
    packages = rows.enabled_cores / cpus.cores
    dies = (rows.sockets > cpus.max_sockets) & (packages < rows.sockets) & (packages % 1 == 0)
    rows = _noted(rows, dies & rows.cpuid.isna(), "it counts dies as sockets", sockets=packages)
    most = np.minimum(
        rows.enabled_cores + (cpus.threads - cpus.cores) * rows.sockets,
        rows.enabled_cores * np.ceil(cpus.threads / cpus.cores),
    )
    too_many = rows.cpuid.isna() & cpus.in_catalog & (rows.enabled_threads > most)
    rows = _noted(rows, too_many, "it states more threads than its CPU has", enabled_threads=most)

    # A guest's copies run on virtual CPUs, which are the host's threads.
    guest = rows.virtual == 1
    per_core = (cpus.threads / cpus.cores).where(guest).fillna(1)
    used = np.ceil(rows.copies / per_core)
    # Unlike SPEC's copies, a user's threads tell runs with and without second threads apart.
    fewer = rows.repeat.notna() & (rows.copies < rows.enabled_threads)
    rows = _noted(
        rows,
        rows.parallel & ((used < rows.enabled_cores) | fewer),
        "it used only part of its machine",
        sockets=np.ceil(used / cpus.cores).where(guest).fillna(rows.sockets),
        enabled_cores=np.fmin(used, rows.enabled_cores),
        enabled_threads=rows.copies,
    )

    states_the_host = ~(rows.enabled_cores < cpus.cores * rows.sockets) & rows.copies.isna()
    sized = rows.sockets.notna()
    unsized = rows.parallel & ~sized & sized.groupby(rows.workload).transform("any")
    reason = "ran in a virtual machine, and gives only its host's size"
    rows = audit.without(rows, guest & states_the_host & rows.parallel, reason)
    return audit.without(rows, unsized[rows.index], "a parallel run on a machine of unknown size")


def without_misstated_cores(rows: pd.DataFrame, cpus: pd.DataFrame, audit: Audit) -> pd.DataFrame:
    """Drop SPEC runs that state only some of their CPUs' cores, yet are as fast as all of them."""
    share = rows.enabled_cores / (cpus.cores * rows.sockets)
    log_runtime = np.log(rows.runtime).where(rows.parallel & rows.benchmark.str.startswith("SPEC"))
    machine = _groups(rows[["cpu", "sockets", "workload"]])
    whole = log_runtime.where(share == 1).groupby(machine).transform("median")
    scaling = ((whole - log_runtime) / np.log(share.where(share < 1))).groupby(_submissions(rows))
    misstated = (scaling.transform("mean") < _LEAST_SCALING) & (rows.note == "")
    return audit.without(rows, misstated, "states fewer cores than its speed shows")


def without_outliers(rows: pd.DataFrame, audit: Audit) -> pd.DataFrame:
    """Drop what lies far from the median of its peers, if those agree among themselves.

    Peers are runs of one workload on one machine. Those of a published benchmark may differ in
    memory size, for which its rules set a floor, and on one thread in size as well. A user's
    workload may well depend on either.
    """
    published = rows.benchmark.notna()
    keys = rows[["cpu", "mhz", "workload"]].assign(memory=rows.memory_gb.mask(published))
    peers = _groups(keys.join(rows[_SIZE][rows.parallel | ~published]))
    log_runtime = np.log(rows.runtime)
    off = log_runtime - log_runtime.groupby(peers).transform("median")
    sized = rows.sockets.notna() | ~rows.parallel
    off = off.where(sized & (off.groupby(peers).transform("size") >= _FEWEST_WITNESSES))
    limit = _FAR_DEVIATIONS * _MAD_TO_SD * off.abs().groupby(peers).transform("median")

    submission = _submissions(rows)
    run_off, run_limit = (of.groupby(submission).transform("mean") for of in (off, limit))
    # Lists that number their repeats do not say which values belong to one submission.
    far_run = (
        published
        & rows.repeat.isna()
        & (run_off.abs() > run_limit.clip(lower=np.log(_FAR_SUBMISSION)))
    )
    far = far_run | (off.abs() > limit.clip(lower=np.log(_FAR_VALUE)))
    return audit.without(rows, far, "far from the other submissions for its machine")


def _submissions(rows: pd.DataFrame) -> pd.Series:
    """Without ids, a file's n-th value for each workload of a machine is its n-th submission."""
    source = _groups(rows[["file", "result", "cpu", "sockets", "cores", "memory_gb"]])
    nth = source.groupby([source, rows.workload]).cumcount()
    return _groups(pd.DataFrame({"source": source, "nth": nth}))


def _groups(keys: pd.DataFrame) -> pd.Series:
    return keys.groupby(list(keys), dropna=False, observed=True).ngroup()


def _noted(rows: pd.DataFrame, where: pd.Series, note: str, **values: pd.Series) -> pd.DataFrame:
    corrected = {name: rows[name].mask(where, value) for name, value in values.items()}
    return rows.assign(**corrected, note=rows.note.mask(where, note))
