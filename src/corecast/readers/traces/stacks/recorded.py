"""The runs that `corecast record` keeps: each one's counters and stacks, and where their clocks
stood when it began."""

import json
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import pandas as pd

from corecast.errors import InputError
from corecast.readers.input_file import InputFile
from corecast.readers.traces.perf import reader as counters
from corecast.readers.traces.stacks import sampled
from corecast.readers.traces.stacks.profile import BASE, FUNCTIONS, KERNEL, UNKNOWN, Profile, Stacks
from corecast.readers.traces.stacks.reader import script_of
from corecast.readers.traces.stacks.script import RECORD, Script
from corecast.readers.traces.units import TraceReading
from corecast.running.recorder import Recorded, files_of

RUNS = "runs"
"""The folder within a recording."""
INTERRUPTED = 130
"""The exit code of a run that Ctrl-C ended."""
_INDEX, _FORMAT = "recording.json", 1
_LEAST_CPU_S = 0.1
"""That gives 50 samples, the fewest from which a leading function shows."""
_MOST_UNSAMPLED = 100
"""Samples for which the CPU time after the last line of the stacks would have room."""
_LEAST_SLIVER_S = 0.002
"""A first or last interval that overlaps the run by less holds only the command's start or end."""


def is_recording(folder: Path) -> bool:
    return any(path.is_file() for path in (folder / RUNS / _INDEX, *files_of(folder / RUNS, 1)))


def write_index(runs_folder: Path, command: list[str], runs: list[Recorded]) -> None:
    index = {"format": _FORMAT, "command": command, "runs": list(map(asdict, runs))}
    (runs_folder / _INDEX).write_text(json.dumps(index, indent=1) + "\n")


def index_of(folder: Path) -> tuple[str, list[Recorded]]:
    """The command, and its runs."""
    file = InputFile(folder / RUNS / _INDEX)
    if not file.path.exists():
        raise file.error("is missing. Copy the folder again, or record anew.")
    try:
        index = json.loads(file.text)
        if index["format"] != _FORMAT:
            raise file.error("is from a later corecast. Upgrade this one.")
        runs = [Recorded(**run) for run in index["runs"]]
        if runs and all(run.counters_start <= run.start < run.end and run.rates for run in runs):
            return " ".join(index["command"]), runs
    except (ValueError, KeyError, TypeError):
        pass
    raise file.error("is damaged. Copy the folder again, or record anew.")


def read_recording(folder: Path) -> list[tuple[InputFile, TraceReading]]:
    found = []
    for number, run in enumerate(index_of(folder)[1], start=1):
        counts, stacks = map(InputFile, files_of(folder / RUNS, number))
        found.append((counts, _read_run(run, counts, stacks)))
    return found


def counters_of(run: Recorded, counts: InputFile) -> TraceReading:
    """The intervals of the run itself, with times from its start."""
    reading = counters.read(counts)
    assert isinstance(reading, TraceReading)
    ends = reading.table["time_s"] + run.counters_start - run.start
    begins, seconds = ends - reading.table["duration_s"], run.end - run.start
    if ends.iloc[-1] < seconds - 10 * sampled.INTERVAL_S:
        raise counts.error("ends before its run did. Copy the folder again, or record anew.")
    kept = (ends > _LEAST_SLIVER_S) & (begins < seconds - _LEAST_SLIVER_S)
    table, timing = (of[kept].reset_index(drop=True) for of in (reading.table, reading.timing))
    if timing["cpu_s"].sum() < _LEAST_CPU_S:
        raise InputError(_too_brief(run))
    ends = np.r_[ends[kept][:-1], seconds]
    table = table.assign(interval=table.index, time_s=ends, duration_s=np.diff(ends, prepend=0))
    return replace(reading, table=table, timing=timing)


def _too_brief(run: Recorded) -> str:
    seconds, remedy = run.end - run.start, "Give it more to do, or run it in a loop."
    if run.exit_code:
        remedy = f"It failed, with exit code {run.exit_code}."
    elif seconds > 5 * _LEAST_CPU_S:
        remedy = "If another process does its work, as for `docker run`, record that one by --pid."
    return (
        f"The program was on a CPU for less than {_LEAST_CPU_S} s of its {seconds:.2f} s, which is "
        f"too little to sample. {remedy}"
    )


