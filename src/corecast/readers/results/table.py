"""The table that every reader of benchmark results gives: one row per run and workload."""

import re
from collections.abc import Mapping
from math import floor, log2, nan
from typing import Any

import pandas as pd

from corecast.readers.base import Rejection
from corecast.readers.catalogs.fields import memory_generation as memory_generation
from corecast.readers.tabular.units import parse_unit
from corecast.tables import Schema

RESULTS: Schema = {
    "cpu": str,  # as the file writes it
    "workload": str,
    "seconds": float,
    "score": float,
    "unit": str,  # which of the two measures the workload
    "measure": str,  # the workload's own unit, such as ms or MB/s, where a user's table names one
    "parallel": bool,
    "benchmark": str,  # results of different benchmarks never share a suite
    "result": str,  # the publisher's id of the run
    "repeat": float,  # tells apart equal values of one table that has no ids
    "samples": float,  # how many runs a chart's value is the mean of; missing for one run
    "mhz": float,  # nominal
    "memory_gb": float,
    "sockets": float,
    "cores": float,  # of the whole machine, as are the threads
    "threads": float,
    "copies": float,  # of a SPECrate run; else the threads that the program ran
    "exit_code": float,  # of a user's command that never gave 0 in its file
    "virtual": float,  # 1 where the result says that it ran in a virtual machine
    # The rest describes a CPU that no catalog has.
    "seen_mhz": float,  # as the system reported it: the base, turbo or idle clock
    "turbo_mhz": float,
    "l3_mb": float,
    "memory_generation": float,
    "cpuid": str,
    "microarchitecture": str,
    "year": float,  # when the machine became available
}

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()  # noqa: SIM905


def results(columns: Mapping[str, Any]) -> pd.DataFrame:
    """A RESULTS table from the columns that a format has; a single value fills its column."""
    return pd.DataFrame({name: columns.get(name, nan) for name in RESULTS}, copy=False)


def measured(table: pd.DataFrame, reason: str) -> tuple[pd.DataFrame, list[Rejection]]:
    """The rows that have a value above 0, and a count of the others."""
    has_value = table.seconds.where(table.unit == "seconds", table.score) > 0
    lost = int((~has_value).sum())
    kept = table[has_value] if lost else table
    return kept.reset_index(drop=True), [Rejection(reason, lost)] if lost else []


def megabytes(text: str) -> float:
    """The first size in a text such as `1 TB (16 x 64 GB)`."""
    found = re.search(r"(?<![\d.])(\d+(?:\.\d+)?) ?([KMGT]i?B)", text, re.IGNORECASE)
    unit = parse_unit(found[2]) if found else None
    return float(found[1]) * unit.factor / 2**20 or nan if found and unit else nan


def installed_gb(usable_gb: float) -> float:
    """The size that memory was sold as, from the little less that the system reports."""
    if not usable_gb > 0:
        return nan
    step = 2.0 ** floor(log2(usable_gb))
    nominal = next(size for size in (step, 1.5 * step, 2 * step) if size >= usable_gb)
    return nominal if usable_gb > 0.9 * nominal else round(usable_gb, int(usable_gb < 4))


def year_of(text: str) -> float:
    """The year, with its fraction, of a date such as `Mar-2021`."""
    found = re.search(rf"({'|'.join(_MONTHS)})\W(\d{{4}})", text.lower())
    return int(found[2]) + _MONTHS.index(found[1]) // 3 / 4 if found else nan


def count_of(noun: str, text: str) -> float:
    """The 2 of `2 chips`."""
    found = re.search(rf"\b(\d+) {noun}", text, re.IGNORECASE)
    return float(found[1]) or nan if found else nan
