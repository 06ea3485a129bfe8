"""The one way in which commands print a table for a person."""

from collections.abc import Collection
from typing import TYPE_CHECKING

from rich.cells import cell_len

if TYPE_CHECKING:
    import pandas as pd


def print_table(cells: "pd.DataFrame", right: Collection[str] = ()) -> None:
    """Print formatted strings, a row on each line, with the columns in `right` right-aligned."""
    columns = (_aligned([name, *values], name in right) for name, values in cells.items())
    print("\n".join("  ".join(row).rstrip() for row in zip(*columns, strict=True)))


def printable(text: object) -> str:
    """A line break or an escape sequence in a name must not reach the terminal."""
    return "".join(c if c.isprintable() else " " for c in str(text))


def _aligned(column: list[object], is_right: bool) -> list[str]:
    texts = list(map(printable, column))
    width = max(map(cell_len, texts))
    gaps = (" " * (width - cell_len(text)) for text in texts)
    return [gap + text if is_right else text + gap for text, gap in zip(texts, gaps, strict=True)]
