"""From a trace's intervals to its samples: those in which the program ran and was counted."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from corecast.errors import InputError
from corecast.phases.features import COLUMNS, events_of, has_cpi, seconds_of
from corecast.phases.schemas import SKIPPED, STUDIED, UNREADABLE
from corecast.readers.base import NoTimeSeriesError, Reading
from corecast.readers.registry import read_file
from corecast.readers.traces.events import is_metric
from corecast.readers.traces.stacks.profile import Profile
from corecast.readers.traces.units import TraceReading

TRAINING_SHARE = 0.7
MIN_SAMPLES = 100
MAX_EVENTS = 64

# An interval is idle below this share of the usual cycles. Idle noise reaches a tenth of them.
IDLE_BELOW = 0.2
# The usual rate counts as one slow core's at most, so that the serial part of a program with many
# threads is not taken for idle.
ONE_CORE_PER_S = 2e9
# Without cycles, an interval is idle below this share of one CPU.
ASLEEP_BELOW = 0.02
# Counters have 48 bits, so a change of half their range is one that wrapped or was reset.
WRAPPED = 2.0**47
_OUTLIERS = 10


@dataclass(frozen=True)
class Selection:
    samples: pd.DataFrame
    """The rows kept, none if the trace is skipped. `test` marks the test part."""
    intervals: pd.DataFrame
    """Every `interval` with its `time_s`, and why it is `left_out`: idle or uncounted, if it is."""
    status: dict[str, Any]
    """The trace's row of schemas.TRACES, without its name."""
    units: pd.DataFrame | None = None
    """`TraceReading.units`."""
    clock_doubt: str = ""
    """What else would show as a lower clock in this trace."""
    profile: Profile | None = None


def read_samples(path: str | Path, label: str) -> Selection:
    reading = read_file(path, "traces", label)
    units = reading.units if isinstance(reading, TraceReading) else None
    return select_samples(reading.table, remarks_of(reading), units)


def remarks_of(reading: Reading) -> list[str]:
    rejected = [f"The reader left out {r.rows:,} rows: {r.reason}." for r in reading.rejected]
    return [*reading.remarks, *rejected]


def select_samples(
    intervals: pd.DataFrame,
    remarks: list[str] | None = None,
    units: pd.DataFrame | None = None,
    need_cpi: bool = True,
    least: int = MIN_SAMPLES,
) -> Selection:
    """Unless `need_cpi`, a trace without a CPI keeps the intervals in which it counts anything.

    A column `cpu_s` is kept, and tells an interval without counts in which the program slept.
    """
    by_events = not (need_cpi or has_cpi(intervals))
    metrics = [name for name in intervals if is_metric(name)]
    further = [*events_of(intervals), *metrics] * by_events
    counts = intervals[["cycles", "instructions", *further]].to_numpy(float)
    quorum = np.any if by_events else np.all
    counted = quorum((counts >= 0) & (counts < WRAPPED), axis=1)
    running = counted & quorum(counts > 0, axis=1)
    asleep = np.zeros(len(intervals), bool)
    if "cpu_s" in intervals:
        limit = ASLEEP_BELOW * by_events * seconds_of(intervals)
        asleep = (intervals["cpu_s"] <= limit).to_numpy()
        running &= ~(asleep & by_events)
    # The whole trace says only where the test part starts. What counts as idle is then learned
    # again, from the intervals before that point.
    busy = running if by_events else _busy(intervals, running, running)
    training = np.cumsum(busy) <= round(TRAINING_SHARE * busy.sum())
    busy = running if by_events else _busy(intervals, running, running & training)

    events, notes = _usable_events(intervals, busy & training)
    columns = [*COLUMNS, *events, *metrics, *intervals.filter(["cpu_s"])]
    samples = intervals.assign(test=~training).loc[busy, columns]
    reason = _why_unusable(intervals, samples, by_events, least)
    if busy.sum() < (counted & ~asleep).sum() / 2:
        notes.append(
            f"Only {busy.mean():.1%} of the intervals are busy. If the program ran for longer, "
            "it ran on CPUs that were not recorded."
        )
    counted |= asleep
    status = {
        "status": SKIPPED if reason else STUDIED,
        "reason": reason,
        "intervals": len(intervals),
        "samples": len(samples),
        "idle": int((counted & ~busy).sum()),
        "uncounted": int((~counted).sum()),
        "test_samples": 0 if reason else int(samples["test"].sum()),
        "events": len(events),
        "remarks": " ".join([*(remarks or []), *([] if reason else notes)]),
        "cycles_left_out": _cycles_left_out(intervals["cycles"], busy, units),
    }
    left_out = pd.Categorical.from_codes(np.where(busy, -1, counted), ["uncounted", "idle"])
    kept = samples.iloc[:0] if reason else samples.reset_index(drop=True)
    listed = intervals[["interval", "time_s"]].assign(left_out=left_out)
    return Selection(kept, listed, status, units)


