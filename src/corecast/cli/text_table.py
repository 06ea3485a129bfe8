"""The one way in which commands print a table for a person."""

import sys
from collections.abc import Collection
from io import StringIO
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

_ANY_WIDTH = 1_000_000


def print_table(cells: "pd.DataFrame", right: Collection[str] = ()) -> None:
    """Print formatted strings, a row on each line, with the columns in `right` right-aligned."""
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    def plain(cell: object) -> Text:
        # A line break or an escape sequence in a name must not reach the terminal.
        return Text("".join(c if c.isprintable() else " " for c in str(cell)))

    columns = (Column(plain(name), justify="right" if name in right else "left") for name in cells)
    table = Table(*columns, box=None, pad_edge=False)
    for row in cells.itertuples(index=False):
        table.add_row(*map(plain, row))
    text = StringIO()
    Console(file=text, width=_ANY_WIDTH, force_terminal=sys.stdout.isatty()).print(table)
    print("\n".join(line.rstrip() for line in text.getvalue().splitlines()))
