"""What the readers of benchmark tools share: runs, their machines, and the runs left out."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from math import inf, nan
from typing import Any

import pandas as pd

from corecast.readers.base import Rejection, UnusableFileError
from corecast.readers.input_file import InputFile
from corecast.readers.measurements.failures import REASON, have_failed
from corecast.readers.measurements.signs import STATED
from corecast.readers.measurements.source import Source
from corecast.readers.tabular.sockets import split_sockets
from corecast.readers.tabular.units import LOWER, Unit

SECONDS = Unit("seconds", "s", 1.0, LOWER)

THREADS = re.compile(
    r"(?:n|num|nr|max|omp_num|worker)?[_-]?(?:threads?|jobs|cores|cpus|procs?|workers)(?:_count)?|"
    r"j|np|nt|processes|parallel(?:ism)?",
    re.IGNORECASE,
)
"""The parameters that count threads."""

_AS_THEY_ARE = "workload written value place threads exit_code busy per_thread setting"
_ENDINGS = re.compile(r"(?:\.(?:json|xml|csv|tsv|txt|xlsx|out))?(?:\.(?:gz|bz2|xz))?$", re.I)


@dataclass(frozen=True, slots=True)
class Machine:
    """As far as the file itself describes it."""

    cpu: str | None = None
    sockets: float = nan
    cores: float = nan
    vcpus: float = nan
    virtual: float = nan
    file_name: str | None = None


@dataclass(frozen=True, slots=True)
class Run:
    workload: str
    value: float
    unit: Unit
    place: str
    machine: Machine
    problem: str = ""
    """Why this is no measurement."""
    threads: float = nan
    exit_code: float = 0
    busy: float = nan
    per_thread: bool = False
    setting: str | None = None
    written: str | None = None
    scanned: str = ""
    """These are as in `RUNS` and `Source`."""


@dataclass(frozen=True)
class Tool:
    name: str
    quantity: str
    recognises: Callable[[InputFile], bool]
    runs: Callable[[InputFile, list[str]], Iterable[Run]]
    """May add remarks to the list."""
    has_standard_names: bool = False

    def read(self, file: InputFile) -> Source:
        remarks: list[str] = []
        try:
            runs = list(self.runs(file, remarks))
            kept, rejected = _sorted_out(runs)
        except (LookupError, TypeError, AttributeError, ValueError, OverflowError) as error:
            problem = f"is not laid out as {self.name} is ({error!r:.80}). Export it again."
            raise UnusableFileError(file, problem) from error
        if not kept:
            why = "; ".join(gone.reason for gone in rejected) or "it lists no run"
            raise UnusableFileError(file, f"holds no measurement ({why}). Run the benchmark again.")
        table = _table(file, kept).assign(quantity=self.quantity, sign=STATED, file=file.label)
        count = len({run.workload for run in runs if run.workload})
        found = Source(file.label, table, rejected, remarks, count, True, self.has_standard_names)
        return replace(found, scanned=max(run.scanned for run in kept))


def is_json_with(file: InputFile, *keys: str) -> bool:
    """Whether the file starts a JSON object that has a key for each of these patterns."""
    head = file.head.lstrip()
    return head.startswith("{") and all(re.search(rf'"(?:{key})"\s*:', head) for key in keys)


def positive(value: object) -> float:
    """A JSON value as a number above 0, else NaN."""
    return float(value) if isinstance(value, int | float) and 0 < value < inf else nan


def told_apart(names: list[str], details: list[str]) -> list[str]:
    """Each name, with its detail where the same name comes with several."""
    variants = Counter(name for name, _ in set(zip(names, details, strict=True)))
    return [
        f"{name} ({detail})" if name and detail and variants[name] > 1 else name
        for name, detail in zip(names, details, strict=True)
    ]


def with_parameters(written: list[str], parameters: list[dict]) -> list[tuple[str, dict[str, Any]]]:
    """Each run's workload, and the fields of Run that its parameters give.

    The sizes of one command get one name, in which `{threads}` stands for what differs.
    """
    threads, others, sweeps = [], [], dict[tuple, list[int]]()
    for at, (name, given) in enumerate(zip(written, parameters, strict=True)):
        counts = {key: str(value) for key, value in given.items() if str(value).isdecimal()}
        key = next(filter(THREADS.fullmatch, counts), None)
        threads.append(positive(int(counts[key])) if key else nan)
        others.append(_settings(given, without=key))
        if key:
            like = re.sub(r"\d+", "", name), others[-1]
            # Commands that differ in another number are told apart by their order.
            nth = sum(threads[run] == threads[-1] for run in sweeps.setdefault(like, []))
            sweeps[like].append(at)
            sweeps.setdefault((*like, nth), []).append(at)
    names = written.copy()
    for sweep in (runs for like, runs in sweeps.items() if len(like) == 3):
        parts = zip(*(re.split(r"(\d+)", names[at]) for at in sweep), strict=True)
        common = "".join(part[0] if len(set(part)) == 1 else "{threads}" for part in parts)
        for at in sweep:
            names[at] = common
    values = pd.DataFrame(parameters, dtype=str)
    scans = [
        key for key in values if values[key].str.isdecimal().all() and values[key].nunique() > 1
    ]
    scanned = next((key for key in scans if not THREADS.fullmatch(key)), "")
    full = told_apart(written, list(map(_settings, parameters)))
    return [
        (name, {"threads": count, "written": whole, "scanned": scanned})
        for name, count, whole in zip(told_apart(names, others), threads, full, strict=True)
    ]


def _settings(parameters: dict, without: str | None = None) -> str:
    return ", ".join(f"{name} {value}" for name, value in parameters.items() if name != without)


def _sorted_out(runs: list[Run]) -> tuple[list[Run], list[Rejection]]:
    kept, gone = [], dict[str, list[Run]]()
    codes = pd.Series([run.exit_code for run in runs], dtype=float)
    failed = have_failed(codes, pd.Series([run.workload for run in runs], dtype=str))
    for run, has_failed in zip(runs, failed, strict=True):
        problem = run.problem or REASON * has_failed
        if problem := problem or ("" if run.value > 0 else "the result is not above 0"):
            gone.setdefault(problem, []).append(run)
        else:
            kept.append(run)
    return kept, [Rejection(why, len(same), same[0].place) for why, same in gone.items()]


def _table(file: InputFile, runs: list[Run]) -> pd.DataFrame:
    named = {machine: _named(file, machine) for machine in {run.machine for run in runs}}
    machines = [named[run.machine] for run in runs]
    return pd.DataFrame(
        {
            **{name: [getattr(one, name) for one in machines] for name in Machine.__slots__},
            **{name: [getattr(run, name) for run in runs] for name in _AS_THEY_ARE.split()},
            "unit": [run.unit.label for run in runs],
            "dimension": [run.unit.dimension for run in runs],
            "size": [run.unit.factor for run in runs],
            "better": [run.unit.better for run in runs],
        }
    )


def _named(file: InputFile, machine: Machine) -> Machine:
    """With what the file's own name adds, as in `2x EPYC 7763.json`."""
    stem = "" if file.name in ("stdin", "pipe") else _ENDINGS.sub("", file.name).strip()
    name, sockets = split_sockets(re.sub(r"(?<=^\dx)-|_", " ", stem))
    if not (machine.cpu or stem):
        raise UnusableFileError(
            file, "names no CPU. Save it under the name of its machine, as in `EPYC 7443P.json`."
        )
    cpu = machine.cpu or (name if sockets else stem)
    # The 2s of `sleep-10-2s.json` is no count of sockets.
    if sockets and any(number in cpu for number in re.findall(r"\d{3,}", name)):
        machine = replace(machine, sockets=machine.sockets if machine.sockets > 0 else sockets)
    elif not machine.cpu:
        cpu = stem
    return replace(machine, cpu=cpu, file_name=machine.file_name or stem or None)
