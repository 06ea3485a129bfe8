"""A table as users save it: delimited text or a workbook, perhaps below a title.

if has_header(file, is_header):
    sheet = read_sheet(file, is_header)
    sheet.numbers_at(2), sheet.numbers(Column(("time",), "s"))
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from math import nan

import numpy as np
import pandas as pd
import pyarrow as pa

from corecast.errors import InputError
from corecast.readers.input_file import InputFile
from corecast.readers.tabular.currencies import DOLLARS, currency_of
from corecast.readers.tabular.grid import LIMIT_CELLS, Grid, Row, cell_text, grids_of
from corecast.readers.tabular.headings import Column as Column
from corecast.readers.tabular.headings import plain as plain
from corecast.readers.tabular.numbers import Written, shared_mark
from corecast.readers.tabular.quantities import CellError, read_quantities
from corecast.readers.tabular.units import Unit, parse_unit, scaled

IsHeader = Callable[[list[str]], bool]

_TITLE_ROWS = 30
_BATCH_CELLS = 200_000
_BLANKS = {"", "-", "--", "–", "—", "?", "n/a", "#n/a", "na", "nan", "null", "none", "tbd"}
FLAGS = dict.fromkeys(("yes", "y", "true", "1", "1.0", "x", "ja", "wahr"), 1.0)
FLAGS |= dict.fromkeys(("no", "n", "false", "0", "0.0", "nein", "falsch"), 0.0)


@dataclass
class Sheet:
    label: str
    headings: list[str]
    cells: pd.DataFrame
    """Stripped text. Columns are numbered from 0; the index is the line or row in the file."""
    row_word: str = "line"
    delimiter: str = ""
    title: str = ""
    """The rows above the header, the first comments, and the name of a worksheet."""

    @classmethod
    def of_frame(cls, frame: pd.DataFrame, label: str) -> "Sheet":
        """A table given in Python. Its rows are counted from 1."""
        if any(name and name not in frame for name in frame.index.names):
            frame = frame.reset_index([n for n in frame.index.names if n and n not in frame])
        rows = [[cell_text(value) for value in row] for row in frame.itertuples(index=False)]
        index, columns = range(1, len(rows) + 1), range(frame.shape[1])
        cells = pd.DataFrame(rows, index=index, columns=columns, dtype=str)
        return cls(label, [cell_text(name) for name in frame.columns], cells, "row")

    def place(self, row: int) -> str:
        return f"{self.row_word} {row}"

    def error(self, problem: str, row: int | None = None) -> InputError:
        place = "" if row is None else f", {self.place(row)}"
        return InputError(f"{self.label}{place}: {problem}")

    def refuse(self, bad: pd.Series, problem: Callable[[int], str]) -> None:
        """Raise `problem(row)` for the first row that is `bad`."""
        if bad.any():
            raise self.error(problem(bad.idxmax()), bad.idxmax())

    def position(self, column: Column) -> int | None:
        found = [at for at, text in enumerate(self.headings) if column.unit_in(text) is not None]
        if len(found) > 1:
            # A column's first heading is its proper one, and settles it among synonyms.
            proper = [at for at in found if plain(self.headings[at]) == column.headings[0]]
            if len(proper) != 1:
                names = " and ".join(repr(self.headings[at]) for at in found[:2])
                raise self.error(f"the columns {names} mean the same. Rename or remove one.")
            return proper[0]
        return found[0] if found else None

    def heading(self, column: Column) -> str:
        """What the file calls the column."""
        at = self.position(column)
        return column.headings[0] if at is None else self.headings[at]

    def text(self, column: Column) -> pd.Series:
        """The column's cells; missing where blank or if there is no such column."""
        if (at := self.position(column)) is None:
            return pd.Series(nan, index=self.cells.index, dtype=str)
        return self.text_at(at)

    def text_at(self, at: int) -> pd.Series:
        return self.cells[at].mask(self.cells[at].str.lower().isin(_BLANKS))

    def flags(self, column: Column) -> pd.Series:
        text = self.text(column)
        flags = text.str.lower().map(FLAGS).astype(float)
        self.refuse(
            text.notna() & flags.isna(),
            lambda row: f"{self.heading(column)} is {text[row]!r}. Write yes or no.",
        )
        return flags

    def numbers(self, column: Column) -> pd.Series:
        """The column in its own unit; missing where blank or if there is no such column."""
        if (at := self.position(column)) is None:
            return pd.Series(nan, index=self.cells.index)
        wanted = parse_unit(column.unit) or Unit("", "count")
        named = column.unit_in(self.headings[at])
        outer = parse_unit(named) if named else wanted
        if outer is None or outer.dimension != wanted.dimension:
            raise self.error(f"the column {self.headings[at]!r} {_wrong_unit(named or '', wanted)}")
        values, labels = self.quantities_at(at, column.whole)
        factors = {}
        for label in labels.unique():
            # A count may repeat its heading: `8 vCPUs`.
            is_bare = not label or (not column.unit and plain(label) in column.headings)
            unit = outer if is_bare else (inner := parse_unit(label)) and scaled(inner, outer)
            if unit is None or unit.dimension != wanted.dimension:
                raise self.cell_error(at, labels == label, _wrong_unit(label, wanted))
            factors[label] = unit.factor / wanted.factor
        return values * labels.map(factors).astype(float)

    def numbers_at(self, at: int) -> pd.Series:
        """Column `at` as bare numbers. Any other text is refused."""
        values, labels = self.quantities_at(at)
        if (labels != "").any():
            raise self.cell_error(at, labels != "", "is not a number. Remove the text.")
        return values

    def quantities_at(self, at: int, whole: bool = False) -> tuple[pd.Series, pd.Series]:
        """The numbers of column `at`, and the unit that each cell names, or ''."""
        text = self.text_at(at)
        try:
            return read_quantities(text, lambda: self._decimal_mark, self.delimiter != ";", whole)
        except CellError as error:
            cell, problem = error.args
            raise self.cell_error(at, text == cell, problem) from None

    def cell_error(self, at: int, bad: pd.Series, problem: str) -> InputError:
        row = bad.idxmax()
        return self.error(
            f"{self.cells[at][row][:60]!r} under {self.headings[at]!r} {problem}", row
        )

    @cached_property
    def _decimal_mark(self) -> str | None:
        cells = pd.unique(self.cells.head(2000).to_numpy().ravel())
        numbers = map(Written.parse, cells)
        return shared_mark(number for number in numbers if number and not number.unit)


