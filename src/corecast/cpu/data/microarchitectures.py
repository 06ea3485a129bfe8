"""Which microarchitecture a CPU has, and the order in which microarchitectures came."""

import re
from functools import cache
from math import inf, nan

import pandas as pd

from corecast.facts import facts

UNIDENTIFIED = "Unidentified"


def known(column: str) -> dict[str, float]:
    """The `launch_year` or `isa_level` of each known microarchitecture, in launch order."""
    return {
        row["microarchitecture"]: float(row[column] or nan)
        for row in facts("microarchitectures.csv")
    }


def vendors() -> dict[str, str]:
    return {row["microarchitecture"]: row["vendor"] for row in facts("microarchitectures.csv")}


def _spelling(text: str) -> str:
    return re.sub(r"[^a-z0-9+]", "", text.lower())


@cache
def _by_code_name() -> dict[str, str]:
    return {
        _spelling(name): row["microarchitecture"]
        for row in facts("microarchitectures.csv")
        for name in (row["microarchitecture"], *row["code_names"].split("|"))
        if name
    }


def from_code_name(code_name: str) -> str | None:
    """The known microarchitecture of a code name such as `Ivy Bridge EP` or `Skylake-SP`."""
    parts = re.split(r"[ -]+", code_name.strip())
    while parts:
        if found := _by_code_name().get(_spelling("".join(parts))):
            return found
        if parts.pop()[:1].isdigit() and parts == ["Zen"]:  # a later Zen is no variant of Zen
            break
    return None


@cache
def from_name(cpu: str) -> str | None:
    """The microarchitecture that a vendor's numbering gives to a name as corecast writes it."""
    return next((family for pattern, family in _numberings() if pattern.search(cpu)), None)


@cache
def _numberings() -> list[tuple[re.Pattern[str], str]]:
    rows = facts("model_numbers.csv")
    return [(re.compile(row["name"], re.IGNORECASE), row["microarchitecture"]) for row in rows]


def from_cpuid(cpuid: str) -> tuple[str | None, float]:
    """The microarchitecture of `GenuineIntel Family 6 Model 85 ...`, and its level if unusual."""
    row = next((row for row in facts("cpuids.csv") if re.search(row["cpuid"], cpuid)), None)
    return (row["microarchitecture"], float(row["isa_level"] or nan)) if row else (None, nan)


def identify(cpu: str, code_name: str | None) -> str | None:
    """By the code name, else by the model number, else the code name as it stands."""
    if code_name and (found := from_code_name(code_name)):
        return found
    # Intel gave one code name, Gladden, to two generations.
    return code_name if code_name and code_name != "Gladden" else from_name(cpu)


def generations(cpus: pd.DataFrame | None = None) -> dict[str, int]:
    """Each microarchitecture's place in launch order, from 1.

    Those of `cpus` that corecast does not know go where their first CPU's launch puts them.
    """
    launches = known("launch_year")
    if cpus is not None:
        others = cpus[~cpus.microarchitecture.isin([*launches, UNIDENTIFIED])]
        launches |= others.groupby("microarchitecture").launch_year.min().fillna(inf).to_dict()
    return {name: place for place, name in enumerate(sorted(launches, key=launches.__getitem__), 1)}


def generation_of(cpus: pd.DataFrame, places: dict[str, int]) -> pd.Series:
    """A CPU of an unidentified microarchitecture counts as one of the newest at its launch."""
    launches = pd.Series(known("launch_year"))

    def newest(year: float) -> float:
        return max((places[name] for name in launches.index[launches <= year]), default=nan)

    named = cpus.microarchitecture.map(places).astype(float)
    return named.fillna(cpus.launch_year[named.isna()].map(newest).astype(float))
