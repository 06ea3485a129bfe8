"""The user's own results: one measurement a row (long), or one run a row (wide)."""

import re
from dataclasses import replace
from functools import partial

import pandas as pd

from corecast.readers.base import Format, Reading
from corecast.readers.catalogs import vendor_table
from corecast.readers.input_file import InputFile
from corecast.readers.measurements import roles
from corecast.readers.measurements.runs import read_runs
from corecast.readers.measurements.source import Source, in_one_unit, refuse_undirected
from corecast.readers.results import spec_workloads as spec
from corecast.readers.results import table
from corecast.readers.tabular import columns
from corecast.readers.tabular.columns import L3_MB, MICROARCHITECTURE
from corecast.readers.tabular.sheet import Column, Sheet, has_header, plain
from corecast.readers.tabular.units import LOWER

UNNAMED = "workload"
"""The workload of a table that names none."""

_DESCRIBING = (roles.PARALLEL, roles.MHZ, roles.MEMORY_GB, L3_MB, MICROARCHITECTURE)


def _is_header(headings: list[str]) -> bool:
    return roles.is_header(headings, may_be_catalog=True) and not vendor_table.is_header(headings)


def read(file: InputFile, only_cpus: bool = True) -> Reading:
    runs = read_runs(
        columns.read_cpu_sheet(file, _is_header if only_cpus else roles.is_header), only_cpus
    )
    sheet, suite, rows = runs.sheet, _suite_column(runs.sheet), runs.table
    described = _described(sheet, suite)
    machines = rows[["cpu", "sockets", "cores", "vcpus", "threads"]][~rows.index.duplicated()]
    machines = machines.join(described[["mhz", "memory_gb", "benchmark"]])
    unused = runs.unused(machines, map(sheet.position, (*_DESCRIBING, suite)))
    remarks = columns.remark_on(sheet, unused)
    if rows.both.any() and not runs.roles.at(roles.Role.UNIT):
        time, score = (measure.text for measure in runs.roles.measures)
        remarks.append(f"Where a row has both, {time!r} counts and {score!r} is not used.")
    blank = columns.left_out(sheet, rows.value.isna(), "the cell for the measurement is empty")
    if (rows := rows.dropna(subset="value")).empty:
        raise sheet.error("holds no measurement. Fill in the seconds or scores.")
    beside = described.assign(repeat=_repeats(sheet)).loc[rows.index].reset_index(names="line")
    rows = as_results(Source(sheet.label, rows).runs.join(beside))
    rows["repeat"] = _among_equals(rows)
    return Reading(table.results(rows), remarks, runs.rejected + blank)


def as_results(runs: pd.DataFrame) -> pd.DataFrame:
    """With the columns of RESULTS that follow from those of RUNS."""
    refuse_undirected(runs, has_option=False)
    runs = in_one_unit(runs.fillna({"workload": UNNAMED}))
    lower, names = runs.better == LOWER, runs.workload.unique()
    guessed = runs.workload.map({name: float(seems_parallel(name)) for name in names})
    no_size = runs[["sockets", "cores", "vcpus", "threads"]].isna().all(axis="columns")
    return runs.assign(
        seconds=(runs.value * runs["size"]).where(lower),
        score=runs.value.mask(lower),
        unit=lower.map({True: "seconds", False: "score"}),
        measure=runs.unit.mask(runs.unit == ""),
        parallel=runs.get("parallel", guessed).fillna(guessed).astype(bool),
        sockets=runs.sockets.mask(no_size, 1),
        copies=runs.threads,
        threads=runs.vcpus.fillna(runs.threads),
    )


def _suite_column(sheet: Sheet) -> Column:
    both = {"workload", "benchmark"} <= set(map(plain, sheet.headings))
    return Column(("benchmark",)) if both else roles.SUITE


def _described(sheet: Sheet, suite: Column) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "benchmark": sheet.text(suite),
            "parallel": sheet.flags(roles.PARALLEL),
            "mhz": columns.within(sheet, roles.MHZ, 100, 10_000),
            "memory_gb": columns.within(sheet, roles.MEMORY_GB, 0.1, 1e6),
            "l3_mb": columns.within(sheet, L3_MB, 0, 4096),
            "microarchitecture": sheet.text(MICROARCHITECTURE),
        }
    )


def _repeats(sheet: Sheet) -> pd.Series:
    """Every line is a run of its own, except one pasted twice, with its run's id and all."""
    lines = sheet.cells.index.to_series()
    ids = [at for at, text in enumerate(sheet.headings) if roles.RUN_ID.is_in([text])]
    if not ids:
        return lines
    codes = pd.DataFrame({at: pd.factorize(sheet.cells[at])[0] for at in sheet.cells}, lines.index)
    first = lines.groupby(pd.util.hash_pandas_object(codes, index=False)).transform("first")
    return first.where(sheet.cells[ids].ne("").any(axis="columns"), lines)


def _among_equals(rows: pd.DataFrame) -> pd.Series:
    """Count the runs that have the same machine and value from 1, wherever they stand."""
    same = ["cpu", "workload", "value", "mhz", "memory_gb", "sockets", "cores", "threads", "copies"]
    equals = rows.groupby(same, dropna=False, sort=False).ngroup()
    # Repeats may also stand side by side on one line.
    beside = rows.groupby([equals, rows.line]).cumcount()
    return (rows.repeat * (beside.max() + 1) + beside).groupby(equals).rank(method="dense")


def seems_parallel(workload: str) -> bool:
    """Unless its name says otherwise a workload may use all cores, which is the safe guess."""
    if workload in spec.BY_NUMBER.values():
        return spec.is_parallel(workload)
    return not re.search(r"single|serial", workload, re.IGNORECASE)


FORMAT = Format(
    "your own table of results (cpu, workload, and seconds or score)",
    "results",
    lambda file: has_header(file, _is_header),
    read,
)
OF_INSTANCES = replace(
    FORMAT, name="your own table of instances, for `rank`", read=partial(read, only_cpus=False)
)
"""Only `corecast read` takes it, since a suite is of CPUs."""
