"""Printing an answer for a person or for a program."""

import sys
from enum import StrEnum
from math import floor, isfinite, log10
from textwrap import fill
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

_SHARES = ("chance_best", "uncertainty_left")


class Format(StrEnum):
    table = "table"
    csv = "csv"
    json = "json"


def show(table: "pd.DataFrame", output: Format) -> None:
    """Remarks stand above a table, and on stderr beside CSV and JSON."""
    from corecast.tables import spreadsheet_safe

    for remark in table.attrs["remarks"]:
        print(
            fill(remark, 100) if output == Format.table else remark,
            file=sys.stdout if output == Format.table else sys.stderr,
        )
    if output == Format.csv:
        spreadsheet_safe(table).to_csv(sys.stdout, index=False, float_format="%.6g")
    elif output == Format.json:
        print(table.to_json(orient="records", indent=1, double_precision=15))
    else:
        columns = [_column(table[name]) for name in table if name != "synthetic"]
        if table.attrs["remarks"]:
            print()
        for cells in zip(*columns, strict=True):
            print("  ".join(cells).rstrip())


def _column(values: "pd.Series") -> list[str]:
    gaps = values.isna()
    cells = ["-" if gap else _cell(v, values.name) for v, gap in zip(values, gaps, strict=True)]
    cells.insert(0, values.name)
    align = str.rjust if values.dtype.kind in "if" else str.ljust
    width = max(map(len, cells))
    return [align(cell, width) for cell in cells]


def _cell(value: object, column: str) -> str:
    if not isinstance(value, float) or not isfinite(value):
        return str(value)
    if column in _SHARES:
        return f"{value:.0%}"
    decimals = 0 if column == "price_usd" or not value else max(0, 2 - floor(log10(abs(value))))
    return f"{value:,.{decimals}f}"
