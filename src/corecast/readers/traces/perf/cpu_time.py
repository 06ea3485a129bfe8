"""A task's CPU time, from how long its counters were enabled: they are only while it runs."""

import numpy as np
import pandas as pd

from corecast.readers.traces.events import is_uncore

_COARSE_BELOW = 50
"""Some versions round the percentage down to a whole number, which spoils a small one."""


def seconds(rows: pd.DataFrame, name: np.ndarray, events: list[tuple[str, str]]) -> np.ndarray:
    """For each interval, over all threads. `name` is each row's place among (event, cgroup)."""
    of_task = np.array([not is_uncore(event) for event, _ in events])[name]
    interval, percent, run = (rows[key].to_numpy() for key in ("interval", "percent", "run"))
    size = interval[-1] + 1
    found = np.full(size, np.nan)
    if len({cgroup for _, cgroup in events}) == 1:
        usable = of_task & (run > 0) & ((percent >= _COARSE_BELOW) | (percent % 1 > 0))
        enabled = pd.Series(run[usable] / percent[usable] / 1e7)
        by_thread = enabled.groupby([interval[usable], rows["unit"].to_numpy()[usable]]).median()
        sums = by_thread.groupby(level=0).sum()
        found[sums.index] = sums
    # `<not counted>` at 100% says that the task slept. At 0%, it only lacked a counter.
    ran = of_task & (rows["value"].notna().to_numpy() | (percent < 100))
    slept = (np.bincount(interval, ran, size) == 0) & (np.bincount(interval, of_task, size) > 0)
    return np.where(slept, 0, found)
