"""The cells of a plain trace table, a batch of rows at a time, from delimited text or xlsx."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from corecast.readers.input_file import InputFile
from corecast.readers.tabular.grid import Row, grids_of
from corecast.readers.tabular.sheet import Sheet, read_sheet
from corecast.readers.traces.lines import LeftOut, batches, matches
from corecast.readers.traces.table.columns import (
    Layout,
    describes_programs,
    is_event,
    layout_of,
    names_counts,
)

_FIRST_ROWS = 60
_NUMBER = re.compile(r"[-+]?[.,]?\d.*|<not \w+>")
# Empty cells, dashes, a code fence or a comment. A spreadsheet's #DIV/0! is a cell.
_NO_ROW = r'^[\s,;|"`\x1a-]*$|^```|^\s*#(\s|$|#|.?[a-z])'
_EITHER_WAY = r"^[1-9]\d{0,2}[.,]\d{3}$|^[^.,]*$"


class IrregularError(Exception):
    """The text needs a real CSV parser, for quoted separators or rows of differing width."""


@dataclass(frozen=True)
class Header:
    layout: Layout
    line: int = 0
    delimiter: str = ""


@dataclass(frozen=True)
class Cells:
    columns: dict[int, pa.Array]
    lines: np.ndarray

    def numbers(self, at: int, file: InputFile, header: Header) -> np.ndarray:
        column = self.columns[at]
        if pa.types.is_dictionary(column.type):
            column = column.dictionary_decode()
        if pa.types.is_string(column.type) or pa.types.is_large_string(column.type):
            column = pc.if_else(pc.starts_with(column, "<not "), "", column)
            try:
                column = _plain_numbers(column)
            except pa.ArrowInvalid:
                return self._sheet(at, column, file, header).numbers_at(at).to_numpy()
        return column.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)

    def _sheet(self, at: int, column: pa.Array, file: InputFile, header: Header) -> Sheet:
        texts = {k: text.cast(pa.string()) for k, text in (self.columns | {at: column}).items()}
        cells = pd.DataFrame({k: pc.fill_null(text, "").to_pandas() for k, text in texts.items()})
        cells[at] = cells[at].str.replace("[\u00a0\u202f]", " ", regex=True)
        word = "line" if header.delimiter else "row"
        headings = header.layout.headings
        return Sheet(file.label, headings, cells.set_axis(self.lines), word, header.delimiter)


def _plain_numbers(text: pa.Array) -> pa.Array:
    """Raises ArrowInvalid unless every cell is a number that can be read in only one way."""
    text = pc.if_else(pc.is_in(text, pa.array(["", "NA", "N/A"])), None, text)
    marks = [mark for mark in ".," if pc.any(pc.match_substring(text, mark)).as_py()]
    if len(marks) > 1 or (marks and pc.all(pc.match_substring_regex(text, _EITHER_WAY)).as_py()):
        raise pa.ArrowInvalid
    return (pc.replace_substring(text, ",", ".") if marks == [","] else text).cast(pa.float64())


def find_header(file: InputFile) -> Header | None:
    found = (
        header
        for grid in grids_of(file)
        if (header := _header_in(list(islice(grid.first_rows(), _FIRST_ROWS)), grid.delimiter))
    )
    widest = max(found, key=lambda header: len(header.layout.headings), default=None)
    return widest or _header_over_spaces(file)


def _header_over_spaces(file: InputFile) -> Header | None:
    """Columns of numbers with spaces between them, as numpy.savetxt and R write them."""
    lines = enumerate(file.head.split("\n", _FIRST_ROWS)[:_FIRST_ROWS], start=1)
    rows = [Row(number, cells) for number, line in lines if (cells := line.lstrip("# ").split())]
    if (header := _header_in(rows, " ")) is None:
        return None
    below = next((row.cells for row in rows if row.number > header.line), [])
    is_table = len(below) == len(header.layout.headings) and all(map(_NUMBER.fullmatch, below))
    return header if is_table else None


def _header_in(rows: list[Row], delimiter: str) -> Header | None:
    if not any(is_event(cell) for row in rows for cell in row.cells if len(cell) < 100):
        return None
    for index, (line, headings) in enumerate(rows[: _FIRST_ROWS // 2]):
        if not names_counts(headings):
            continue
        below = [row.cells for row in rows[index + 1 :] if not row.cells[0].startswith("#")]
        is_text = [_is_text([r[at] for r in below if at < len(r)]) for at in range(len(headings))]
        headings = [headings[0].lstrip("# "), *headings[1:]]
        layout = layout_of(headings, rows[index - 1].cells if index else [], is_text)
        counts = [at for at in layout.used if is_event(headings[at])]
        counts += [layout.roles["value"]] if "value" in layout.roles else []
        is_title = bool(below) and any(map(is_event, below[0])) and "event" not in layout.roles
        if not is_title and not all(is_text[at] for at in counts):
            return None if describes_programs(headings, below) else Header(layout, line, delimiter)
    return None


def _is_text(cells: list[str]) -> bool:
    words = [c for c in cells if c.lower() not in ("", "na", "n/a", "nan", "null", "-", "#n/a")]
    return 2 * sum(not _NUMBER.fullmatch(word) for word in words) > len(words)


def fast_cells(file: InputFile, header: Header, left_out: LeftOut) -> Iterator[Cells]:
    """Delimited text in which every row splits into the same number of cells."""
    width, heading = len(header.layout.headings), None
    for batch in batches(file):
        line = batch.first_line + np.arange(len(batch.lines))
        if heading is None:
            heading = batch.lines[header.line - 1]
        keep = (line > header.line) & ~matches(batch.lines, _NO_ROW)
        keep &= np.array(pc.not_equal(batch.lines, heading))
        if header.delimiter == " ":
            rows = pc.ascii_split_whitespace(pc.ascii_trim_whitespace(batch.lines))
        else:
            rows = pc.split_pattern(batch.lines, header.delimiter)
        widths = pc.list_value_length(rows).to_numpy()
        if (
            batch.cut
            and keep[-1]
            and widths[-1] < width
            and (widths[:-1][keep[:-1]] >= width).all()
        ):
            left_out.add("the last line is cut off", line[-1:])
            keep[-1] = False
        if len(odd := line[keep & (widths != width)]):
            if header.delimiter != " ":
                raise IrregularError
            raise file.error(f"has not {width} cells. Write NA in an empty one.", f"line {odd[0]}")
        rows = rows.filter(keep)
        columns = {at: pc.utf8_trim(pc.list_element(rows, at), ' "') for at in header.layout.used}
        yield Cells(columns, line[keep])


def careful_cells(file: InputFile, header: Header) -> Iterator[Cells]:
    headings = header.layout.headings
    sheet = read_sheet(file, lambda row: [row[0].lstrip("# "), *row[1:]] == headings)
    columns = {at: pa.array(sheet.cells[at].tolist(), pa.string()) for at in header.layout.used}
    yield Cells(columns, sheet.cells.index.to_numpy())
