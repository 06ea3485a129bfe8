"""A user's measurements of one workload on a few CPUs."""

from pathlib import Path

import pandas as pd

from corecast.readers.input_file import InputFile
from corecast.readers.measurements import layout
from corecast.readers.measurements.other_columns import account_for
from corecast.readers.measurements.runs import read_runs
from corecast.readers.tabular import columns
from corecast.readers.tabular.sheet import Sheet, has_header

_NEEDS = (
    "needs a column `cpu`, and either `seconds` (lower is better) or `score` (higher is better)"
)


def read_measurements(path: str | Path) -> pd.DataFrame:
    """Columns `cpu`, one of `seconds` and `score`, `sockets`, `cores`, `threads` and `place`.

    Cores and threads are those of the whole machine. Sizes that the file lacks are NaN. `seconds`
    holds whatever is better when lower. Of the table's `attrs`, `unit` is the user's own unit as
    the first row writes it ('' for none), a value times `unit_factor` is in that unit, and
    `remarks` says what was left out.
    """
    file = InputFile(path)
    if not has_header(file, _is_header):
        raise file.error(f"{_NEEDS}. Put these names above the values, in a CSV, TSV or xlsx file.")
    return _parse(columns.read_cpu_sheet(file, _is_header))


def parse_measurements(frame: pd.DataFrame, label: str) -> pd.DataFrame:
    """The same as `read_measurements`, from a DataFrame that messages call `label`."""
    sheet = Sheet.of_frame(frame, label)
    if not _is_header(sheet.headings):
        raise sheet.error(f"{_NEEDS}. It has: {', '.join(sheet.headings)}.")
    return _parse(sheet)


def _is_header(headings: list[str]) -> bool:
    return layout.is_header(headings, may_be_catalog=False)


def _parse(sheet: Sheet) -> pd.DataFrame:
    runs = read_runs(sheet)
    sheet, values = runs.sheet, runs.values
    if len(workloads := values.workload.unique()) > 1:
        raise sheet.error(
            f"holds several workloads ({workloads[0]}, {workloads[1]}). Give one at a time."
        )
    if values.both.any():
        names = " and ".join(map(repr, runs.measures.values()))
        raise sheet.error(f"has both seconds and a score, {names}. Remove one of the two columns.")
    unit = values.unit.iloc[0]
    # Of repeats that stand side by side, some may be missing.
    empty = values[unit].isna().groupby(level=0).all()
    sheet.refuse(empty, lambda _: f"has no {unit}. Fill it in, or remove the row.")
    machines = columns.machines(sheet)
    remarks = account_for(runs, machines) + [
        f"Left out {gone.rows:,} ({gone.place}): {gone.reason}." for gone in runs.rejected
    ]
    table = values[[unit]].dropna().join(machines)[["cpu", unit, "sockets", "cores", "threads"]]
    table = table.assign(place=table.index.map(sheet.place)).reset_index(drop=True)
    table.attrs = {
        "unit": values.measure.iloc[0],
        "unit_factor": float(values.factor.iloc[0]),
        "remarks": [f"{sheet.label}: {remark}" for remark in remarks],
    }
    return table
