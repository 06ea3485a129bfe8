"""`perf stat -I` in any of its styles, and the running totals that `perf script` prints."""

from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import PurePosixPath

import numpy as np
import pandas as pd

from corecast.readers.base import Format, Reading
from corecast.readers.input_file import InputFile
from corecast.readers.traces.choice import merged_names
from corecast.readers.traces.intervals import (
    check_size,
    combine,
    finish,
    gather,
    number_repeats,
    spread,
)
from corecast.readers.traces.lines import merge_codes
from corecast.readers.traces.neighbours import RECORD
from corecast.readers.traces.perf import cpu_time, hybrid, metrics
from corecast.readers.traces.perf.fields import Style
from corecast.readers.traces.perf.rows import Rows
from corecast.readers.traces.perf.styles import is_cpu, style_of, without_size
from corecast.readers.traces.units import Units, with_units


def read(file: InputFile) -> Reading:
    return with_units(partial(_read, file))


def _read(file: InputFile, units: Units) -> Reading:
    if (style := style_of(file.head)) is None:
        raise file.error("is not perf's output.")
    trace = Trace(file, style, units)
    table = gather(file, trace.pieces(trace.rows))
    if table.empty:
        raise file.error(f"holds no complete interval. Record it again with: {RECORD}")
    remarks = list(trace.remarks)
    return Reading(finish(table, remarks), remarks, trace.rows.left_out.rejections())


