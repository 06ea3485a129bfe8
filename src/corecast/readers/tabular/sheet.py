"""A table as users save it: delimited text or a workbook, perhaps below a title.

if has_header(file, is_header):
    sheet = read_sheet(file, is_header)
    sheet.numbers_at(2), sheet.numbers(Column(("time",), {"s": 1, "ms": 1e-3}))
"""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from math import nan

import pandas as pd

from corecast.errors import InputError
from corecast.readers.input_file import InputFile
from corecast.readers.tabular.grid import LIMIT_CELLS, Grid, Row, cell_text, grids_of
from corecast.readers.tabular.numbers import Written, other_mark, shared_mark

IsHeader = Callable[[list[str]], bool]

_TITLE_ROWS = 30
_BLANKS = {"", "-", "--", "–", "—", "?", "n/a", "#n/a", "na", "nan", "null", "none", "tbd"}
_FLAGS = dict.fromkeys(("yes", "y", "true", "1", "1.0", "x", "ja", "wahr"), 1.0)
_FLAGS |= dict.fromkeys(("no", "n", "false", "0", "0.0", "nein", "falsch"), 0.0)


def plain(heading: str) -> str:
    """A heading without its case, spaces and punctuation."""
    return re.sub(r"[^\w$€£]|_", "", heading.casefold())


@dataclass(frozen=True)
class Column:
    """The `plain` headings that a column goes by, and the worth of each unit that it may have."""

    headings: tuple[str, ...]
    units: Mapping[str, float] = field(default_factory=dict)
    whole: bool = False
    """Never has three decimals, so 1,234 and 1.234 are both above a thousand."""

    def unit_in(self, heading: str) -> str | None:
        """The unit that a heading of this column names, or ''. None for any other heading."""
        text = plain(heading)
        for name in self.headings:
            unit = text.removeprefix(name)
            if text.startswith(name) and (not unit or unit.removeprefix("in") in self.units):
                return unit.removeprefix("in") or (name if name in self.units else "")
        name, _, bracketed = heading.replace("[", "(").partition("(")
        if plain(name) in self.headings:
            return plain(bracketed) if self.units else ""
        return None

    def is_in(self, headings: list[str]) -> bool:
        return any(self.unit_in(heading) is not None for heading in headings)


@dataclass
class Sheet:
    label: str
    headings: list[str]
    cells: pd.DataFrame
    """Stripped text. Columns are numbered from 0; the index is the line or row in the file."""
    row_word: str = "line"
    delimiter: str = ""
    title: str = ""

    @classmethod
    def of_frame(cls, frame: pd.DataFrame, label: str) -> "Sheet":
        """A table given in Python. Its rows are counted from 1."""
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
        flags = text.str.lower().map(_FLAGS).astype(float)
        self.refuse(
            text.notna() & flags.isna(),
            lambda row: f"{self.heading(column)} is {text[row]!r}. Write yes or no.",
        )
        return flags

    def numbers(self, column: Column) -> pd.Series:
        """The column in its base unit; missing where blank or if there is no such column."""
        if (at := self.position(column)) is None:
            return pd.Series(nan, index=self.cells.index)
        unit = column.unit_in(self.headings[at]) or ""
        if unit and unit not in column.units:
            raise self.error(
                f"the unit of the column {self.headings[at]!r} is unknown. "
                f"Convert it to one of: {', '.join(column.units)}."
            )
        return self.numbers_at(at, {**column.units, "": column.units.get(unit, 1)}, column.whole)

    def numbers_at(
        self, at: int, units: Mapping[str, float] | None = None, whole: bool = False
    ) -> pd.Series:
        """Column `at`, each cell times the worth of its unit. Text that is no number is refused."""
        text, units = self.text_at(at), units or {"": 1}
        written = {cell: Written.parse(cell) for cell in text.dropna().unique()}
        column_mark, values = shared_mark(written.values()), {}
        for cell, number in written.items():
            value, problem = None, "is not a number. Correct it, or remove the row."
            if number and number.unit not in units:
                known = ", ".join(unit for unit in units if unit) or "none"
                problem = f"is not a number in a known unit ({known}). Correct it."
            elif number and (mark := self._mark_for(number, column_mark, whole)):
                value = number.value(mark)
            elif number:
                problem = (
                    "may have a decimal mark or a thousands separator. "
                    "Write it without a thousands separator, or with a fourth decimal."
                )
            if number is None or value is None or abs(value) == float("inf"):
                row = text.eq(cell).idxmax()
                raise self.error(f"{cell[:60]!r} under {self.headings[at]!r} {problem}", row)
            values[cell] = value * units[number.unit]
        return text.map(values).astype(float)

    def _mark_for(self, number: Written, column_mark: str | None, whole: bool) -> str | None:
        if not number.ambiguous:
            return "."
        own = number.digits[-4]
        if whole and not number.digits.endswith("000"):
            return other_mark(own)
        usual = "." if own == "." and self.delimiter != ";" else None
        return column_mark or self._decimal_mark or usual or (other_mark(own) if whole else None)

    @cached_property
    def _decimal_mark(self) -> str | None:
        cells = pd.unique(self.cells.head(2000).to_numpy().ravel())
        numbers = map(Written.parse, cells)
        return shared_mark(number for number in numbers if number and not number.unit)


