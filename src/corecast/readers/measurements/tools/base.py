"""What the readers of benchmark tools share: runs, their machines, and the runs left out."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from math import inf, nan

import pandas as pd

from corecast.readers.base import Rejection, UnusableFileError
from corecast.readers.input_file import InputFile
from corecast.readers.tabular.sockets import split_sockets
from corecast.readers.tabular.units import LOWER, Unit

SECONDS = Unit("seconds", "s", 1.0, LOWER)

_ENDINGS = re.compile(r"(?:\.(?:json|xml|csv|tsv|txt|xlsx|out))?(?:\.(?:gz|bz2|xz))?$", re.I)


@dataclass(frozen=True, slots=True)
class Machine:
    """As far as the file itself describes it."""

    cpu: str | None = None
    sockets: float = nan
    cores: float = nan
    threads: float = nan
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


@dataclass(frozen=True)
class ToolRuns:
    table: pd.DataFrame
    """The fields of Machine, `workload`, `value`, `place`, and of the value's unit: `unit` (its
    label), `dimension`, `size` and `lower_is_better`."""
    workloads: int
    """How many the file names, those that failed included."""
    remarks: list[str]
    rejected: list[Rejection]


@dataclass(frozen=True)
class Tool:
    name: str
    recognises: Callable[[InputFile], bool]
    runs: Callable[[InputFile, list[str]], Iterable[Run]]
    """May add remarks to the list."""
    has_standard_names: bool = False
    """Whether two names are always two workloads, as they are not for shell commands."""

    def read(self, file: InputFile) -> ToolRuns:
        remarks: list[str] = []
        try:
            runs = list(self.runs(file, remarks))
        except (LookupError, TypeError, AttributeError, ValueError, OverflowError) as error:
            problem = f"is not laid out as {self.name} is ({error!r:.80}). Export it again."
            raise UnusableFileError(file, problem) from error
        kept, rejected = _sorted_out(runs)
        if not kept:
            why = "; ".join(gone.reason for gone in rejected) or "it lists no run"
            raise UnusableFileError(file, f"holds no measurement ({why}). Run the benchmark again.")
        workloads = len({run.workload for run in runs if run.workload})
        return ToolRuns(_table(file, kept), workloads, remarks, rejected)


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


def _sorted_out(runs: list[Run]) -> tuple[list[Run], list[Rejection]]:
    kept, gone = [], dict[str, list[Run]]()
    for run in runs:
        if problem := run.problem or ("" if run.value > 0 else "the result is not above 0"):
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
            "workload": [run.workload for run in runs],
            "value": [run.value for run in runs],
            "place": [run.place for run in runs],
            "unit": [run.unit.label for run in runs],
            "dimension": [run.unit.dimension for run in runs],
            "size": [run.unit.factor for run in runs],
            "lower_is_better": [run.unit.better == LOWER for run in runs],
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
