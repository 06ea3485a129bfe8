"""Phases in the formats of other tools: Perfetto, speedscope, and those that read folded stacks."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from corecast.errors import InputError
from corecast.phases.code.usage import Usage
from corecast.phases.explain.analysis import Analysis
from corecast.phases.explain.behaviour import shares_by_sample
from corecast.phases.explain.ledger import WAITING
from corecast.phases.features import cpi_of, cpu_seconds_of, is_clock, rated_events, seconds_of
from corecast.report.phase_sections import HEADINGS, called

Files = Iterator[tuple[str, str]]
"""Each one's name and text."""
_MOST_POINTS = 20_000
"""Of a counter. Longer traces are averaged."""


def perfetto(names: Sequence[str], runs: Sequence[Analysis]) -> Files:
    """The Trace Event Format, with a process for each side. Times are in microseconds."""
    from corecast.report.phase_tracks import stays  # which loads Matplotlib

    events: list[dict[str, Any]] = []
    for pid, (name, run) in enumerate(zip(names, runs, strict=True), start=1):
        own = {"pid": pid, "tid": pid}
        for kind, text in (("process_name", name), ("thread_name", "Phases")):
            events.append({"ph": "M", "name": kind, "args": {"name": text}, **own})
        given = run.phases.set_index("phase")["name"]
        for stay in stays(run.typical).itertuples():
            start, end = round(1e6 * stay.start), round(1e6 * stay.end)
            text = "waiting" if stay.phase == WAITING else called(stay.phase, given[stay.phase])
            events.append(
                {"ph": "X", "cat": "phase", "name": text, "ts": start, "dur": end - start, **own}
            )
        for counter, values in _counters(run).items():
            events += [
                {"ph": "C", "name": counter, "ts": start, "args": {"value": value}, **own}
                for start, value in values.dropna().items()
            ]
    yield "perfetto.json", json.dumps({"traceEvents": events, "displayTimeUnit": "ms"})


def _counters(run: Analysis) -> pd.DataFrame:
    """By each interval's start. While the program waits, the rates are 0."""
    samples, parts = run.samples, run.typical
    seconds, cpu_s = seconds_of(samples), cpu_seconds_of(samples)
    events = (event for event in rated_events(samples) if not is_clock(event))
    rates = {
        "Busy CPUs": cpu_s / seconds,
        **{f"{e} a second": samples[e] / seconds for e in events},
    }
    shares = shares_by_sample(samples, run.options.core).rename(columns=HEADINGS)
    table = shares.assign(CPI=cpi_of(samples), GHz=samples["cycles"] / cpu_s / 1e9, **rates)
    table = table.set_index(samples["interval"]).dropna(axis=1, how="all").reindex(parts.index)
    table.loc[parts["phase"] == WAITING, table.columns.intersection(list(rates))] = 0
    block = np.arange(len(parts)) // -(-len(parts) // _MOST_POINTS)
    starts = (1e6 * parts["start"].groupby(block).first()).round().astype(int)
    return table.replace(np.inf, np.nan).groupby(block).mean().set_axis(starts).round(4)


def folded(names: Sequence[str], runs: Sequence[Analysis]) -> Files:
    """A line for each stack on a CPU, under its phase, with its number of samples."""
    files = ["stacks"] if len(runs) == 1 else ["before", "after"]
    for file, run in zip(files, runs, strict=True):
        assert run.usage
        words = [re.sub(r"[;\s]", _harmless, word) for word in run.usage.labels]
        lines = (
            f"{re.sub(r'[;]', ':', called(phase, run.names.get(phase)))};"
            f"{';'.join(words[row] for row in frames)} {samples}\n"
            for phase, frames, samples, _ in _stacks(run.usage)
            if phase > WAITING
        )
        yield f"{file}.folded", "".join(lines)


def _harmless(found: re.Match[str]) -> str:
    return ":" if found[0] == ";" else " "


def speedscope(names: Sequence[str], runs: Sequence[Analysis]) -> Files:
    """A sampled profile for each phase of each side, in the seconds of one run."""
    profiles: dict[str, dict[str, Any]] = {}
    for side, run in zip([""] if len(runs) == 1 else ["Before: ", "After: "], runs, strict=True):
        assert run.usage
        for phase, frames, _, seconds in _stacks(run.usage):
            name = side + called(phase, run.names.get(phase))
            blank = {"type": "sampled", "name": name, "unit": "seconds", "startValue": 0}
            profile = profiles.setdefault(
                name, blank | {"endValue": 0, "samples": [], "weights": []}
            )
            profile["samples"].append(frames)
            profile["weights"].append(seconds)
            profile["endValue"] += seconds
    usage = runs[0].usage
    assert usage
    pairs = zip(usage.labels, usage.functions["module"], strict=True)
    document = {
        "$schema": "https://www.speedscope.app/file-format-schema.json",
        "name": " and ".join(names),
        "exporter": "corecast",
        "shared": {"frames": [{"name": name, "file": module} for name, module in pairs]},
        "profiles": list(profiles.values()),
    }
    yield "speedscope.json", json.dumps(document)


def _stacks(usage: Usage) -> Iterator[tuple[int, list[int], int, float]]:
    """The waiting comes last."""
    rows, stacks = usage.by_stack, usage.stacks
    for row in rows.iloc[np.argsort(rows["phase"] == WAITING, kind="stable")].itertuples():
        frames = stacks.frames[stacks.starts[row.stack] : stacks.starts[row.stack + 1]]
        yield row.phase, frames.tolist(), int(row.samples), row.seconds


EXPORTS: dict[str, Callable[[Sequence[str], Sequence[Analysis]], Files]] = {
    "perfetto": perfetto,
    "folded": folded,
    "speedscope": speedscope,
}
FILES = ("perfetto.json", "speedscope.json", "stacks.folded", "before.folded", "after.folded")


def check(export: str, runs: Sequence[Analysis]) -> None:
    if export == "perfetto" and not all(run.is_timed for run in runs):
        raise InputError("--export perfetto needs a trace with times. Add a column `time`.")
    if export != "perfetto" and not runs[0].code:
        raise InputError(f"--export {export} needs call stacks. Record with `corecast record`.")
