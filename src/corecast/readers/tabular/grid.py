"""The ways to cut a file into rows of cells: by each delimiter, or by each sheet of a workbook."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import NamedTuple

import pandas as pd

from corecast.readers.input_file import InputFile
from corecast.readers.tabular import workbook

TABLE_LIMIT_BYTES = 256 << 20
"""Decompressed size of delimited text."""
LIMIT_CELLS = 20_000_000
"""Rows times columns of one table."""

_DELIMITERS = ",;\t|"
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b"))
_PLAIN_FORMS = _INVISIBLE | {0xFEE0 + code: code for code in range(0x21, 0x7F)}  # full-width


class Row(NamedTuple):
    number: int
    cells: list[str]
    """Without surrounding space, and without the empty cells at the end."""


@dataclass(frozen=True)
class Grid:
    first_rows: Callable[[], Iterator[Row]]
    rows: Callable[[], Iterator[Row]]
    delimiter: str = ""
    name: str = ""

    @property
    def row_word(self) -> str:
        return "line" if self.delimiter else "row"


def grids_of(file: InputFile) -> list[Grid]:
    if file.head_bytes.startswith(b"PK\x03\x04"):
        return _worksheets(file)
    return [
        Grid(partial(_first_rows, file, delimiter), partial(_all_rows, file, delimiter), delimiter)
        for delimiter in _DELIMITERS
        if delimiter == "," or delimiter in file.head
    ]


def cell_text(value: object) -> str:
    """A cell as text that reads back as the same value."""
    if isinstance(value, str):
        return " ".join((value if value.isascii() else value.translate(_PLAIN_FORMS)).split())
    if isinstance(value, tuple):  # a number and its unit
        return " ".join(map(cell_text, value))
    if pd.isna(value) is True:
        return ""
    if isinstance(value, float):
        # The fourth decimal keeps 1.234 from being taken for 1234.
        return re.sub(r"(\.\d{3})$", r"\g<1>0", str(value).removesuffix(".0"))
    return str(value)


def _tidy(rows: Iterable[tuple[int, Iterable[object]]]) -> Iterator[Row]:
    for number, values in rows:
        cells = [cell_text(value) for value in values]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            yield Row(number, cells)


def _split(lines: Iterable[str], delimiter: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    start = 1
    for cells in reader:
        yield start, cells
        start = reader.line_num + 1


def _first_rows(file: InputFile, delimiter: str) -> Iterator[Row]:
    try:
        yield from _tidy(_split(_lines(file.head), delimiter))
    except csv.Error:
        return


def _lines(text: str) -> Iterator[str]:
    """One at a time: a StringIO would copy the text at four bytes a character."""
    return (line[0] for line in re.finditer(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", text))


def _all_rows(file: InputFile, delimiter: str) -> Iterator[Row]:
    number = 1
    try:
        for row in _tidy(_split(_lines(file.text_within(TABLE_LIMIT_BYTES)), delimiter)):
            number = row.number
            yield row
    except csv.Error as error:
        problem = f"a cell does not end ({error}). Close its quote."
        raise file.error(problem, f"after line {number}") from error


@lru_cache(maxsize=1)  # every format asks for the same file's rows
def _worksheets(file: InputFile) -> list[Grid]:
    def rows_of(cells: list[list[object]]) -> Callable[[], Iterator[Row]]:
        return lambda: _tidy(enumerate(cells, start=1))

    sheets = workbook.sheets_of(file).items()
    return [Grid(rows_of(cells), rows_of(cells), name=name) for name, cells in sheets]
