"""A list of machines: a table with a `cpu` or `instance` column, a name a line, or tools' files."""

import pandas as pd

from corecast.readers.input_file import InputFile
from corecast.readers.measurements import prices
from corecast.readers.measurements.instances import as_cpu_headings, instances_as_cpus
from corecast.readers.measurements.merging import COLUMNS
from corecast.readers.measurements.own_table import Paths, input_files
from corecast.readers.measurements.tools import tool_of
from corecast.readers.tabular import columns
from corecast.readers.tabular.sheet import Sheet, has_header

_MACHINE = ["cpu", "file_name", "sockets", "cores", "threads"]


def read_cpu_list(paths: Paths) -> pd.DataFrame:
    """Columns `cpu`, `file_name`, `sockets`, `cores`, `threads`, `price_usd` and `place`, and in
    `attrs` `instances`, all as for measurements."""
    return _joined([_read(file) for file in input_files(paths)])


def parse_cpu_list(frame: pd.DataFrame, label: str) -> pd.DataFrame:
    """The same from a DataFrame that messages call `label`."""
    sheet = Sheet.of_frame(frame, label)
    if not _is_header(sheet.headings):
        raise sheet.error("needs a column `cpu` or `instance`.")
    return _joined([_parse(sheet)])


def _is_header(headings: list[str]) -> bool:
    return columns.CPU.is_in(as_cpu_headings(headings))


def _read(file: InputFile) -> tuple[pd.DataFrame, bool]:
    if tool := tool_of(file):
        machines = tool.read(file).table.drop_duplicates(_MACHINE)
        return machines.assign(place=file.label), False
    if has_header(file, _is_header):
        table, instances = _parse(columns.read_cpu_sheet(file, _is_header))
    else:
        lines = enumerate(map(str.strip, file.text.splitlines()), start=1)
        names = {number: line for number, line in lines if line and line[0] != "#"}
        cells = pd.Series(names, dtype=str).to_frame(0)
        table, instances = _parse(Sheet(file.label, ["cpu"], cells))
    if table.empty:
        raise file.error("names no CPU. Write one name on each line.")
    return table, instances


def _parse(sheet: Sheet) -> tuple[pd.DataFrame, bool]:
    sheet, instances = instances_as_cpus(sheet)
    sheet = sheet.without(prices.job_costs(sheet, instances))
    sheet, per_hour = prices.without_hours(columns.cpu_rows(sheet)[0], instances)
    machines = columns.machines(sheet)
    usd = prices.prices_of(sheet, machines, per_hour)
    return machines.assign(price_usd=usd, place=sheet.full_places(sheet.cells.index)), instances


def _joined(parts: list[tuple[pd.DataFrame, bool]]) -> pd.DataFrame:
    kinds = {name: COLUMNS[name] for name in (*_MACHINE, "price_usd", "place")}
    table = pd.concat([part for part, _ in parts], ignore_index=True)
    table = table.reindex(columns=list(kinds)).astype(kinds)
    table.attrs = {"instances": any(instances for _, instances in parts)}
    return table
