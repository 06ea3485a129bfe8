"""The runs of PassMark, Geekbench and Redis's benchmark, which are read whole."""

import csv
import re

from corecast.readers.base import UnusableFileError
from corecast.readers.cloud.spare_cores.run import Run, Score
from corecast.readers.documents import json_of
from corecast.readers.input_file import InputFile

# Left out: ME_LARGE, which is the amount of free memory, and the parts of two subtests.
_PASSMARK = {
    "SUMM_CPU": ("CPU Mark", True),
    "CPU_INTEGER_MATH": ("Integer Math", True),
    "CPU_FLOATINGPOINT_MATH": ("Floating Point Math", True),
    "CPU_PRIME": ("Prime Numbers", True),
    "CPU_SORTING": ("Sorting", True),
    "CPU_ENCRYPTION": ("Encryption", True),
    "CPU_COMPRESSION": ("Compression", True),
    "CPU_PHYSICS": ("Physics", True),
    "CPU_MATRIX_MULT_SSE": ("Extended Instructions", True),
    "CPU_SINGLETHREAD": ("Single Thread", False),
    "SUMM_ME": ("Memory Mark", False),
    "ME_ALLOC_S": ("Database Operations", True),
    "ME_READ_S": ("Memory Read Cached", False),
    "ME_READ_L": ("Memory Read Uncached", False),
    "ME_WRITE": ("Memory Write", False),
    "ME_LATENCY": ("Memory Latency", False),
    "ME_THREADED": ("Memory Threaded", True),
}
_GEEKBENCH_SECTIONS = {"Single-Core Performance": False, "Multi-Core Performance": True}
_GEEKBENCH_6_WORKLOADS = 16


def passmark(file: InputFile) -> Run:
    fields = {
        name: value.strip('" \r')
        for name, value in re.findall(r"(?m)^  (\w[\w ]*): (.*)", file.text)
    }
    if fields["Results Complete"] != "true":
        raise UnusableFileError(file, "is a run that did not finish.")
    if fields["Major"] != "11":
        raise UnusableFileError(file, "is not from PerformanceTest 11, so its scores differ.")
    scores = {key: float(fields[key]) for key in _PASSMARK}
    # Nanoseconds become accesses a microsecond, so that higher is better throughout.
    scores["ME_LATENCY"] = scores["ME_LATENCY"] and 1000 / scores["ME_LATENCY"]
    machine = {
        "cpu": fields["Processor"],
        "vcpus": int(fields["NumTestProcesses"]),
        "visible_gb": float(fields["Memory"]) / 1024,
    }
    return Run(machine, [Score(*_PASSMARK[key], score) for key, score in scores.items()])


def geekbench(file: InputFile) -> Run:
    document, scores = json_of(file), []
    for section, parallel in _GEEKBENCH_SECTIONS.items():
        # The file names no version, but each version has its own number of workloads.
        if len(document[section]) != _GEEKBENCH_6_WORKLOADS + 1:
            raise UnusableFileError(file, "lacks the 16 workloads of Geekbench 6.")
        kind = "multi-core" if parallel else "single-core"
        scores += [
            Score(f"{name} ({kind})", parallel, float(result["score"]))
            for name, result in document[section].items()
        ]
    return Run(scores=scores)


def redis(file: InputFile) -> Run:
    """The whole machine's requests a second. A few runs also tried more client threads."""
    rows = [row for row in csv.DictReader(file.text.splitlines()) if int(row["threads"]) == 1]
    if not rows:
        raise UnusableFileError(file, "is a run without a result.")
    names = (f"{row['operation']}, pipeline {int(row['pipeline'])}" for row in rows)
    return Run(scores=[Score(n, True, float(r["rps"])) for n, r in zip(names, rows, strict=True)])
