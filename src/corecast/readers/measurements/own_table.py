"""A user's measurements on a few machines, from tables and from benchmark tools' files."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from corecast.errors import InputError
from corecast.readers.base import Rejection
from corecast.readers.input_file import InputFile
from corecast.readers.measurements import layout, prices
from corecast.readers.measurements.instances import as_cpu_headings, instances_as_cpus
from corecast.readers.measurements.merging import Source, merged
from corecast.readers.measurements.other_columns import account_for
from corecast.readers.measurements.remarks import remarks_of
from corecast.readers.measurements.runs import UNNAMED, Runs, read_runs
from corecast.readers.measurements.tools import tool_of
from corecast.readers.tabular import columns
from corecast.readers.tabular.sheet import Sheet, has_header

Paths = str | Path | Sequence[str | Path]

# Beside an instance, these are what the run cost, and not the price of an hour.
_NEEDS = (
    "needs a column `cpu` (or `instance`), and either `seconds` (lower is better) or `score` "
    "(higher is better)"
)


def read_measurements(paths: Paths) -> pd.DataFrame:
    """One row for each run and workload.

    | `cpu`              | The CPU's or the instance's name, as written
    | `file_name`        | For a tool's file, the machine's name as the file's own name gives it
    | `workload`         | Missing if unnamed
    | `value`, `unit`    | Above 0, in the unit that the workload has in its first file
    | `lower_is_better`  |
    | `seconds_per_unit` | Missing unless the unit is a time
    | `sockets`, `cores`, `threads` | Of the whole machine; missing where not given
    | `price_usd`        | As written; for an hour, of an instance
    | `place`            | The file and the line, for a message

    Of the table's `attrs`, `remarks` says what was left out or assumed, and `instances` whether
    a table had a column of instances.
    """
    return merged([_read(file) for file in input_files(paths)])


def parse_measurements(frame: pd.DataFrame, label: str = "measurements") -> pd.DataFrame:
    """The same as `read_measurements`, from a DataFrame that messages call `label`."""
    sheet = Sheet.of_frame(frame, label)
    if not _is_header(sheet.headings):
        raise sheet.error(f"{_NEEDS}. It has: {', '.join(sheet.headings)}.")
    return merged([_parse(sheet)])


def input_files(paths: Paths) -> list[InputFile]:
    listed = [paths] if isinstance(paths, str | Path) else paths
    if not listed:
        raise InputError("No file is given. Name a table, or one file for each machine.")
    return [InputFile(path) for path in dict.fromkeys(map(str, listed))]


def _read(file: InputFile) -> Source:
    if tool := tool_of(file):
        runs = tool.read(file)
        table = runs.table.assign(place=f"{file.label}, " + runs.table.place)
        remarks = remarks_of(file.label, runs.remarks, runs.rejected)
        return Source(file.label, table, remarks, runs.workloads, tool.has_standard_names)
    if not has_header(file, _is_header):
        raise file.error(
            f"{_NEEDS}. Put these names above the values, in a CSV, TSV or xlsx file; or give a "
            "file of hyperfine, Google Benchmark, pytest-benchmark or the Phoronix Test Suite."
        )
    return _parse(columns.read_cpu_sheet(file, _is_header))


def _is_header(headings: list[str]) -> bool:
    return layout.is_header(as_cpu_headings(headings), may_be_catalog=False)


def _parse(sheet: Sheet) -> Source:
    sheet, instances = instances_as_cpus(sheet)
    costs = prices.job_costs(sheet, instances)
    ignored = columns.remark_on(sheet, costs)
    sheet = sheet.without(costs)
    sheet, per_hour = prices.without_hours(sheet, instances)
    runs = read_runs(sheet)
    sheet, machines = runs.sheet, columns.machines(runs.sheet)
    table = _values(runs).join(
        machines.assign(price_usd=prices.prices_of(sheet, machines, per_hour))
    )
    if per_hour and not instances:
        raise sheet.error("gives prices for an hour. Call its column of machines `instance`.")
    # Unlike the names of CPUs, those of instances may differ in one letter only.
    apart = machines.assign(instance=machines.cpu) if instances else machines
    unused = account_for(runs, apart, prices.price_positions(sheet))
    table = table.assign(place=sheet.full_places(table.index))
    remarks = remarks_of(sheet.label, ignored + unused, runs.rejected)
    workloads = runs.values.workload.str.casefold().nunique()
    return Source(sheet.label, table, remarks, workloads, instances=instances)


def _values(runs: Runs) -> pd.DataFrame:
    sheet, values = runs.sheet, runs.values
    if values.both.any():
        names = " and ".join(map(repr, runs.measures.values()))
        raise sheet.error(f"has both seconds and a score, {names}. Remove one of the two columns.")
    lower = values.unit == "seconds"
    value = (values.seconds / values["size"]).where(lower, values.score)
    # Of repeats or workloads that stand side by side, some may be missing.
    empty = value.isna().groupby(level=0).all()
    sheet.refuse(
        empty, lambda row: f"has no {values.unit[[row]].iloc[0]}. Fill it in, or remove the row."
    )
    if blank := int(value.isna().sum()):
        place = sheet.place(value.isna().idxmax())
        runs.rejected.append(Rejection("the cell for the measurement is empty", blank, place))
    spelt = values.workload.groupby(values.workload.str.casefold().str.rstrip(".").to_numpy())
    return pd.DataFrame(
        {
            "workload": None if (values.workload == UNNAMED).all() else spelt.transform("first"),
            "value": value,
            "unit": values.measure,
            "dimension": values.dimension,
            "size": values["size"],
            "lower_is_better": lower,
        }
    ).dropna(subset="value")
