"""What Google Benchmark writes with --benchmark_out: the wall time of one iteration."""

import re
from collections.abc import Iterator
from typing import Any

from corecast.readers.documents import json_of
from corecast.readers.input_file import InputFile
from corecast.readers.measurements.tools.base import Machine, Run, Tool, is_json_with, positive
from corecast.readers.tabular.units import LOWER, TIME_UNITS, Unit

_AGGREGATE = re.compile(r"_(mean|median|stddev|cv|BigO|RMS)$")
# Best first: the repetitions themselves, then what stands for them in a file of aggregates only.
_USABLE = ("", "mean", "median")


def _runs(file: InputFile, remarks: list[str]) -> Iterator[Run]:
    document = json_of(file)
    context, entries = document.get("context") or {}, document["benchmarks"]
    machine = Machine(threads=positive(context.get("num_cpus")))
    if context.get("library_build_type") == "debug":
        remarks.append("The benchmark library was a debug build, which may slow the timings.")
    kinds = [_kind(entry) for entry in entries]
    present = {kind for kind, entry in zip(kinds, entries, strict=True) if not _failed(entry)}
    for number, (entry, (name, statistic)) in enumerate(zip(entries, kinds, strict=True), start=1):
        best = next((usable for usable in _USABLE if (name, usable) in present), None)
        label, problem = entry.get("time_unit", "ns"), ""
        if _failed(entry):
            problem = "the benchmark reported an error, or was skipped"
        elif statistic != best:
            name, problem = "", "an aggregate of other runs"
        unit = Unit(label, "s", TIME_UNITS[label], LOWER)
        time = positive(entry.get("real_time"))
        yield Run(name, time, unit, f"benchmark {number}", machine, problem)


def _failed(entry: dict[str, Any]) -> bool:
    return bool(entry.get("error_occurred") or entry.get("skipped"))


def _kind(entry: dict[str, Any]) -> tuple[str, str]:
    """The benchmark's name, and which aggregate this is ('' for a repetition)."""
    name = entry["name"].strip()
    if entry.get("run_type") == "iteration":
        return name, ""
    if statistic := entry.get("aggregate_name"):
        return name.removesuffix(f"_{statistic}"), statistic
    # Old versions mark an aggregate by its name alone.
    found = _AGGREGATE.search(name)
    return (name[: found.start()], found[1]) if found else (name, "")


TOOL = Tool(
    "Google Benchmark's JSON",
    lambda file: is_json_with(file, "benchmarks", "real_time|num_cpus"),
    _runs,
)
