"""The user's own results: one measurement a row (long), or one run a row (wide)."""

import re

import pandas as pd

from corecast.readers.base import Format, Reading
from corecast.readers.catalogs import vendor_table
from corecast.readers.input_file import InputFile
from corecast.readers.measurements import layout
from corecast.readers.measurements.other_columns import account_for
from corecast.readers.measurements.runs import read_runs
from corecast.readers.results import spec_workloads as spec
from corecast.readers.results import table
from corecast.readers.tabular import columns
from corecast.readers.tabular.columns import L3_MB, MICROARCHITECTURE
from corecast.readers.tabular.sheet import Column, Sheet, has_header, plain

_DESCRIBING = (layout.PARALLEL, layout.MHZ, layout.MEMORY_GB, L3_MB, MICROARCHITECTURE)


def _is_header(headings: list[str]) -> bool:
    return layout.is_header(headings, may_be_catalog=True) and not vendor_table.is_header(headings)


def read(file: InputFile) -> Reading:
    runs = read_runs(columns.read_cpu_sheet(file, _is_header))
    sheet, suite = runs.sheet, _suite_column(runs.sheet)
    machines = _machines(sheet, suite)
    kept_apart = machines[["cpu", "sockets", "cores", "threads", "mhz", "memory_gb", "benchmark"]]
    remarks = account_for(runs, kept_apart, map(sheet.position, (*_DESCRIBING, suite)))
    if runs.values.both.any() and not layout.UNIT.is_in(sheet.headings):
        time, score = runs.measures.values()
        remarks.append(f"Where a row has both, {time!r} counts and {score!r} is not used.")
    rows = runs.values.join(machines.assign(repeat=_repeats(sheet))).reset_index(names="line")
    guessed = rows.workload.map({name: seems_parallel(name) for name in rows.workload.unique()})
    rows["parallel"] = rows.parallel.fillna(guessed.astype(float)).astype(bool)
    rows["measure"] = rows.measure.mask(rows.measure == "")
    rows["repeat"] = _among_equals(rows)
    kept, blank = table.measured(table.results(rows), "the cell for the measurement is empty")
    if kept.empty:
        raise sheet.error("holds no measurement. Fill in the seconds or scores.")
    return Reading(kept, remarks, runs.rejected + blank)


def _suite_column(sheet: Sheet) -> Column:
    both = {"workload", "benchmark"} <= set(map(plain, sheet.headings))
    return Column(("benchmark",)) if both else layout.SUITE


def _machines(sheet: Sheet, suite: Column) -> pd.DataFrame:
    machines = columns.machines(sheet)
    no_size = machines[["sockets", "cores", "threads"]].isna().all(axis="columns")
    return machines.assign(
        sockets=machines.sockets.mask(no_size, 1),
        benchmark=sheet.text(suite),
        parallel=sheet.flags(layout.PARALLEL),
        mhz=columns.within(sheet, layout.MHZ, 100, 10_000),
        memory_gb=columns.within(sheet, layout.MEMORY_GB, 0.1, 1e6),
        l3_mb=columns.within(sheet, L3_MB, 0, 4096),
        microarchitecture=sheet.text(MICROARCHITECTURE),
    )


def _repeats(sheet: Sheet) -> pd.Series:
    """Every line is a run of its own, except one pasted twice, with its run's id and all."""
    lines = sheet.cells.index.to_series()
    ids = [at for at, text in enumerate(sheet.headings) if layout.RUN_ID.is_in([text])]
    if not ids:
        return lines
    codes = pd.DataFrame({at: pd.factorize(sheet.cells[at])[0] for at in sheet.cells}, lines.index)
    first = lines.groupby(pd.util.hash_pandas_object(codes, index=False)).transform("first")
    return first.where(sheet.cells[ids].ne("").any(axis="columns"), lines)


def _among_equals(rows: pd.DataFrame) -> pd.Series:
    """Count the runs that have the same machine and value from 1, wherever they stand."""
    same = [
        "cpu",
        "workload",
        "seconds",
        "score",
        "mhz",
        "memory_gb",
        "sockets",
        "cores",
        "threads",
    ]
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
