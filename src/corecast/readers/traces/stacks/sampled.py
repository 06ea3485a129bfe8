"""From a script's events to a trace: intervals with their CPU time, and the samples in each."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from corecast.readers.input_file import InputFile
from corecast.readers.traces.events import parse
from corecast.readers.traces.intervals import check_size, finish
from corecast.readers.traces.stacks.profile import Profile
from corecast.readers.traces.stacks.script import RECORD, Script
from corecast.readers.traces.stacks.waits import waits_of
from corecast.readers.traces.units import ASIDE, TraceReading

INTERVAL_S = 0.01
_PERIODS_AN_INTERVAL, _MOST_INTERVALS = 2.5, 200_000
"""An interval is long enough that a busy thread has a sample in it."""
CLOCK = re.compile(r"(cpu|task)-clock")
_SWITCH = re.compile(r"(context-switches|cs|sched:sched_switch)([:/.]|$)")
_LOST = re.compile(rf"{RECORD}LOST$")
_RARE_S = 0.025
"""With longer steps between samples, a stage of a second has too few to be found."""
_ON_END = 1.5
"""A thread ran without a break between two samples that are up to so many usual steps apart."""

_SLEEPS = 20
"""More long steps between unnamed samples could as well be the samples of a rarer event."""

_WITHOUT_KERNEL = (
    "The samples leave out the kernel, so time in system calls and page faults shows as time off "
    "the CPU. `corecast record` tells the two apart."
)


def measures_time(event: str) -> bool:
    """A text without events is taken to be of perf's default one."""
    return not event or bool(CLOCK.match(event)) or parse(event).meaning == "cycles"


def has_code(event: str) -> bool:
    return measures_time(event) or bool(_SWITCH.match(event) and not event.startswith("sched"))


def _is_user_only(samples: pd.DataFrame) -> bool:
    return all(parse(name or "cycles").scope == "u" for name in samples["event"].unique())


def _timed_samples(script: Script, file: InputFile) -> pd.DataFrame:
    """The events that sample CPU time, with the `seconds` and the `weight` of each."""
    events = script.events
    names = [name for name in events["event"].cat.categories if not name.startswith(RECORD)]
    if clocks := list(filter(CLOCK.match, names)):
        found = events[events["event"] == clocks[0]]
        if (found["period"] > 1).all():
            return found.assign(seconds=found["period"] / 1e9, weight=1)
    elif timing := list(filter(measures_time, names)):
        same = [name for name in timing if parse(name).name == parse(timing[0]).name]
        found = events[events["event"].isin(same)]
    else:
        raise file.error(
            f"samples {'only ' + ', '.join(names[:5]) if names else 'nothing'}, which does not "
            "measure time. Record it again with: corecast record -- PROGRAM"
        )
    steps = found.groupby("thread")["time"].diff()
    # perf aims at one rate, but takes its first samples of cycles in quick succession.
    usual = np.nan_to_num(steps.median(), nan=INTERVAL_S)
    if "" in names and not _is_one_clock(steps.dropna() / usual):
        raise file.error(
            "names no events, and its samples do not come at one rate, so they may not all "
            "measure time. Print it with `event` among the fields, or with a plain `perf script`."
        )
    return found.assign(seconds=steps.where(steps <= _ON_END * usual, usual), weight=1)


def _is_one_clock(steps: pd.Series) -> bool:
    """`steps` are multiples of the usual one."""
    awake = steps.sort_values().iloc[:-_SLEEPS]
    return awake[(awake < 1 / _ON_END) | (awake > _ON_END)].clip(1).sum() <= len(awake) / 4


def profile_of(script: Script, samples: pd.DataFrame, start: float, ends: np.ndarray) -> Profile:
    """For intervals with these `ends`, in seconds after `start`."""

    def placed(rows: pd.DataFrame) -> pd.DataFrame:
        rows = rows[(rows["time"] >= start) & (rows["time"] - start <= ends[-1] + 1e-6)]
        return rows.assign(interval=np.searchsorted(ends[:-1], rows["time"] - start))

    samples, switches = placed(samples), placed(named(script.events, _SWITCH))
    stacks, waits = waits_of(script.stacks, switches, samples, start + np.r_[0, ends])
    return Profile(stacks, samples[["interval", "stack", "seconds", "weight"]], waits)


