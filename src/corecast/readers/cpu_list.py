"""A list of CPUs: a table with a `cpu` column, or one name on each line."""

from pathlib import Path

import pandas as pd

from corecast.readers import columns
from corecast.readers.input_file import InputFile
from corecast.readers.sheet import has_header, read_sheet


def read_cpu_list(path: str | Path) -> pd.DataFrame:
    """Columns `cpu`, `sockets`, `cores`, `threads` and `place`, as for measurements."""
    file = InputFile(path)
    if has_header(file, columns.CPU.is_in):
        sheet = read_sheet(file, columns.CPU.is_in)
        places = sheet.cells.index.map(sheet.place)
        table = pd.DataFrame({"cpu": columns.cpu_names(sheet), **columns.machine_sizes(sheet)})
        table = table.assign(place=places).reset_index(drop=True)
    else:
        lines = enumerate(map(str.strip, file.text.splitlines()), start=1)
        rows = [(line, f"line {number}") for number, line in lines if line and line[0] != "#"]
        table = pd.DataFrame(rows, columns=["cpu", "place"])
    if table.empty:
        raise file.error("names no CPU. Write one name on each line.")
    return table.reindex(columns=["cpu", "sockets", "cores", "threads", "place"])
