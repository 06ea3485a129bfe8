"""Which row of a plain table is a trace's header."""

import re
from dataclasses import dataclass
from itertools import islice, pairwise

from corecast.readers.input_file import InputFile
from corecast.readers.tabular.grid import Row
from corecast.readers.tabular.sheet import locate_header
from corecast.readers.traces.table.columns import (
    Layout,
    describes_programs,
    is_event,
    layout_of,
    names_counts,
)

_FIRST_ROWS = 60
_NUMBER = re.compile(r"[-+]?[.,]?\d.*|<not \w+>")


@dataclass(frozen=True)
class Header:
    layout: Layout
    line: int = 0
    delimiter: str = ""


def find_header(file: InputFile) -> Header | None:
    titles: list[list[str]] = []
    while found := locate_header(file, lambda cells: cells not in titles and names_counts(cells)):
        grid, row = found
        rows = list(islice(grid.first_rows(), _FIRST_ROWS))
        index = rows.index(row)
        if header := _header_at(rows, index, grid.delimiter):
            below = [row.cells for row in rows[index + 1 :]]
            return None if describes_programs(header.layout.headings, below) else header
        titles.append(row.cells)
    return _header_over_spaces(file)


def _header_over_spaces(file: InputFile) -> Header | None:
    """Columns of numbers with spaces between them, as numpy.savetxt and R write them."""
    lines = enumerate(file.head.split("\n", _FIRST_ROWS)[:_FIRST_ROWS], start=1)
    rows = [Row(number, cells) for number, line in lines if (cells := line.lstrip("# ").split())]
    for index, (row, below) in enumerate(pairwise(rows)):
        fits = len(below.cells) == len(row.cells) and all(map(_NUMBER.fullmatch, below.cells))
        if fits and names_counts(row.cells):
            return _header_at(rows, index, " ")
    return None


def _header_at(rows: list[Row], index: int, delimiter: str) -> Header | None:
    """None where the row only mentions events, as a title does, or has no counts below it."""
    if not any(is_event(cell) for row in rows for cell in row.cells if len(cell) < 100):
        return None
    line, headings = rows[index]
    below = [row.cells for row in rows[index + 1 :] if not row.cells[0].startswith("#")]
    is_text = [_is_text([r[at] for r in below if at < len(r)]) for at in range(len(headings))]
    headings = [headings[0].lstrip("# "), *headings[1:]]
    layout = layout_of(headings, rows[index - 1].cells if index else [], is_text)
    counts = [at for at in layout.used if is_event(headings[at])]
    counts += [layout.roles["value"]] if "value" in layout.roles else []
    is_title = bool(below) and any(map(is_event, below[0])) and "event" not in layout.roles
    if is_title or all(is_text[at] for at in counts):
        return None
    return Header(layout, line, delimiter)


def _is_text(cells: list[str]) -> bool:
    words = [c for c in cells if c.lower() not in ("", "na", "n/a", "nan", "null", "-", "#n/a")]
    return 2 * sum(not _NUMBER.fullmatch(word) for word in words) > len(words)