class Trace:
    """Turns rows into intervals, and carries from batch to batch what the next one needs."""

    def __init__(self, file: InputFile, style: Style, units: Units) -> None:
        self.rows = Rows(file, style)
        self.remarks: dict[str, None] = {}
        self._file, self._style, self._units = file, style, units
        self._last_time = self._elapsed_s = 0.0
        self._last_totals: pd.DataFrame | None = None
        self._last_size = self._repeat = 0
        self._has_parts = False
        self._one_task: bool | None = None

    def pieces(self, batches: Iterable[pd.DataFrame]) -> Iterator[pd.DataFrame]:
        for batch in batches:
            rows, shares = metrics.apart(batch)
            if rows.empty:
                continue
            times = rows.drop_duplicates("interval")["time"].to_numpy()
            durations, restarts = self._durations(times / 1e9 if self._style.totals else times)
            rows["duration_s"] = durations[rows["interval"]]
            if self._style.totals:
                rows = self._changes(rows, restarts[rows["interval"]])
            counts, names, cpus = self._counts(rows, shares)
            if self._is_partial_sum(rows, counts):
                self.rows.left_out.add("the last interval is cut off", rows["line"].to_numpy())
                continue
            ends = self._elapsed_s + np.cumsum(durations)
            self._elapsed_s = ends[-1]
            piece = combine(counts, names, cpus, self._units)
            self._units.advance(len(piece))
            repeat = self._repeat + np.cumsum(restarts)
            self._repeat = repeat[-1]
            yield piece.assign(
                time_s=ends.round(9),
                duration_s=durations.round(9),
                repeat=repeat,
                cpu_s=self._cpu_seconds(rows) if cpus == [""] else np.nan,
            )

    def _cpu_seconds(self, rows: pd.DataFrame) -> np.ndarray:
        spellings, name = self.rows.names.decode(rows["name"])
        return cpu_time.seconds(rows, name, list(map(self._style.event_and_cgroup, spellings)))

    def _durations(self, times: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        steps = np.diff(times, prepend=self._last_time)
        self._last_time = times[-1]
        restarts = steps < 0
        if restarts.any():
            self._remark("The time starts again, so the file holds several runs, joined in order.")
        return np.where(restarts, times, steps), restarts

    def _changes(self, rows: pd.DataFrame, restarts: np.ndarray) -> pd.DataFrame:
        """Each interval's counts from running totals, scaled for the time without a counter."""
        totals, counter = ["value", "enabled", "run"], ["unit", "name", "turn"]
        rows = rows.assign(turn=rows.groupby(["interval", "unit", "name"]).cumcount())
        known = pd.concat([self._last_totals, rows], ignore_index=True)
        self._last_totals = known.drop_duplicates(counter, keep="last")
        before = known.groupby(counter)[totals].shift(fill_value=0).to_numpy()[-len(rows) :]
        value, enabled, run = (rows[totals].to_numpy() - before * ~restarts[:, None]).T
        percent = np.divide(100 * run, enabled, out=np.full(len(run), 100.0), where=enabled > 0)
        run = np.where((run > 0) & (enabled > 0) & (value >= 0), run, np.nan)
        self._remark("Running totals became changes, scaled by time enabled over time running.")
        return rows.assign(value=value * enabled / run, run=run, percent=percent)

    def _counts(
        self, rows: pd.DataFrame, shares: pd.DataFrame
    ) -> tuple[np.ndarray, list[str], list[str]]:
        """counts[interval, CPU, event], with the names of the events and of the CPUs.

        Threads and cgroups are added up, as none is idle noise.
        """
        units, unit = self.rows.units.decode(rows["unit"])
        unit, cpus = merge_codes(unit, [without_size(name) for name in units])
        spellings, name = self.rows.names.decode(rows["name"])
        name, pairs = merge_codes(name, [self._style.event_and_cgroup(text) for text in spellings])
        sample = rows["interval"].to_numpy() * len(cpus) + unit
        cgroup, cgroups = merge_codes(name, [cgroup for _, cgroup in pairs])
        event, events = merge_codes(name, [event for event, _ in pairs])
        events, event = number_repeats(events, event, sample * len(cgroups) + cgroup)
        check_size(self._file, 0, len(events))

        values = np.where(self._nested(pairs)[name], np.nan, rows["value"])
        if cgroups == [""] and not any(map(is_cpu, cpus)):
            values = values * self._core_type_weights(rows, events, event, sample)
        cpu, kept = merge_codes(unit, [name if is_cpu(name) else "" for name in cpus])
        if kept == [""] and cpus != [""]:
            by_thread = rows[["interval"]].assign(thread=unit, event=event, value=values)
            self._units.add_threads(by_thread, cpus, events)
        shape = (rows["interval"].iloc[-1] + 1, len(kept), len(events))
        counts = spread(self._file, values, (rows["interval"].to_numpy(), cpu, event), shape)
        if shares.empty:
            return counts, events, kept
        if len(cgroups) > 1:
            self._remark("The top-down percentages of several cgroups are left out.")
            return counts, events, kept
        units, its_unit = self.rows.units.decode(shares["unit"])
        its_unit = pd.Index(cpus).get_indexer([without_size(name) for name in units])[its_unit]
        shares = shares.assign(sample=shares["interval"] * len(cpus) + its_unit)[its_unit >= 0]
        cpu_of_unit = np.zeros(len(cpus), int)
        cpu_of_unit[unit] = cpu
        names, name = self.rows.names.decode(shares["name"])
        places = (shares["interval"].to_numpy(), cpu_of_unit[its_unit[its_unit >= 0]], name)
        behind = pd.DataFrame({"sample": sample, "event": event, "value": values})
        weight = metrics.weights(shares, behind, events)
        weighted, total = (
            spread(self._file, part, places, (*shape[:2], len(names)))
            for part in (weight * shares["value"].to_numpy(), weight)
        )
        both = np.concatenate([counts, (weighted / total).round(6)], axis=2)
        return both, [*events, *names], kept

    def _nested(self, pairs: list[tuple[str, str]]) -> np.ndarray:
        """Which counts another one already includes, since a cgroup covers those inside it."""
        paths = [(event, PurePosixPath("/", cgroup)) for event, cgroup in pairs]
        known = set(paths)
        if len({path for _, path in paths}) > 1:
            self._has_parts = True
            self._remark("The cgroups are added up; one inside another is counted once.")
        return np.array([any((e, above) in known for above in path.parents) for e, path in paths])

    def _core_type_weights(
        self, rows: pd.DataFrame, events: list[str], event: np.ndarray, sample: np.ndarray
    ) -> np.ndarray | float:
        merged, names = merge_codes(event, merged_names(events))
        if len(names) == len(events):
            return 1.0
        rows = rows.assign(count=sample * len(names) + merged, name=event)
        if self._one_task is None:
            self._one_task = hybrid.follows_one_task(rows)
        if self._one_task:
            self._remark("The core types of this task are weighted by their running time.")
            return hybrid.time_shares(rows).to_numpy()
        if self._one_task is not None:
            self._remark("The core types of this machine are added up.")
        return 1.0

    def _is_partial_sum(self, rows: pd.DataFrame, counts: np.ndarray) -> bool:
        """Whether this is a last interval in which some CPUs, cgroups or core types are lacking."""
        size, before = int((rows["interval"] == len(counts) - 1).sum()), self._last_size
        self._last_size = size
        self._has_parts |= counts.shape[1] > 1 or self._one_task is not None
        return self._has_parts and self.rows.at_end and size < before

    def _remark(self, text: str) -> None:
        self.remarks[text] = None


FORMAT = Format("perf stat -I", "traces", lambda file: bool(style_of(file.head)), read)
