"""A list of CPUs: a table with a `cpu` column, or one name on each line."""

from pathlib import Path

import pandas as pd

from corecast.readers.input_file import InputFile
from corecast.readers.tabular import columns
from corecast.readers.tabular.sheet import Sheet, has_header


def read_cpu_list(path: str | Path) -> pd.DataFrame:
    """Columns `cpu`, `sockets`, `cores`, `threads` and `place`, as for measurements."""
    file = InputFile(path)
    if has_header(file, columns.CPU.is_in):
        table = _parse(columns.read_cpu_sheet(file, columns.CPU.is_in))
    else:
        lines = enumerate(map(str.strip, file.text.splitlines()), start=1)
        names = {number: line for number, line in lines if line and line[0] != "#"}
        table = _parse(Sheet(file.label, ["cpu"], pd.Series(names, dtype=str).to_frame(0)))
    if table.empty:
        raise file.error("names no CPU. Write one name on each line.")
    return table


def parse_cpu_list(frame: pd.DataFrame, label: str) -> pd.DataFrame:
    """The same from a DataFrame that messages call `label`."""
    sheet = Sheet.of_frame(frame, label)
    if not columns.CPU.is_in(sheet.headings):
        raise sheet.error("needs a column `cpu`.")
    return _parse(sheet)


def _parse(sheet: Sheet) -> pd.DataFrame:
    sheet, _ = columns.cpu_rows(sheet)
    table = columns.machines(sheet)
    return table.assign(place=sheet.cells.index.map(sheet.place)).reset_index(drop=True)
