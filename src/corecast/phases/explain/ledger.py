"""Where the wall time went: each interval belongs to a phase, to waiting, or was not counted."""

import numpy as np
import pandas as pd

from corecast.phases.features import cpu_seconds_of, seconds_of
from corecast.phases.samples import Selection

WAITING, UNCOUNTED = 0, -1
NAMES = {WAITING: "waiting", UNCOUNTED: "uncounted"}
"""The parts of a run that are no phases, by the numbers that they have in place of one."""
PAUSE = 5
"""So many intervals without a sample are a gap. Fewer uncounted ones stay in the phase before."""
COUNTS = ["instructions", "cycles", "cpu_s"]


def timeline(selection: Selection, phase: np.ndarray) -> pd.DataFrame:
    """Each interval's `repeat`, `seconds` and `phase`, and its `start` and `end` within its repeat:
    in seconds, or in intervals where the trace has no times."""
    table = selection.intervals.reindex(columns=["repeat", "seconds"]).fillna({"repeat": 0})
    part = pd.Series(np.where(selection.intervals["left_out"] == "idle", WAITING, np.nan))
    part.iloc[selection.samples["interval"]] = phase
    if (lacking := part.isna()).any():
        is_brief = lacking.groupby((~lacking).cumsum()).transform("sum") < PAUSE
        part = part.ffill().bfill().where(~lacking | is_brief, UNCOUNTED)
    length = table["seconds"].fillna(1)
    end = length.groupby(table["repeat"]).cumsum()
    table = table.assign(phase=part.astype(int), start=end - length, end=end)
    return table.astype({"repeat": int})


def ledger(selection: Selection, parts: pd.DataFrame) -> pd.DataFrame:
    """By `repeat` and `phase`, all pairs of them: `time_s`, `samples` (intervals) and COUNTS.

    `parts` is the timeline. Counts are scaled to the whole of the time, of which EMON's groups and
    the intervals that got a counter cover only a part. What the trace does not tell is missing.
    """
    samples = selection.samples
    own = parts.iloc[samples["interval"]].reset_index(drop=True)
    keys, length = ["repeat", "phase"], (own["end"] - own["start"])
    covered = (length / seconds_of(samples)).where(samples["duration_s"] > 0, 1)
    counts = samples[COUNTS[:2]].assign(cpu_s=cpu_seconds_of(samples)).mul(covered, axis=0)
    by_part = [own[key] for key in keys]
    pace = counts.groupby(by_part).sum() / counts.notna().mul(length, axis=0).groupby(by_part).sum()
    totals = (
        (parts["end"] - parts["start"]).groupby([parts[key] for key in keys]).agg(["sum", "size"])
    )
    table = pace.mul(totals["sum"], axis=0).assign(time_s=totals["sum"], samples=totals["size"])
    known = [
        *counts.columns[counts.sum() > 0],
        "samples",
        *["time_s"] * int(own["seconds"].notna().all()),
    ]
    every = pd.MultiIndex.from_product([np.unique(parts[key]) for key in keys], names=keys)
    return table[known].reindex(every).fillna(0).reindex(columns=["time_s", "samples", *COUNTS])


def with_rates(totals: pd.DataFrame) -> pd.DataFrame:
    """Rows of a ledger, or their means, with `cpi`, `busy_cpus` and `ghz`."""
    some = totals.where(totals > 0)
    is_timed = totals["time_s"].notna().all()
    return totals.assign(
        cpi=some["cycles"] / some["instructions"],
        busy_cpus=some["cpu_s"] / some["time_s" if is_timed else "samples"],
        ghz=some["cycles"] / some["cpu_s"] / 1e9 if is_timed else np.nan,
    )
