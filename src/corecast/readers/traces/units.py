"""A trace's CPUs and threads: which CPUs are busy, and what each of them counted."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from corecast.readers.base import Reading
from corecast.readers.traces.choice import choose, merged_names
from corecast.readers.traces.stacks.profile import Profile

ASIDE = ("repeat", "cpu_s")
"""Columns that a reader may add to its table, and that become `TraceReading.timing`."""

IDLE_SHARE = 0.1
"""A CPU with less than this share of the busiest one's cycles is idle."""

# An idle loop that polls is slow, far behind the work, and as fast at one time as at another.
_POLLING_IPC, _BEHIND, _STEADY = 0.5, 1 / 3, 1.3
# Work has this many times its IPC, for this many intervals on end. An interrupt is shorter.
_WORK, _LASTING = 2.5, 3
_FEW = 1 / 4


@dataclass
class TraceReading(Reading):
    units: pd.DataFrame | None = None
    """`interval`, `unit`, `cycles`, `instructions` and `busy` of each CPU or thread that ran."""
    timing: pd.DataFrame = field(default_factory=pd.DataFrame)
    """For each interval, where the file says: which `repeat` of the program it is of, from 0, and
    the `cpu_s` that the program's threads spent on CPUs."""
    user_only: bool = False
    """Whether the cycles leave out the kernel's."""
    profile: Profile | None = None


class Units:
    """Collects the counts of CPUs and threads while a reader goes through the intervals.

    `spinning[interval, unit]` comes from an earlier pass over the same file.
    """

    def __init__(self, spinning: np.ndarray | None = None, keep: bool = True) -> None:
        self._spinning, self._keep = spinning, keep
        self._codes: dict[str, int] = {}
        self._pieces: list[pd.DataFrame] = []
        self._intervals = 0
        self._may_poll = True

    def busy(
        self, names: Sequence[str], cycles: np.ndarray, work: np.ndarray, user_only: bool = False
    ) -> np.ndarray:
        """Which CPUs (columns) to add up in each interval (row). `work` is their instructions."""
        effort = np.nan_to_num(np.where(np.isnan(cycles).all(axis=1, keepdims=True), work, cycles))
        # A CPU that ran without a count of its cycles must leave a gap, not a smaller sum.
        effort[np.isnan(cycles) & (work > 0) & (effort == 0)] = np.nan
        busy = ~(effort < IDLE_SHARE * np.nan_to_num(effort).max(axis=1, keepdims=True))
        codes = self._encode(names)
        if self._spinning is not None:
            busy &= ~self._spinning[self._intervals : self._intervals + len(busy), codes]
        self._may_poll &= not user_only
        row, column = np.nonzero(effort)
        self._add(row, codes[column], cycles[row, column], work[row, column], busy[row, column])
        return busy

    def add_threads(self, rows: pd.DataFrame, threads: Sequence[str], events: list[str]) -> None:
        """`rows` has an `interval` and a `value`, and the positions of its `thread` and `event`."""
        names = merged_names(events)
        counted = [names[event] for event in rows["event"][rows["value"].notna()].unique()]
        is_chosen = (np.array([name == c for name in names]) for c in choose(counted, names))
        cycles, work = (rows["value"].where(chosen[rows["event"]]) for chosen in is_chosen)
        keys = [rows["interval"], rows["thread"]]
        sums = pd.concat([cycles, work], axis=1).groupby(keys).sum().set_axis(["c", "w"], axis=1)
        row, thread, cycles, work = sums[sums["c"] > 0].reset_index().to_numpy().T
        self._may_poll = False
        self._add(row, self._encode(threads)[thread.astype(int)], cycles, work, True)

    def advance(self, intervals: int) -> None:
        self._intervals += intervals

    def table(self) -> pd.DataFrame | None:
        if len(self._codes) < 2 or not self._pieces:
            return None
        table = pd.concat(self._pieces, ignore_index=True)
        return table.assign(unit=pd.Categorical.from_codes(table["unit"], list(self._codes)))

    def spinning(self) -> np.ndarray | None:
        """Where CPUs spin in the idle loop, if any do."""
        cells, size = sum(map(len, self._pieces)), (self._intervals, len(self._codes))
        if not self._may_poll or (table := self.table()) is None:
            return None
        codes = table["unit"].cat.codes
        # A machine that polls never lets a CPU rest.
        if table["busy"].sum() < 0.98 * cells or cells < 0.5 * size[0] * codes.nunique():
            return None
        ipc = np.full(size, np.nan, np.float32)
        ipc[table["interval"], codes] = table["instructions"] / table["cycles"]
        return polling(ipc)

    def _encode(self, names: Sequence[str]) -> np.ndarray:
        return np.array([self._codes.setdefault(name, len(self._codes)) for name in names])

    def _add(
        self,
        row: np.ndarray,
        unit: np.ndarray,
        cycles: np.ndarray,
        work: np.ndarray,
        busy: np.ndarray | bool,
    ) -> None:
        if not self._keep:
            self._codes.clear()
            return
        interval = (self._intervals + row).astype(np.int32)
        counts = {"cycles": cycles.astype(np.float32), "instructions": work.astype(np.float32)}
        piece = {"interval": interval, "unit": unit.astype(np.int32), **counts, "busy": busy}
        self._pieces.append(pd.DataFrame(piece))


