"""The ways to cut a file into rows of cells: by each delimiter, or by each sheet of a workbook."""

import csv
import io
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import NamedTuple

import pandas as pd

from corecast.readers.input_file import InputFile

TABLE_LIMIT_BYTES = 256 << 20
"""Decompressed size of delimited text or of a workbook."""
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


def _split(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True)
    start = 1
    for cells in reader:
        yield start, cells
        start = reader.line_num + 1


def _first_rows(file: InputFile, delimiter: str) -> Iterator[Row]:
    try:
        yield from _tidy(_split(file.head, delimiter))
    except csv.Error:
        return


def _all_rows(file: InputFile, delimiter: str) -> Iterator[Row]:
    number = 1
    try:
        for row in _tidy(_split(file.text_within(TABLE_LIMIT_BYTES), delimiter)):
            number = row.number
            yield row
    except csv.Error as error:
        problem = f"a cell does not end ({error}). Close its quote."
        raise file.error(problem, f"after line {number}") from error


@lru_cache(maxsize=1)  # every format asks for the same file's rows
def _worksheets(file: InputFile) -> list[Grid]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with zipfile.ZipFile(io.BytesIO(file.content)) as archive:
            if "xl/workbook.xml" not in archive.namelist():
                return []
            _check_size(file, archive)
        book = CalamineWorkbook.from_filelike(io.BytesIO(file.content))
        sheets = {
            name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(
                skip_empty_area=False
            )
            for name in book.sheet_names
        }
    except (CalamineError, zipfile.BadZipFile) as error:
        raise file.error(f"is a damaged workbook or archive ({error}). Save it again.") from error
    tidied = {name: list(_tidy(enumerate(rows, start=1))) for name, rows in sheets.items()}
    return [Grid(rows.__iter__, rows.__iter__, name=name) for name, rows in tidied.items()]


def _check_size(file: InputFile, archive: zipfile.ZipFile) -> None:
    """A sheet is loaded as a full rectangle, so one far-off cell could take all memory."""
    if sum(member.file_size for member in archive.infolist()) > TABLE_LIMIT_BYTES:
        raise file.too_large(TABLE_LIMIT_BYTES)
    for name in archive.namelist():
        if name.startswith("xl/worksheets/"):
            filled = re.findall(rb'<c r="([A-Z]{1,3})(\d{1,7})"[^>/]*>', archive.read(name))
            columns = max(
                (_column_number(letters) for letters in {c for c, _ in filled}), default=0
            )
            if columns * max((int(row) for _, row in filled), default=0) > LIMIT_CELLS:
                raise file.error(
                    f"a sheet spans more than the limit of {LIMIT_CELLS:,} cells. "
                    "Delete the cells outside the table, or save it as CSV."
                )


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("@")) * 26**place for place, letter in enumerate(reversed(letters)))
