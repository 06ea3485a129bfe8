"""Running totals in a plain table, told from counts that merely rise, and turned into changes.

Totals never fall, except when reset. So may a rising count; but totals also start about one step
from zero, or else stand at a level that no core could count within one interval.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from corecast.readers.traces.choice import choose
from corecast.readers.traces.events import is_metric

Events = dict[str | int, str] | list[str]
"""The name of each column of counts, or in a long table of each code in the column `event`."""

_FASTEST_CORE_HZ = 7e9
_LARGEST_MACHINE_HZ = 4e12
_BUSY_CORE_HZ = 1e8
_FEWEST_RISES, _CONVINCING_RISES = 3, 8
_FALLS_PER_RISE = 0.1
"""A running total may fall this often, where its counter wraps or starts again."""
_NEAR_ZERO_STEPS = 3
_EARLY_STEPS = 5
_QUICK_LOOK = 1000


@dataclass
class _Counter:
    """One event's readings: CPU after CPU or thread after thread, each in time order."""

    value: np.ndarray
    interval: np.ndarray
    is_first: np.ndarray

    @cached_property
    def step(self) -> np.ndarray:
        """Missing for a first reading, and where the interval before has none."""
        follows = ~self.is_first & (np.diff(self.interval, prepend=0) == 1)
        return np.where(follows, np.diff(self.value, prepend=np.nan), np.nan)

    @cached_property
    def rises(self) -> np.ndarray:
        """The growth of all CPUs together, in each interval."""
        return np.bincount(self.interval, np.where(self.step > 0, self.step, 0))

    def rarely_falls(self) -> bool:
        return (self.step < 0).sum() <= max(_FALLS_PER_RISE * (self.step > 0).sum(), 1)

    def falls_only_by_reset(self) -> bool:
        falls = self.step < 0
        return bool((self.value[falls] < -self.step[falls]).all())

    def starts_near_zero(self) -> bool:
        early = self.rises[self.rises > 0][:_EARLY_STEPS]
        start, near = np.nansum(self.value[self.is_first]), _NEAR_ZERO_STEPS * np.median(early)
        # The second test fails for a count that leaps from nothing to its level, then creeps up.
        return bool(start <= near and start + early.sum() <= near * (len(early) + 1))


def to_changes(
    rows: pd.DataFrame,
    events: Events,
    interval: np.ndarray,
    duration_s: np.ndarray,
    remarks: list[str],
) -> None:
    """If `rows` holds running totals, replace them by their changes."""
    series = np.zeros(len(rows), int)
    if labels := [role for role in ("cpu", "thread") if role in rows]:
        series = rows.groupby(labels).ngroup().to_numpy()
    order = np.lexsort((interval, series)) if labels else np.argsort(interval, kind="stable")
    names = list(dict.fromkeys(events.values() if isinstance(events, dict) else events))
    names = [name for name in names if not is_metric(name)]

    def places(name: str, most: int | None = None) -> Iterator[tuple[str | int, np.ndarray]]:
        if isinstance(events, dict):
            yield from ((at, order[:most]) for at, event in events.items() if event == name)
        else:
            yield "value", order[rows["event"].to_numpy()[order] == events.index(name)][:most]

    def counter(name: str, most: int | None = None) -> _Counter:
        parts = [
            (rows[at].to_numpy()[its], interval[its], np.diff(series[its], prepend=-1) != 0)
            for at, its in places(name, most)
        ]
        return _Counter(*map(np.concatenate, zip(*parts, strict=True)))

    judges = []
    for name in [name for name in choose(names) if name] or names[:1]:
        if not counter(name, _QUICK_LOOK).falls_only_by_reset():
            return
        judges.append(judge := counter(name))
        if not (judge.rarely_falls() and judge.falls_only_by_reset()):
            return
        if np.count_nonzero(judge.rises) < _FEWEST_RISES:
            return
    if not judges:
        return
    if "duration" in rows or not _are_totals(judges, duration_s):
        if np.count_nonzero(judges[0].rises) >= _CONVINCING_RISES:
            remarks.append(
                "The counts only ever rise, but are taken as they are. If they are running "
                "totals, give their changes."
            )
        return

    from_zero = judges[0].starts_near_zero()
    resets = np.concatenate([judge.interval[judge.step < 0] for judge in judges])
    kept = []
    for name in names:
        its = counter(name)
        its.step[np.isin(its.interval, resets)] = np.nan
        if not its.rarely_falls():
            kept.append(name)
            continue
        change = np.where(its.is_first & from_zero, its.value, its.step)
        # One CPU's unknown change would make the sum of the others look like the whole.
        unknown = ~(change >= 0) & ~np.isnan(its.value) & ~its.is_first
        change[np.isin(its.interval, its.interval[unknown])] = np.nan
        for at, positions in places(name):
            column = rows[at].to_numpy(copy=True)
            column[positions], change = change[: len(positions)], change[len(positions) :]
            rows[at] = column
    remarks.append(
        "The counts are running totals, and became their changes. Where one was reset, or the "
        "total before it is unknown, the count is empty. If they are no totals, add a column "
        "called duration."
    )
    if kept:
        remarks.append(f"Taken as they are, since they often fall: {', '.join(kept)}.")


def _are_totals(judges: list[_Counter], duration_s: np.ndarray) -> bool:
    cycles = judges[0]
    is_timed = bool((duration_s > 0).any())
    seconds = np.median(duration_s[duration_s > 0]) if is_timed else 1.0
    level_hz = np.nanmax(cycles.value) / seconds
    growth_hz = np.median(cycles.rises[cycles.rises > 0]) / seconds
    too_high = level_hz > (_FASTEST_CORE_HZ if growth_hz > _BUSY_CORE_HZ else _LARGEST_MACHINE_HZ)
    from_zero = all(judge.starts_near_zero() for judge in judges)
    if np.count_nonzero(cycles.rises) < _CONVINCING_RISES:
        return is_timed and too_high and from_zero
    return too_high or from_zero
