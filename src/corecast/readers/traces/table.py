"""A plain table of counts: one row per interval, one column per event."""

import numpy as np
import pandas as pd

from corecast.readers.base import Format, Reading
from corecast.readers.input_file import InputFile
from corecast.readers.traces.events import parse
from corecast.readers.traces.intervals import combine, finish


def _header_row(file: InputFile) -> int | None:
    rows = enumerate(file.head.splitlines()[:2])
    found = (number for number, row in rows if any(parse(c).meaning for c in row.split(",")))
    return next(found, None)


def read(file: InputFile) -> Reading:
    depth = (_header_row(file) or 0) + 1
    header = [row.split(",") for row in file.head.splitlines()[:depth]]
    with file.open() as stream:
        cells = pd.read_csv(stream, header=None, skiprows=depth, dtype=float).to_numpy()
    event, names = pd.factorize(np.array(header[-1]))
    cpu, cpus = pd.factorize(np.array(header[0] if depth == 2 else [""] * len(event)))
    counts = np.full((len(cells), len(cpus), len(names)), np.nan)
    counts[:, cpu, event] = cells
    remarks: list[str] = []
    return Reading(finish(combine(counts, names.tolist()), remarks), remarks)


FORMAT = Format("table of counts", "traces", lambda file: _header_row(file) is not None, read)