def lost_remarks(script: Script) -> list[str]:
    if (lost := named(script.events, _LOST)).empty:
        return []
    return [
        f"perf lost samples at {len(lost):,} places, so the functions' shares are less sure. "
        "Record on a quieter machine, or with a lower rate or `--call-graph fp`."
    ]


def trace_of(script: Script, file: InputFile) -> TraceReading:
    """Where there are no counters, and the samples alone say how busy the program was."""
    events, samples = script.events[script.events["time"] > 0], _timed_samples(script, file)
    remarks = lost_remarks(script)
    if (is_idle := samples["thread"] == 0).any():
        remarks.append(f"{is_idle.sum():,} samples of idle CPUs are left out.")
    if (samples := samples[~is_idle & (samples["time"] > 0)]).empty:
        raise file.error("has no sample of a running program. Record while it is at work.")
    doubt = _WITHOUT_KERNEL * _is_user_only(samples)
    if (period := samples["seconds"].median()) > _RARE_S:
        doubt += (
            f" With only {1 / period:.3g} samples a second, a phase must take about a second "
            "to show. Record with `perf record -F 999`."
        )
    start = min(events["time"].iloc[0], (samples["time"] - samples["seconds"]).min())
    span = events["time"].iloc[-1] - start
    step = max(INTERVAL_S, _PERIODS_AN_INTERVAL * samples["seconds"].median())
    count = int(np.clip(round(span / step), 1, _MOST_INTERVALS))
    ends = np.linspace(0, span, count + 1)[1:]

    def by_interval(rows: pd.DataFrame, amounts: pd.Series, seconds: pd.Series) -> np.ndarray:
        """Each amount came about in the `seconds` before its row."""
        place = (rows["time"].to_numpy() - start) / ends[0]
        at = place.astype(int).clip(0, count - 1)
        share = ((place - at) * ends[0] / seconds.to_numpy().clip(1e-12)).clip(0, 1)
        late = amounts.to_numpy() * share
        return np.bincount(at, late, count) + np.bincount((at - 1).clip(0), amounts - late, count)

    cpu_s = by_interval(samples, samples["seconds"], samples["seconds"])
    counts = {"task-clock": 1e3 * cpu_s}
    counted = _counted(list(events["event"].unique()))
    check_size(file, count, len(counted))
    for name, spellings in counted.items():
        rows = events[events["event"].isin(spellings) & (events["thread"] != 0)]
        steps = rows.groupby("thread")["time"].diff().fillna(0).clip(upper=ends[0])
        counts[name] = by_interval(rows, rows["period"], steps * bool(parse(name).meaning))
    table = pd.DataFrame({"time_s": ends, "duration_s": ends[0], "busy_cpus": np.nan, **counts})
    table = table.assign(repeat=0, cpu_s=cpu_s)
    for begin, end in _lost_spans(events) - start:
        table.loc[(ends > begin) & (ends - ends[0] < end), [*counts, "cpu_s"]] = np.nan
    table = finish(table, [])
    return TraceReading(
        table.drop(columns=list(ASIDE)),
        remarks,
        script.rejected,
        timing=table[list(ASIDE)],
        user_only=table.attrs.pop("user_only"),
        profile=replace(profile_of(script, samples, start, ends), doubt=doubt.strip()),
    )


def _lost_spans(events: pd.DataFrame) -> np.ndarray:
    """perf notes a loss when there is room again, so it began after the thread's last sample."""
    if (lost := named(events, _LOST)).empty:
        return np.empty((0, 2))
    samples = events[~events["event"].str.startswith(RECORD)]
    earlier = samples[["time", "thread"]].assign(last=samples["time"])
    spans = pd.merge_asof(lost, earlier, on="time", by="thread", allow_exact_matches=False)
    return spans[["last", "time"]].dropna().to_numpy()


def _counted(names: list[str]) -> dict[str, list[str]]:
    """The further events, each with its spellings for the types of cores. Without instructions,
    cycles only repeat the CPU time."""
    found: dict[str, list[str]] = {}
    has_work = any(parse(name).meaning == "instructions" for name in filter(None, names))
    for name in filter(None, names):
        if not (name.startswith(RECORD) or CLOCK.match(name)) and (
            has_work or not measures_time(name)
        ):
            found.setdefault(parse(name).name, []).append(name)
    return found


def named(events: pd.DataFrame, pattern: re.Pattern[str]) -> pd.DataFrame:
    return events[events["event"].isin(list(filter(pattern.match, events["event"].cat.categories)))]
