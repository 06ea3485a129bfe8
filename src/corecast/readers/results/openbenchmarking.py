"""OpenBenchmarking.org's means for each test and CPU, in the table of llesoil/poc_phoronix.

It gives no unit and no direction, and it rounds: `40 +/- 2`. Its `percentile` rises with speed.
"""

import re

import pandas as pd

from corecast.facts import facts
from corecast.readers.base import Format, Reading, Rejection
from corecast.readers.input_file import InputFile
from corecast.readers.results.table import results
from corecast.readers.tabular.sheet import has_header, plain, read_sheet
from corecast.readers.tabular.sockets import two_altras

_COLUMNS = ["descproc", "percentile", "nbproc", "perf", "sys"]
_FEWEST_CPUS = 20
_CLEAR_CORRELATION = 0.7
"""Between a test's values and their percentiles. Below it, the direction would be a guess."""
_COARSEST_STEP = 0.1
"""Of the last digit, as a share of the value. Rounding then errs by at most 5%."""
# Linux shows the two sockets of an Altra as one CPU with the cores of both.


def is_header(headings: list[str]) -> bool:
    return set(_COLUMNS) <= set(map(plain, headings))


def read(file: InputFile) -> Reading:
    sheet = read_sheet(file, is_header)
    places = [list(map(plain, sheet.headings)).index(name) for name in _COLUMNS]
    name, percentile, samples, mean, test = (sheet.cells[at] for at in places)
    number = mean.str.replace(",", ".").str.extract(r"^(\d+(?:\.(\d+))?)(?: ?\+/-.*)?$")
    rows = pd.DataFrame(
        {
            "name": name,
            "test": test.str.lower().str.removeprefix("pts-"),
            "value": number[0].astype(float),
            "decimals": number[1].fillna("").str.len(),
            "percentile": percentile.str.extract(r"^(\d+)")[0].astype(float),
            "samples": pd.to_numeric(samples, errors="coerce").clip(lower=1).fillna(1),
        }
    )
    rejected: list[Rejection] = []

    def without(gone: pd.Series, reason: str) -> pd.DataFrame:
        rejected.extend([Rejection(reason, int(gone.sum()))] if gone.any() else [])
        return rows[~gone]

    parallel = {row["program"]: row["parallel"] == "yes" for row in facts("programs.csv")}
    rows = without(~rows.test.isin(parallel), "not a known test of the CPU (a GPU's, a disk's)")
    rows = without(rows.value.isna() | (rows.name == ""), "the row has no CPU or no number")
    trends = rows.test.map({test: _trend(own) for test, own in rows.groupby("test")}).astype(float)
    rows = without(~(trends.abs() >= _CLEAR_CORRELATION), "the test's direction is unclear")
    # A test has one precision, but a value's final zeros are left out.
    step = 10.0 ** -rows.groupby("test").decimals.transform("max")
    rows = without(step > _COARSEST_STEP * rows.value, "rounded too coarsely")
    few = rows.groupby("test").name.transform("nunique") < _FEWEST_CPUS
    rows = without(few, f"the test has fewer than {_FEWEST_CPUS} CPUs")

    machines = {name: _machine(name) for name in rows.name.unique()}
    is_score = trends[rows.index] > 0
    columns = {
        "cpu": rows.name.map(lambda name: machines[name][0]),
        "sockets": rows.name.map(lambda name: machines[name][1]),
        "workload": rows.test,
        "seconds": rows.value.mask(is_score),
        "score": rows.value.where(is_score),
        "unit": is_score.map({True: "score", False: "seconds"}),
        "parallel": rows.test.map(parallel),
        "benchmark": "OpenBenchmarking",
        "samples": rows.samples,
    }
    return Reading(results(columns).reset_index(drop=True), rejected=rejected)


def _trend(rows: pd.DataFrame) -> float:
    """The rank correlation of values and percentiles: 1 if more is better, -1 if less is."""
    ranks = rows[["value", "percentile"]].dropna().rank()
    return ranks.value.corr(ranks.percentile) if (ranks.nunique() > 1).all() else 0.0


def _machine(name: str) -> tuple[str, int]:
    # Here even a desktop CPU's count is of sockets, which the data set then finds impossible.
    if found := re.fullmatch(r"(\d+) x (.+)", name):
        return found[2], int(found[1])
    return two_altras(name) or (name, 1)


FORMAT = Format("OpenBenchmarking's table", "results", lambda f: has_header(f, is_header), read)