def _read_run(run: Recorded, counts: InputFile, stacks: InputFile) -> TraceReading:
    reading = counters_of(run, counts)
    table, ends = reading.table, reading.table["time_s"].to_numpy()
    script = _without_the_runner(script_of(stacks), run)
    samples, (since, rates) = sampled.named(script.events, sampled.CLOCK), np.array(run.rates).T
    rate = rates[np.searchsorted(since, samples["time"], side="right") - 1]
    samples = samples.assign(seconds=1 / rate, weight=(rates[0] / rate).round())
    profile = sampled.profile_of(script, samples, run.start, ends)
    remarks = sampled.lost_remarks(script) + reading.remarks * int(table["cycles"].notna().any())
    cpu_s = reading.timing["cpu_s"].fillna(0).to_numpy()
    unsampled = cpu_s[ends + run.start > script.events["time"].max()].sum() * rates[-1]
    if unsampled > _MOST_UNSAMPLED and run.runner and not sampled.lost_remarks(script):
        raise stacks.error("ends before its run did. Copy the folder again, or record anew.")
    if run.user_only and not sampled.lost_remarks(script):
        profile = _with_kernel(profile, cpu_s, _latest_programs(script, ends + run.start))
    if run.user_only:
        remarks.append(
            f"The kernel may not be sampled, so all of its time stands as {KERNEL}, and the waits "
            "have no functions. `sudo sysctl kernel.perf_event_paranoid=1` allows it."
        )
    profile = replace(profile, exit_codes=(run.exit_code,) * bool(run.exit_code))
    rejected = reading.rejected + script.rejected
    return replace(reading, profile=profile, remarks=remarks, rejected=rejected)


def _without_the_runner(script: Script, run: Recorded) -> Script:
    """Its child has the runner's code too, until it becomes the command."""
    events = script.events[script.events["process"] != run.runner]
    execs = events["time"][(events["event"] == f"{RECORD}COMM") & (events["time"] > run.start)]
    begin = execs.iloc[0] if run.runner and len(execs) else 0
    return replace(script, events=events[events["time"] >= begin])


def _latest_programs(script: Script, times: np.ndarray) -> np.ndarray:
    """The last one that was sampled or started before each of the times."""
    events = script.events[~script.events["event"].isin([f"{RECORD}EXIT", f"{RECORD}FORK"])]
    latest = np.searchsorted(events["time"], times).clip(1) - 1
    return script.stacks.programs[events["stack"].to_numpy()[latest]]


def _with_kernel(profile: Profile, cpu_s: np.ndarray, programs: np.ndarray) -> Profile:
    """With a sample of the kernel for each one that the CPU time has room for."""
    samples, stacks = profile.samples, profile.stacks
    if samples.empty:
        return profile
    step = samples["seconds"].min()
    missing = (cpu_s - np.bincount(samples["interval"], samples["seconds"], len(cpu_s))).cumsum()
    # Over time, since a single interval has one sample more or less by chance.
    added = np.diff(np.maximum.accumulate(missing // step - 1).clip(0), prepend=0)
    at = np.flatnonzero(added)
    programs, stack = np.unique(programs[at], return_inverse=True)
    kernel = pd.DataFrame([(UNKNOWN, KERNEL, BASE)], columns=FUNCTIONS)
    frames = np.column_stack([programs, np.full(len(programs), len(stacks.functions))]).ravel()
    more = Stacks(
        pd.concat([stacks.functions, kernel], ignore_index=True),
        np.r_[stacks.frames, frames],
        np.r_[stacks.starts, stacks.starts[-1] + 2 * np.arange(1, len(programs) + 1)],
    )
    rows = pd.DataFrame({"interval": at, "stack": len(stacks) + stack, "weight": added[at]})
    rows["seconds"] = step * rows["weight"]
    return replace(profile, stacks=more, samples=pd.concat([samples, rows], ignore_index=True))