def polling(ipc: np.ndarray) -> np.ndarray | None:
    """Which [interval, CPU] spin in the idle loop, on a machine whose CPUs all have many cycles.

    A stalled thread is as slow as that loop, but works at other times. So some CPU must never take
    part in the work, or few must ever work at once, as when one thread moves among many CPUs. As
    many CPUs stay busy as ever work at once.
    """
    ipc = np.nan_to_num(ipc, posinf=0)
    behind = (ipc > 0) & (ipc < _BEHIND * ipc.max(axis=1, keepdims=True))
    if not behind.any():
        return None
    works = ipc > _WORK * np.median(ipc[behind])
    span = _LASTING if len(ipc) >= 2 * _LASTING else 1
    threads = max(1, sliding_window_view(works.sum(axis=1), span).min(axis=1).max())
    takes_part = sliding_window_view(works, span, axis=0).all(axis=2).any(axis=0)
    if (apart := behind & ~takes_part).any():
        behind = apart
    elif threads > _FEW * ipc.any(axis=0).sum():
        return None
    low, level, high = np.quantile(ipc[behind], [0.25, 0.5, 0.75])
    if level > _POLLING_IPC or high > _STEADY * low:
        return None
    with np.errstate(divide="ignore"):
        unlike = np.where((takes_part | works) & (ipc > 0), np.abs(np.log(ipc / level)), -1)
    rank = (-unlike).argsort(axis=1, kind="stable").argsort(axis=1)
    return (rank >= threads) & (ipc > 0) & ~(takes_part & (unlike > 2 * np.log(_STEADY)))


def with_units(read: Callable[[Units], Reading]) -> TraceReading:
    """Read a trace, and once more if only the whole of it shows that some CPUs merely spin."""
    reading = read(units := Units())
    if (spinning := units.spinning()) is not None:
        reading = read(units := Units(spinning))
    table = units.table()
    if table is not None and reading.table["busy_cpus"].notna().any():
        remark = "Each interval adds up the CPUs that were busy in it; busy_cpus counts them."
        if (total := table["cycles"].sum()) > 0:
            doing = "were idle" if spinning is None else "seem to spin in the idle loop"
            share = table["cycles"][~table["busy"]].sum() / total
            remark += f" The others {doing}, and have {share:.1%} of the cycles." * bool(share)
        reading.remarks.append(remark)
    user_only = reading.table.attrs.pop("user_only", False)
    return TraceReading(
        reading.table.drop(columns=list(ASIDE), errors="ignore"),
        reading.remarks,
        reading.rejected,
        units=table,
        timing=reading.table.reindex(columns=ASIDE),
        user_only=user_only,
    )