def has_header(file: InputFile, is_header: IsHeader) -> bool:
    """Whether one of the file's first rows passes `is_header`. Looks only at the file's start."""
    return _locate(file, is_header) is not None


def find_header(file: InputFile, is_header: IsHeader) -> list[str]:
    """The first row that passes `is_header`, or an empty list."""
    found = _locate(file, is_header)
    return found[1].cells if found else []


def rows_from(file: InputFile, is_header: IsHeader) -> Iterator[Row]:
    """The header and the rows below it, as they are, for layouts that are not rectangular."""
    grid, header = _located(file, is_header)
    return (row for row in grid.rows() if row.number >= header.number)


def read_sheet(file: InputFile, is_header: IsHeader) -> Sheet:
    """The table below the first row that passes `is_header`, without comments and empty rows."""
    grid, header = _located(file, is_header)
    width, title = len(header.cells), []
    body: dict[int, list[str]] = {}
    for number, cells in grid.rows():
        if number < header.number:
            title += cells
        elif cells != header.cells and not _is_comment(cells):
            if len(cells) > width:
                raise file.error(
                    f"has {len(cells)} cells under {width} headings. Give each column a heading, "
                    f"and put quotes around a cell that holds {grid.delimiter or ','!r}.",
                    f"{grid.row_word} {number}",
                )
            if len(body) * width >= LIMIT_CELLS:
                raise file.error(f"has more than the limit of {LIMIT_CELLS:,} cells. Split it.")
            body[number] = cells + [""] * (width - len(cells))
    frame = pd.DataFrame(list(body.values()), index=list(body), columns=range(width), dtype=str)
    return Sheet(file.label, header.cells, frame, grid.row_word, grid.delimiter, " ".join(title))


def _is_comment(cells: list[str]) -> bool:
    return bool(re.match(r"#(?!\d|N/A)|```", cells[0]))


def _located(file: InputFile, is_header: IsHeader) -> tuple[Grid, Row]:
    if found := _locate(file, is_header):
        return found
    raise file.error("has no header row. Put the names of the columns above the values.")


def _locate(file: InputFile, is_header: IsHeader) -> tuple[Grid, Row] | None:
    found = []
    for grid in grids_of(file):
        rows = islice(grid.first_rows(), _TITLE_ROWS)
        if header := next((row for row in rows if is_header(row.cells)), None):
            found.append((grid, header))
    if len(found) > 1 and not found[0][0].delimiter:
        names = " and ".join(repr(grid.name) for grid, _ in found[:2])
        raise file.error(f"the sheets {names} both hold such a table. Save each as its own file.")
    return max(found, key=lambda pair: len(pair[1].cells), default=None)
