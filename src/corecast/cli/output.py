"""Printing an answer for a person or for a program."""

import sys
from enum import StrEnum
from textwrap import fill
from typing import TYPE_CHECKING

from corecast.cli.text_table import print_table, printable
from corecast.report.numbers import number

if TYPE_CHECKING:
    import pandas as pd

_SHARES = ("chance_best", "chance_faster", "chance_within", "uncertainty_left")
_SAVINGS = ("saving", "saving_low", "saving_high")
_WHOLE = ("price_usd", "tdp_w", "load_w")


class Format(StrEnum):
    table = "table"
    csv = "csv"
    json = "json"


def show(table: "pd.DataFrame", output: Format) -> None:
    """For a person the verdict with its caveats, the table, and the footnotes. Beside CSV or JSON,
    all remarks go to stderr."""
    from corecast.report.advice import footnotes
    from corecast.tables import spreadsheet_safe

    if output != Format.table:
        for remark in table.attrs["remarks"]:
            print(remark, file=sys.stderr)
    if output == Format.csv:
        spreadsheet_safe(table).to_csv(sys.stdout, index=False, float_format="%.6g")
    elif output == Format.json:
        print(table.to_json(orient="records", indent=1, double_precision=15))
    else:
        verdict, caveats = table.attrs["verdict"], table.attrs["caveats"]
        above = [verdict, " ".join(table.attrs["understood"]), *(f"- {text}" for text in caveats)]
        if above := [wrapped(text) for text in above if text]:
            print(*above, sep="\n", end="\n\n")
        notes = footnotes(table)
        table = table.drop(columns="synthetic", errors="ignore")
        cells = table.assign(**{name: _cells(table[name]) for name in table})
        print_table(cells, [name for name in table if table[name].dtype.kind in "if"])
        if notes:
            print("", *map(wrapped, notes), sep="\n")


def wrapped(text: str) -> str:
    indent = "  " * (text[:2] == "- ")
    return fill(printable(text), 100, subsequent_indent=indent, break_on_hyphens=False)


def _cells(values: "pd.Series") -> list[str]:
    def cell(value: object) -> str:
        if isinstance(value, bool):
            return "yes" if value else "no"
        if not isinstance(value, float):
            return str(value)
        if values.name in (*_SHARES, *_SAVINGS):
            return f"{value:.0%}"
        if values.name == "memory_gb":
            return f"{value:g}"
        return f"{value:,.0f}" if values.name in _WHOLE else number(value)

    return ["-" if gap else cell(value) for value, gap in zip(values, values.isna(), strict=True)]