def refused(error: InputError) -> Selection:
    """What is kept of a file that the reader refuses: nothing, so that other traces go on."""
    nothing = select_samples(pd.DataFrame(columns=COLUMNS, dtype=float))
    status = SKIPPED if isinstance(error, NoTimeSeriesError) else UNREADABLE
    return replace(nothing, status={**nothing.status, "status": status, "reason": str(error)})


def require_studied(selection: Selection, label: str) -> None:
    if reason := selection.status["reason"]:
        raise InputError(f"{label}: {reason}\n{selection.status['remarks']}".strip())


def _busy(intervals: pd.DataFrame, running: np.ndarray, learn_from: np.ndarray) -> np.ndarray:
    if not learn_from.any():
        return running
    seconds = intervals["duration_s"].where(intervals["duration_s"] > 0).ffill()
    timed = seconds[learn_from].notna().any()
    effort = intervals["busy_cpus"].fillna(1).clip(lower=1).to_numpy(float)
    if timed:
        effort = effort * seconds.fillna(seconds[learn_from].median()).to_numpy(float)
    count = intervals["cycles"].to_numpy(float)
    rate = count / effort
    # Weighted by the counts, the median stays at the busy level however long the idling is.
    # The few largest weigh no more than the next, or one bad reading would set that level.
    weights = count[learn_from].clip(max=np.sort(count[learn_from])[-_OUTLIERS:][0])
    usual = np.quantile(rate[learn_from], 0.5, weights=weights, method="inverted_cdf")
    if intervals["busy_cpus"].notna().all():
        # One CPU's full speed is known, even if the noise of the others outweighs its work.
        usual = max(usual, np.sort(rate[learn_from])[-_OUTLIERS:][0])
    return running & (rate >= IDLE_BELOW * (min(usual, ONE_CORE_PER_S) if timed else usual))


def _cycles_left_out(cycles: pd.Series, busy: np.ndarray, units: pd.DataFrame | None) -> float:
    """The share of all counted cycles that is in no sample, that of idle CPUs included."""
    total = cycles[cycles < WRAPPED].sum()
    if units is not None:
        total += float(units["cycles"][~units["busy"] & (units["cycles"] < WRAPPED)].sum())
    return max(1 - cycles[busy].sum() / total, 0) if total else np.nan


def _usable_events(intervals: pd.DataFrame, training: np.ndarray) -> tuple[list[str], list[str]]:
    seen = intervals.loc[training, events_of(intervals)].count()
    often = set(seen[seen > 0].nlargest(MAX_EVENTS).index)
    notes = []
    if never := [event for event in seen.index[seen == 0] if intervals[event].notna().any()]:
        notes.append(f"Not used, as the training part never counts them: {', '.join(never)}.")
    if surplus := [event for event in seen.index[seen > 0] if event not in often]:
        notes.append(f"Not used, being past the limit of {MAX_EVENTS}: {', '.join(surplus)}.")
    return [event for event in seen.index if event in often], notes


def _why_unusable(
    intervals: pd.DataFrame, samples: pd.DataFrame, by_events: bool, least: int
) -> str:
    for event in ("cycles", "instructions"):
        if not (by_events and len(samples)) and len(intervals) and not (intervals[event] > 0).any():
            return (
                f"It counts no {event}, so it has no CPI. "
                "Record it again with both cycles and instructions."
            )
    if len(samples) < least:
        return (
            f"It is too short: {len(samples):,} of its {len(intervals):,} intervals are busy and "
            f"counted, and phases need {least}. Record for longer, or at shorter intervals."
        )
    if min(samples["test"].sum(), (~samples["test"]).sum()) < least / 5:
        return (
            "Its load changes so much that the training or the test part is nearly all idle. "
            "Cut the trace to the time in which the program runs."
        )
    return ""
