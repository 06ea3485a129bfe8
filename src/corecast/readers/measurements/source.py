"""What one file of measurements holds, whether a table or a tool wrote it."""

from dataclasses import dataclass, field

import pandas as pd

from corecast.errors import InputError
from corecast.readers.base import Rejection
from corecast.readers.tabular.units import WAYS

RUNS = {
    "cpu": str,  # the CPU's or the instance's name, as written
    "is_instance": float,  # 1 if the name stands in a column of instances
    "file_name": str,  # the machine's name, as a tool's file or its system is called
    "sockets": float,
    "cores": float,
    "vcpus": float,  # these three are of the whole machine
    "threads": float,  # that the program ran
    "workload": str,
    "written": str,  # the workload's name in the file, where that includes its threads
    "quantity": str,  # the heading, or what the tool measures
    "value": float,
    "unit": str,  # empty if the file names none
    "dimension": str,
    "size": float,  # of the unit, within its dimension
    "better": float,  # LOWER, HIGHER, or 0 if no sign says
    "sign": str,
    "exit_code": float,
    "busy": float,  # CPU time over wall time
    "peak_memory_gb": float,
    "other_load": float,  # the share of the CPUs that other work took meanwhile
    "per_thread": float,  # 1 if each thread does the whole work in that time
    "setting": str,  # software that must be the same between repeats
    "price_usd": float,
    "file": str,
    "place": str,
}
MACHINE = ["cpu", "file_name", "is_instance", "sockets", "cores", "vcpus", "threads"]


@dataclass(frozen=True)
class Source:
    label: str
    table: pd.DataFrame
    """A row for each run and workload, with those columns of RUNS that the format has."""
    rejected: list[Rejection] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    workloads: int = 0
    """How many a tool's file names, those that failed included."""
    tool: bool = False
    has_standard_names: bool = False
    """Whether two names are always two workloads, as they are not for shell commands."""
    instances: bool = False
    rents: bool = False
    """Whether its prices are for an hour."""
    is_list: bool = False
    """Whether it is a provider's list of prices, and so may have types that nobody knows."""
    failures: list[tuple[str, str]] = field(default_factory=list)
    """Each column that counts some failures, and the place of the most."""
    scanned: str = ""
    """A parameter that runs over whole numbers, and may or may not count threads."""

    @property
    def runs(self) -> pd.DataFrame:
        return self.table.reindex(columns=list(RUNS)).astype(RUNS).reset_index(drop=True)


def where(run: pd.Series) -> str:
    return ", ".join(part for part in (run.file, run.place) if isinstance(part, str))


def in_one_unit(runs: pd.DataFrame) -> pd.DataFrame:
    """Each workload in the unit of its first run."""
    key = runs.workload.fillna("").str.casefold().str.rstrip(".")
    first = runs[["unit", "dimension", "size", "better"]].groupby(key).transform("first")
    # A bare number among milliseconds may be either.
    unclear = (runs.unit == "") & (runs["size"] != 1).groupby(key).transform("any")
    if (bad := (runs.dimension != first.dimension) | (runs.better != first.better) | unclear).any():
        run, same = runs[bad].iloc[0], runs[key == key[bad].iloc[0]]
        other = same[(same.unit != run.unit) | (same.better != run.better)]
        other = (other if len(other) else same).iloc[0]
        name = repr(run.workload) if pd.notna(run.workload) else "the workload"
        there = other.place if other.file == run.file else where(other)
        raise InputError(
            f"{where(run)}: {name} is given {_in_words(run)} here, but {_in_words(other)} in "
            f"{there}. Use one unit for it."
        )
    # A clock's 1:23 is no unit to answer in.
    in_seconds = (first.dimension == "s") & ((first["size"] == 1) | first.unit.str.contains(":"))
    size, named = (
        first["size"].mask(in_seconds, 1.0),
        (runs.unit != "").groupby(key).transform("any"),
    )
    unit = first.unit.mask(in_seconds & named, "seconds").replace({"m": "min"})
    return runs.assign(value=runs.value * (runs["size"] / size), unit=unit, size=size)


def refuse_undirected(runs: pd.DataFrame, has_option: bool) -> None:
    if len(unsure := runs[runs.better == 0]):
        run = unsure.iloc[0]
        is_named = pd.notna(run.workload) and run.workload not in run.quantity
        name = repr(run.quantity) + f" of {run.workload!r}" * is_named
        remedy = "Say so with --better, or write" if has_option else "Write"
        raise InputError(
            f"{where(run)}: {name} does not say whether "
            f"lower or higher is better. {remedy} '(seconds)', '(higher is better)' or the like "
            "after it."
        )


def refuse_unlike(runs: pd.DataFrame, machines: pd.Series) -> None:
    """Runs of one machine and workload are repeats only if their software is the same."""
    known = runs.dropna(subset="setting")
    first = known.groupby([machines[known.index], known.workload], dropna=False).transform("first")
    if (differs := known.setting != first.setting).any():
        run, other = known[differs].iloc[0], first[differs].iloc[0]
        own, its = (of.setting.split("\n") for of in (run, other))
        apart = [
            next((part for part in a if part not in b), "-") for a, b in ((its, own), (own, its))
        ]
        raise InputError(
            f"{where(run)}: would be averaged with {where(other)}, but their software tells them "
            f"apart ({apart[0][:80]!r}, {apart[1][:80]!r}). Keep the results of one of the two."
        )


def _in_words(run: pd.Series) -> str:
    way = f" ({WAYS[run.better]} is better)" if run.better else ""
    return f"in {run.unit}{way}" if run.unit else f"without a unit{way}"
