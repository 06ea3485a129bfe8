"""Checks of an instance's runs against those of its relatives, as each ran only once."""

import numpy as np
import pandas as pd

from corecast.cpu.data.audit import Audit
from corecast.readers.cloud.spare_cores import SWEEP, TOOLS

_LEAST_ALIKE = 4
_SLOWEST_RUN, _FASTEST_RUN = 0.5, 1.4  # of the speed of the family's other sizes
_SLOWEST_SCORE = 1 / 3  # of the score of equal machines
_WHOLE_CORE = 0.85  # the sweep's speed for each vCPU, against one alone; second threads give 0.65


def true_cores(instances: pd.DataFrame, scores: pd.DataFrame) -> pd.Series:
    """Some hypervisors show two threads to a core, but run each vCPU on any core that is free."""
    sweep = scores[(scores.tool == SWEEP) & (scores.score > 0)]
    sweep = sweep.set_index(["provider", "instance", "threads"]).score
    one, every = (
        sweep.reindex(pd.MultiIndex.from_arrays([instances.provider, instances.instance, threads]))
        for threads in (np.ones(len(instances)), instances.vcpus.astype(float))
    )
    each = every.to_numpy() / one.to_numpy() / instances.vcpus
    paired = each.where(instances.cores < instances.vcpus)
    usual = paired.groupby([instances.provider, instances.family]).transform("median")
    return instances.cores.mask(usual > _WHOLE_CORE, instances.vcpus)


def without_broken(rows: pd.DataFrame, audit: Audit) -> pd.DataFrame:
    """`rows` are scores, with their `tool` and their instance's columns. `model` is its CPU."""
    failed = ~(np.isfinite(rows.score) & (rows.score > 0))
    rows = audit.without(rows, failed, "the test failed and scored 0, as in too little memory")

    # A run is judged by what the size leaves alone: one thread's score, or that for each vCPU.
    linear = rows.tool.isin([name for name, tool in TOOLS.items() if tool.linear])
    one_thread = ~rows.parallel | ((rows.tool == SWEEP) & (rows.threads == 1))
    speed = (rows.score / rows.vcpus.where(linear, 1)).where(linear | one_thread)
    share = _share(speed, rows, ["provider", "family", "microarchitecture", "workload"])
    run = share.groupby(rows.groupby(["provider", "instance", "tool"]).ngroup()).transform("median")
    slow, fast = run < _SLOWEST_RUN, (run > _FASTEST_RUN) & ~linear
    audit.record(
        rows[slow], "dropped", "the run has under half the speed of its family's other sizes"
    )
    audit.record(rows[fast], "dropped", "the run is too fast for its family's CPU")
    rows = rows[~slow & ~fast]

    equal = ["provider", "model", "vcpus", "cores", "burstable", "workload", "threads"]
    stalled = _share(rows.score, rows, equal) < _SLOWEST_SCORE
    return audit.without(rows, stalled, "under a third of the score of equal machines")


def _share(values: pd.Series, rows: pd.DataFrame, alike: list[str]) -> pd.Series:
    groups = values.groupby(rows.groupby(alike, dropna=False).ngroup())
    return (values / groups.transform("median")).where(groups.transform("count") >= _LEAST_ALIKE)
