"""The table that every trace reader ends with: one row per interval, CPUs combined."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from corecast.readers.traces.events import choose, parse

BOOKKEEPING = ("interval", "time_s", "duration_s", "busy_cpus")
"""The columns that are not events. `time_s` is the interval's end."""

_BUSY_SHARE = (1 / 10, 1 / 3)
_ABOVE_QUIETEST = 4


def busy_cpus(instructions: np.ndarray) -> np.ndarray:
    """Which CPUs (columns) work in each interval (row), judged from that interval alone.

    A third of the busiest CPU's instructions is always work, and under a tenth never. In between,
    a CPU must stand clear of the quietest one, because idle CPUs that poll retire instructions too.
    """
    counted = np.nan_to_num(instructions)
    busiest = counted.max(axis=1, keepdims=True)
    quietest = np.where(counted > 0, counted, np.inf).min(axis=1, keepdims=True)
    low, high = _BUSY_SHARE
    return counted >= np.clip(_ABOVE_QUIETEST * quietest, low * busiest, high * busiest)


def total(counts: np.ndarray, axis: int) -> np.ndarray:
    """A sum that stays missing where nothing was counted."""
    return np.where(np.isnan(counts).all(axis=axis), np.nan, np.nansum(counts, axis=axis))


def combine(counts: np.ndarray, names: Sequence[str], busy_only: bool = True) -> pd.DataFrame:
    """Add up counts[interval, CPU, event] over core types and over each interval's busy CPUs."""
    columns: dict[str, list[int]] = {}
    for index, name in enumerate(names):
        columns.setdefault(parse(name).name, []).append(index)
    events = {
        name: counts[:, :, parts[0]] if len(parts) == 1 else total(counts[:, :, parts], 2)
        for name, parts in columns.items()
    }
    if counts.shape[1] == 1:
        return pd.DataFrame({"busy_cpus": 1.0, **{name: e[:, 0] for name, e in events.items()}})
    _, instructions = choose(name for name, event in events.items() if not np.isnan(event).all())
    work = events[instructions] if instructions else np.full(counts.shape[:2], np.nan)
    busy = busy_cpus(work) if busy_only else np.ones(work.shape, bool)
    has_core_counters = ~np.isnan(work).all(axis=0)
    combined = {"busy_cpus": (busy & (work > 0)).sum(axis=1).astype(float)}
    for name, event in events.items():
        # Uncore events are listed under one CPU of each socket, which need not be a busy one.
        shared = _is_uncore(name, ~np.isnan(event).all(axis=0), has_core_counters)
        combined[name] = total(event if shared else np.where(busy, event, np.nan), 1)
    return pd.DataFrame(combined)


def _is_uncore(name: str, counted_on: np.ndarray, cpus: np.ndarray) -> bool:
    named_so = name.lower().startswith(("unc_", "uncore_", "power/"))
    return (
        named_so
        or bool(4 * (counted_on & cpus).sum() <= cpus.sum() > 1 and "/" in name)
        or (name in ("duration_time", "user_time", "system_time"))
    )


def finish(combined: pd.DataFrame, remarks: list[str]) -> pd.DataFrame:
    """Number the intervals and put cycles and instructions first, remarking on what is odd."""
    events = [name for name in combined if name not in BOOKKEEPING]
    counted = [name for name in events if combined[name].notna().any()]
    chosen = dict(zip(("cycles", "instructions"), choose(counted), strict=True))
    table = combined.reset_index(drop=True)
    front = table.reindex(columns=BOOKKEEPING).assign(interval=np.arange(len(table)))
    for meaning, name in chosen.items():
        front[meaning] = table[name] if name else np.nan
        if not name:
            remarks.append(_why_absent(meaning, events))
    if len({parse(name).scope for name in chosen.values() if name}) > 1:
        remarks.append(
            f"{chosen['cycles']} and {chosen['instructions']} do not count the same code, so their "
            "ratio is not a true CPI. Record both with the same modifier."
        )
    if never := [name for name in events if name not in counted]:
        remarks.append(f"Never counted: {', '.join(never)}.")
    others = table[[name for name in events if name not in chosen.values()]]
    others = others.rename(columns={meaning: f"{meaning} (unused)" for meaning in chosen})
    return pd.concat([front, others], axis=1)


def _why_absent(meaning: str, events: list[str]) -> str:
    meanings = {parse(name).meaning: name for name in events}
    if meaning in meanings:
        return (
            f"The trace has no {meaning}: {meanings[meaning]} was never counted. Virtual machines "
            "often lack hardware counters; record on one that has them."
        )
    cause = "no event counts them"
    if meaning == "cycles" and "reference_cycles" in meanings:
        cause = f"{meanings['reference_cycles']} ticks at a fixed rate, not with the core"
    return f"The trace has no {meaning}: {cause}. Record it again with cycles and instructions."
