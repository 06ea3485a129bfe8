"""A user's measurements of one workload on a few CPUs."""

from pathlib import Path

import pandas as pd

from corecast.readers.input_file import InputFile
from corecast.readers.tabular import columns
from corecast.readers.tabular.columns import CPU, SCORE, SECONDS, WORKLOAD
from corecast.readers.tabular.sheet import Sheet, has_header

_NEEDS = (
    "needs a column `cpu`, and either `seconds` (lower is better) or `score` (higher is better)"
)


def read_measurements(path: str | Path) -> pd.DataFrame:
    """Columns `cpu`, one of `seconds` and `score`, `sockets`, `cores`, `threads` and `place`.

    Cores and threads are those of the whole machine. Sizes that the file lacks are NaN.
    """
    file = InputFile(path)
    if not has_header(file, _is_header):
        raise file.error(f"{_NEEDS}. Put these names above the values, in a CSV, TSV or xlsx file.")
    return _parse(columns.read_cpu_sheet(file, _is_header)[0])


def parse_measurements(frame: pd.DataFrame, label: str) -> pd.DataFrame:
    """The same as `read_measurements`, from a DataFrame that messages call `label`."""
    sheet = Sheet.of_frame(frame, label)
    if not _is_header(sheet.headings):
        raise sheet.error(f"{_NEEDS}. It has: {', '.join(sheet.headings)}.")
    return _parse(sheet)


def _is_header(headings: list[str]) -> bool:
    return CPU.is_in(headings) and (SECONDS.is_in(headings) or SCORE.is_in(headings))


def _parse(sheet: Sheet) -> pd.DataFrame:
    if sheet.cells.empty:
        raise sheet.error("has no measurements. Add one row for each run.")
    if len(workloads := sheet.text(WORKLOAD).dropna().unique()) > 1:
        raise sheet.error(
            f"holds several workloads ({workloads[0]}, {workloads[1]}). Give one at a time."
        )
    given = {"seconds": columns.seconds(sheet), "score": sheet.numbers(SCORE)}
    filled = [unit for unit, values in given.items() if values.notna().any()]
    if len(filled) == 2:
        raise sheet.error("has both seconds and a score. Remove one of the two columns.")
    unit = filled[0] if filled else "seconds" if SECONDS.is_in(sheet.headings) else "score"
    sheet.refuse(given[unit].isna(), lambda _: f"has no {unit}. Fill it in, or remove the row.")
    table = pd.DataFrame(
        {
            "cpu": columns.cpu_names(sheet),
            unit: columns.positive(sheet, given[unit], unit),
            **columns.machine_sizes(sheet),
            "place": sheet.cells.index.map(sheet.place),
        }
    )
    return table.reset_index(drop=True)
