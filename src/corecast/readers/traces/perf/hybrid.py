"""Weighting the rows that a hybrid processor prints for each of its core types.

For a whole machine the rows describe different CPUs, and add up. For one task, perf extrapolates
each row to the whole interval, so adding would count the task twice.
"""

import pandas as pd

_STEADY_INTERVALS = 10


def follows_one_task(rows: pd.DataFrame) -> bool | None:
    """Whether the core types share the time between them, or None if no interval shows both.

    `rows` has `count` (one value per event and interval), `name`, `value`, `percent`, `run` and
    `duration_s`.
    """
    counted = rows[rows["value"].notna()]
    both = counted[counted.groupby("count")["value"].transform("size") > 1]
    if both.empty:
        return None
    together = both.groupby("count")["percent"].sum()
    if together.max() > 102:
        return False
    # What is left could be a whole machine whose counters took turns.
    if both["run"].notna().all():
        cpus = both["run"] / both["percent"].clip(lower=0.01) / 1e7 / both["duration_s"]
        fewest, most = (cpus.groupby(both["count"]).agg(end).median() for end in ("min", "max"))
        return not (fewest > 1.5 and most > 1.05 * fewest)
    shares = rows["percent"].where(rows["value"].notna(), 0).groupby(rows["name"])
    steady = shares.size().min() >= _STEADY_INTERVALS and shares.std().max() < 3
    return not (steady and shares.min().min() > 0 and together.median() < 98)


def time_shares(rows: pd.DataFrame) -> pd.Series:
    """Each row's part of the time that its event was counted on any core type."""
    # Some versions round a small percentage down to zero.
    percent = rows["percent"].clip(lower=0.005).where(rows["value"].notna())
    return percent / percent.groupby(rows["count"]).transform("sum")
