"""What Google Benchmark writes with --benchmark_out: the wall time of one iteration.

On several threads, each does its own iterations, and the time is that of one of them.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from math import nan
from typing import Any

from corecast.readers.base import UnusableFileError
from corecast.readers.documents import json_of
from corecast.readers.input_file import InputFile
from corecast.readers.measurements.tools.base import Machine, Run, Tool, is_json_with, positive
from corecast.readers.tabular.units import LOWER, TIME_UNITS, Unit

_AGGREGATE = re.compile(r"_(mean|median|stddev|cv|BigO|RMS)$")
_THREADS = re.compile(r"/threads:(\d+)")
# Best first: the repetitions themselves, then what stands for them in a file of aggregates only.
_USABLE = ("", "mean", "median")


def _runs(file: InputFile, remarks: list[str]) -> Iterator[Run]:
    document = json_of(file)
    context, entries = document.get("context") or {}, document["benchmarks"]
    machine = Machine(vcpus=positive(context.get("num_cpus")))
    if context.get("library_build_type") == "debug":
        remarks.append("The benchmark library was a debug build, which may slow the timings.")
    kinds = [_kind(entry) for entry in entries]
    present = {kind for kind, entry in zip(kinds, entries, strict=True) if not _failed(entry)}
    # An argument may be called `threads` too. The benchmark then starts those itself.
    own_threads = {
        _THREADS.sub("", name)
        for (name, _), entry in zip(kinds, entries, strict=True)
        if (found := _THREADS.search(name)) and entry.get("threads", int(found[1])) != int(found[1])
    }
    for number, (entry, (name, statistic)) in enumerate(zip(entries, kinds, strict=True), start=1):
        best = next((usable for usable in _USABLE if (name, usable) in present), None)
        label, problem = entry.get("time_unit", "ns"), ""
        if _failed(entry):
            problem = "the benchmark reported an error, or was skipped"
        elif statistic != best:
            name, problem = "", "an aggregate of other runs"
        unit = Unit(label, "s", TIME_UNITS[label], LOWER)
        time, counted = positive(entry.get("real_time")), _THREADS.search(name)
        threads = positive(int(counted[1])) if counted else nan
        if (
            threads > 1
            and _THREADS.sub("", name) not in own_threads
            and _divides_by_threads(file, context)
        ):
            time *= threads
        run = Run(_THREADS.sub("", name), time, unit, f"benchmark {number}", machine, problem)
        yield replace(
            run,
            threads=threads,
            per_thread=bool(counted) and run.workload not in own_threads,
            written=name,
        )


def _divides_by_threads(file: InputFile, context: dict[str, Any]) -> bool:
    """The library did so before 1.9.0. Older ones than that do not state their version."""
    version = re.match(r"v?([1-9]\d*)\.(\d+)\.", stated := context.get("library_version", "v1.8.0"))
    if not version:
        raise UnusableFileError(
            file,
            f"has the library_version {stated!r:.40}, but the meaning of a time on several threads "
            "changed in v1.9.0. Write the version that you used there.",
        )
    return (int(version[1]), int(version[2])) < (1, 9)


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
    "wall time of one iteration",
    lambda file: is_json_with(file, "benchmarks", "real_time|num_cpus"),
    _runs,
)
