"""The cells of a plain trace table, a batch of rows at a time, from delimited text or xlsx."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from corecast.readers.input_file import InputFile
from corecast.readers.tabular.sheet import Column, Sheet, read_sheet
from corecast.readers.tabular.units import parse_unit
from corecast.readers.traces.lines import LeftOut, batches, matches
from corecast.readers.traces.table.header import Header

# Empty cells, dashes, a code fence or a comment. A spreadsheet's #DIV/0! is a cell.
_NO_ROW = r'^[\s,;|"`\x1a-]*$|^```|^\s*#(\s|$|#|.?[a-z])'
_EITHER_WAY = r"^[1-9]\d{0,2}[.,]\d{3}$|^[^.,]*$"


class IrregularError(Exception):
    """The text needs the forgiving parser, for rows of differing width or of several lines."""


@dataclass(frozen=True)
class Cells:
    columns: dict[int, pa.Array]
    lines: np.ndarray

    def numbers(
        self, at: int, file: InputFile, header: Header, unit: Column | None = None
    ) -> np.ndarray:
        """Bare numbers, or else seconds, if `unit` is a column of times."""
        column = self.columns[at]
        if pa.types.is_dictionary(column.type):
            column = column.dictionary_decode()
        if pa.types.is_duration(column.type):
            return column.to_pandas().dt.total_seconds().to_numpy()
        if pa.types.is_string(column.type) or pa.types.is_large_string(column.type):
            column = pc.if_else(pc.starts_with(column, "<not "), "", column)
            try:
                column = _plain_numbers(column)
            except pa.ArrowInvalid:
                sheet = _sheet(file, header, at, self.columns | {at: column}, self.lines)
                return (sheet.numbers(unit) if unit else sheet.numbers_at(at)).to_numpy()
        values = column.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
        if unit is None:
            return values
        heading = header.layout.headings[at]
        named = parse_unit(unit.unit_in(heading) or unit.unit)
        if named is None or named.dimension != unit.unit:
            raise file.error(f"the unit of the column {heading!r} is unknown. Use s, ms, us or ns.")
        return values * named.factor


def _sheet(
    file: InputFile, header: Header, at: int, columns: dict[int, pa.Array], lines: np.ndarray
) -> Sheet:
    """A sheet in which to read column `at`. The others help to settle its decimal mark."""
    texts = {k: pc.fill_null(text.cast(pa.string()), "") for k, text in columns.items()}
    cells = pd.DataFrame({k: text.to_pandas() for k, text in texts.items()})
    cells[at] = cells[at].str.replace("[\u00a0\u202f]", " ", regex=True)
    word = "line" if header.delimiter else "row"
    headings = [""] * at + [header.layout.headings[at]]
    return Sheet(file.label, headings, cells.set_axis(lines), word, header.delimiter)


def _plain_numbers(text: pa.Array) -> pa.Array:
    """Raises ArrowInvalid unless every cell is a number that can be read in only one way."""
    if pc.all(pc.ascii_is_decimal(text)).as_py():
        return text.cast(pa.float64())
    text = pc.if_else(pc.is_in(text, pa.array(["", "NA", "N/A"])), None, text)
    marks = [mark for mark in ".," if pc.any(pc.match_substring(text, mark)).as_py()]
    if len(marks) > 1 or (marks and pc.all(pc.match_substring_regex(text, _EITHER_WAY)).as_py()):
        raise pa.ArrowInvalid
    return (pc.replace_substring(text, ",", ".") if marks == [","] else text).cast(pa.float64())


def fast_cells(file: InputFile, header: Header, left_out: LeftOut) -> Iterator[Cells]:
    """Delimited text in which every row splits into the same number of cells."""
    width, heading = len(header.layout.headings), None
    for batch in batches(file):
        line = batch.first_line + np.arange(len(batch.lines))
        if heading is None:
            heading = batch.lines[header.line - 1]
        keep = (line > header.line) & ~matches(batch.lines, _NO_ROW)
        keep &= np.array(pc.not_equal(batch.lines, heading))
        lines, delimiter = batch.lines, header.delimiter
        if delimiter == " ":
            lines = pc.binary_join(pc.ascii_split_whitespace(pc.ascii_trim_whitespace(lines)), " ")
        if delimiter == " " or batch.cut:
            widths = pc.count_substring(lines, delimiter).to_numpy() + 1
            others_whole = (widths[:-1][keep[:-1]] >= width).all()
            if batch.cut and keep[-1] and widths[-1] < width and others_whole:
                left_out.add("the last line is cut off", line[-1:])
                keep[-1] = False
            if delimiter == " " and len(odd := line[keep & (widths != width)]):
                problem = f"has not {width} cells. Write NA in an empty one."
                raise file.error(problem, f"line {odd[0]}")
        if keep.any():
            yield Cells(_split(lines.filter(keep), header), line[keep])


def _split(lines: pa.Array, header: Header) -> dict[int, pa.Array]:
    names = [str(at) for at in range(len(header.layout.headings))]
    text = pc.binary_join(pa.ListArray.from_arrays([0, len(lines)], lines), "\n")[0].as_buffer()
    try:
        table = csv.read_csv(
            pa.BufferReader(text),
            csv.ReadOptions(column_names=names, use_threads=False, block_size=text.size + 1),
            csv.ParseOptions(delimiter=header.delimiter),
            csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid as error:
        raise IrregularError from error
    if len(table) != len(lines):
        raise IrregularError
    return {at: pc.ascii_trim(table[at].combine_chunks(), ' "') for at in header.layout.used}


def careful_cells(file: InputFile, header: Header) -> Iterator[Cells]:
    headings = header.layout.headings
    sheet = read_sheet(file, lambda row: [row[0].lstrip("# "), *row[1:]] == headings)
    columns = {at: pa.array(sheet.cells[at].tolist(), pa.string()) for at in header.layout.used}
    yield Cells(columns, sheet.cells.index.to_numpy())