def _wrong_unit(label: str, wanted: Unit) -> str:
    if wanted.dimension == DOLLARS and currency_of(label):
        return f"is in {label}, not in US dollars. Convert the prices, and call them price_usd."
    return f"is not in a known unit. Write it {f'in {wanted.label}' if wanted.label else 'bare'}."


def has_header(file: InputFile, is_header: IsHeader) -> bool:
    """Whether one of the file's first rows passes `is_header`. Looks only at the file's start."""
    return locate_header(file, is_header) is not None


def find_header(file: InputFile, is_header: IsHeader) -> list[str]:
    """The first row that passes `is_header`, or an empty list."""
    found = locate_header(file, is_header)
    return found[1].cells if found else []


def rows_from(file: InputFile, is_header: IsHeader) -> Iterator[Row]:
    """The header and the rows below it, as they are, for layouts that are not rectangular."""
    grid, header = _located(file, is_header)
    return (row for row in grid.rows() if row.number >= header.number)


def read_sheet(file: InputFile, is_header: IsHeader, limit_rows: int = LIMIT_CELLS) -> Sheet:
    """The table below the first row that passes `is_header`, without comments and empty rows."""
    grid, header = _located(file, is_header)
    width, title = len(header.cells), [grid.name]
    body = _body(file, grid, header, title, limit_rows)
    numbers, chunks = [np.empty(0, int)], [[pa.array([], pa.large_string())] for _ in header.cells]
    # Python's strings weigh ten times their text, so only one batch of them is kept at a time.
    while batch := list(islice(body, _BATCH_CELLS // width + 1)):
        numbers.append(np.array([row.number for row in batch]))
        for at, cells in enumerate(zip(*(row.cells for row in batch), strict=True)):
            chunks[at].append(pa.array(cells, pa.large_string()))
    columns = {at: pa.chunked_array(parts).to_pandas() for at, parts in enumerate(chunks)}
    frame = pd.DataFrame(columns, dtype=str).set_axis(np.concatenate(numbers))
    return Sheet(file.label, header.cells, frame, grid.row_word, grid.delimiter, " ".join(title))


def _body(
    file: InputFile, grid: Grid, header: Row, title: list[str], limit_rows: int
) -> Iterator[Row]:
    """The rows of values, at the header's width. The words around them go to `title`."""
    width, count = len(header.cells), 0
    for number, cells in grid.rows():
        if cells == header.cells:
            continue
        if number < header.number or _is_comment(cells):
            title += cells if len(title) < 10 * _TITLE_ROWS else []
            continue
        if len(cells) > width:
            raise file.error(
                f"has {len(cells)} cells under {width} headings. Give each column a heading, "
                f"and put quotes around a cell that holds {grid.delimiter or ','!r}.",
                f"{grid.row_word} {number}",
            )
        if (count := count + 1) > limit_rows:
            raise file.error(f"has more than the limit of {limit_rows:,} rows. Split it.")
        if count * width > LIMIT_CELLS:
            raise file.error(f"has more than the limit of {LIMIT_CELLS:,} cells. Split it.")
        yield Row(number, cells + [""] * (width - len(cells)))


def _is_comment(cells: list[str]) -> bool:
    return bool(re.match(r"#(?!\d|N/A)|```", cells[0]))


def _located(file: InputFile, is_header: IsHeader) -> tuple[Grid, Row]:
    if found := locate_header(file, is_header):
        return found
    raise file.error("has no header row. Put the names of the columns above the values.")


def locate_header(file: InputFile, is_header: IsHeader) -> tuple[Grid, Row] | None:
    """The way to cut the file that gives the widest header, and that header."""
    found = []
    for grid in grids_of(file):
        rows = islice(grid.first_rows(), _TITLE_ROWS)
        if header := next((row for row in rows if is_header(row.cells)), None):
            found.append((grid, header))
    if len(found) > 1 and not found[0][0].delimiter:
        names = " and ".join(repr(grid.name) for grid, _ in found[:2])
        raise file.error(f"the sheets {names} both hold such a table. Save each as its own file.")
    return max(found, key=lambda pair: len(pair[1].cells), default=None)
