"""One side of an analysis: a trace, or repeats of one program, as one row for each interval."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from corecast.errors import InputError, some_of
from corecast.phases.features import seconds_of
from corecast.phases.samples import MIN_SAMPLES, WRAPPED, Selection, remarks_of, select_samples
from corecast.readers.input_file import InputFile
from corecast.readers.registry import recognise
from corecast.readers.traces.events import key_of
from corecast.readers.traces.stacks.profile import Profile, joined
from corecast.readers.traces.stacks.recorded import index_of, is_recording, read_recording
from corecast.readers.traces.units import ASIDE, TraceReading

_GHZ = (0.2, 7)
"""No core runs outside this range, so the CPU time is not what it seems."""
_RESTING_GHZ = 0.8
"""Few cores work at a lower clock, so a lower one means that resting CPUs were counted."""
_MOST_CPUS = 10_000
_LEAST_WITH_STACKS = 5
"""Busy intervals. Even a run that is too short for phases has functions."""
_WHOLLY = 0.99
_JOINED = "The time starts again"


def read_side(files: Sequence[InputFile]) -> Selection:
    """The runs in these files and recordings, one after the other. `intervals` gains `repeat`,
    `seconds` and `instruction_offset`, and `samples` gains `cpu_s` if it is known."""
    tables: list[pd.DataFrame] = []
    units, remarks, profiles, user_only = [], [], list[Profile](), False
    for file, reading in _readings(files):
        table = _timed(reading)
        if tables:
            # An event that is only sampled is missing from a run in which it did not occur.
            compared = ["cycles", "instructions"] if reading.profile else slice(None)
            _require_alike(table.loc[:, compared], tables[0].loc[:, compared], file, files[0])
            if bool(reading.profile) != bool(profiles):
                raise _no_repeat(file, files[0], "stacks")
            last = tables[-1].iloc[-1]
            table["interval"] += int(last["interval"]) + 1
            table["repeat"] += int(last["repeat"]) + 1
            table["time_s"] += last["time_s"] - (table["time_s"][0] - table["seconds"][0])
        if reading.units is not None:
            shifted = reading.units["interval"] + table["interval"][0]
            units.append(reading.units.assign(interval=shifted))
        tables.append(table)
        profiles += filter(None, [reading.profile])
        remarks += [text for text in remarks_of(reading) if not text.startswith(_JOINED)]
        user_only |= reading.user_only
    commands = sorted({index_of(file.path)[0] for file in files if _is_recording(file)})
    if len(commands) > 1:
        remarks.append(f"These different commands count as repeats: {some_of(commands)}.")
    table = pd.concat(tables, ignore_index=True)
    by_unit = pd.concat(units, ignore_index=True).astype({"unit": "category"}) if units else None
    place = table[["repeat", "seconds"]]
    table, doubt = _with_cpu_time(table.drop(columns=list(place)), by_unit)
    if user_only and not doubt:
        doubt = "The cycles leave out the kernel's, so time in the kernel shows as a lower clock."
    least = _LEAST_WITH_STACKS if profiles else MIN_SAMPLES
    found = select_samples(table, list(dict.fromkeys(remarks)), by_unit, False, least)
    intervals = found.intervals.join(place).assign(instruction_offset=_offsets(table, place))
    profile = joined(profiles, [part["interval"][0] for part in tables]) if profiles else None
    return replace(found, intervals=intervals, clock_doubt=doubt, profile=profile)


def _is_recording(file: InputFile) -> bool:
    return not file.is_standard_input and is_recording(file.path)


def _readings(files: Sequence[InputFile]) -> Iterator[tuple[InputFile, TraceReading]]:
    for file in files:
        if _is_recording(file):
            yield from read_recording(file.path)
        else:
            reading = recognise(file, "traces").read(file)
            assert isinstance(reading, TraceReading)
            yield file, reading


def _offsets(table: pd.DataFrame, place: pd.DataFrame) -> pd.Series:
    """The instructions of its run before each interval. Unknown once some were not counted."""
    work = table["instructions"].where(table["instructions"].between(0, WRAPPED))
    if "cpu_s" in table:
        work = work.mask(work.isna() & (table["cpu_s"] == 0), 0)
    covered = (table["duration_s"] / place["seconds"]).fillna(1)
    work = work.where((covered > _WHOLLY) & work.gt(0).any())  # EMON counts only in turns
    is_known = work.notna().groupby(place["repeat"]).cummin()
    return (work.groupby(place["repeat"]).cumsum() - work).where(is_known).round()


def _timed(reading: TraceReading) -> pd.DataFrame:
    """With each interval's wall time. EMON's `duration_s` covers only a part of it."""
    table = reading.table.join(reading.timing[list(ASIDE)])
    ends, durations = table["time_s"].interpolate(limit_area="inside"), table["duration_s"]
    if ends.isna().any():
        ends = durations.cumsum() if durations.notna().all() else ends * np.nan
    seconds = ends.diff()
    # Only a time that is about one step from zero says how long the first interval was.
    usual = seconds.mean() if (seconds == 0).any() else seconds.median()
    from_zero = np.isclose(ends[0], durations[0]) or abs(ends[0] / usual - 1) < 0.5
    seconds[0] = ends[0] if from_zero else usual
    if not (seconds.notna().all() and (seconds >= 0).all() and seconds.sum() > 0):
        seconds[:] = np.nan
    repeat = table["repeat"].fillna(0).astype(int)
    return table.assign(time_s=ends.fillna(table["time_s"]), seconds=seconds, repeat=repeat)


def _require_alike(
    table: pd.DataFrame, first: pd.DataFrame, file: InputFile, model: InputFile
) -> None:
    own, wanted = ({n for n in t if n not in ASIDE and t[n].notna().any()} for t in (table, first))
    if own != wanted:
        raise _no_repeat(file, model, some_of(sorted(own ^ wanted)))


def _no_repeat(file: InputFile, model: InputFile, difference: str) -> InputError:
    return file.error(
        f"is no repeat of {model.label}: only one of them has {difference}. "
        "Record both alike, or move it out of the folder."
    )


def _with_cpu_time(table: pd.DataFrame, units: pd.DataFrame | None) -> tuple[pd.DataFrame, str]:
    """`cpu_s` from the best source or not at all, and what else could pass for a lower clock."""
    durations, given = seconds_of(table), table.pop("cpu_s")
    named = {key_of(name): name for name in table if table[name].notna().any()}
    is_timed, doubt = table["duration_s"].notna().any(), ""
    if table["busy_cpus"].notna().any():
        if units is not None and units["unit"].cat.categories.str.match(r"[SN]\d").any():
            return table, ""  # it counts cores or sockets, of unknown size
        cpu_s = table["busy_cpus"] * durations
        doubt = "A CPU that rests for a part of an interval shows as a lower clock."
    elif is_timed and (clock := named.get("task_clock") or named.get("cpu_clock")):
        # perf prints milliseconds, but its raw counts and some versions have nanoseconds.
        in_ns = (table[clock] / 1e3 / durations).max() > _MOST_CPUS
        cpu_s = (table[clock] / (1e9 if in_ns else 1e3)).fillna(given)
    else:
        cpu_s = given
    busy, ghz = cpu_s / durations, (table["cycles"] / cpu_s.where(cpu_s > 0) / 1e9).dropna()
    if not (cpu_s > 0).any() or (
        is_timed and len(ghz) and not _GHZ[0] < ghz.quantile(0.9) < _GHZ[1]
    ):
        return table.assign(cpu_s=given.where(given == 0)), ""
    low, high = busy.quantile([0.05, 0.95])
    if not doubt and low > 1.5 and high < 1.05 * low:
        # With -a and no -A, the counters are enabled on idle CPUs too.
        if ghz.quantile(0.05) < _RESTING_GHZ if len(ghz) else "cpu_clock" in named:
            return table, ""
        doubt = "If this is a whole machine (-a without -A), resting CPUs show as a lower clock."
    return table.assign(cpu_s=cpu_s), doubt
