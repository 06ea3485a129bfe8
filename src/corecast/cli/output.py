"""Printing an answer for a person or for a program."""

import sys
from enum import StrEnum
from math import floor, isfinite, log10
from textwrap import fill
from typing import TYPE_CHECKING

from corecast.cli.text_table import print_table

if TYPE_CHECKING:
    import pandas as pd

_SHARES = ("chance_best", "chance_faster", "uncertainty_left")
_WHOLE = ("price_usd", "tdp_w")


class Format(StrEnum):
    table = "table"
    csv = "csv"
    json = "json"


def show(table: "pd.DataFrame", output: Format, answer: str = "") -> None:
    """For a person the answer, the table and the remarks; beside CSV or JSON, remarks on stderr."""
    from corecast.tables import spreadsheet_safe

    remarks = table.attrs["remarks"]
    if output != Format.table:
        for remark in remarks:
            print(remark, file=sys.stderr)
    if output == Format.csv:
        spreadsheet_safe(table).to_csv(sys.stdout, index=False, float_format="%.6g")
    elif output == Format.json:
        print(table.to_json(orient="records", indent=1, double_precision=15))
    else:
        if answer:
            print(_wrapped(answer), end="\n\n")
        table = table.drop(columns="synthetic", errors="ignore")
        cells = table.assign(**{name: _cells(table[name]) for name in table})
        print_table(cells, [name for name in table if table[name].dtype.kind in "if"])
        if notes := [_wrapped(remark) for remark in remarks if remark != answer]:
            print("", *notes, sep="\n")


def number(value: float) -> str:
    """To three digits, or to the unit where it has more."""
    if not isfinite(value) or not value:
        return f"{value:g}"
    return f"{value:,.{max(0, 2 - floor(log10(abs(value))))}f}"


def dollars(value: float) -> str:
    return f"${value:,.0f}" if value >= 20 else f"${number(value)}"


def _wrapped(text: str) -> str:
    return fill("".join(c if c.isprintable() else " " for c in text), 100, break_on_hyphens=False)


def _cells(values: "pd.Series") -> list[str]:
    def cell(value: object) -> str:
        if isinstance(value, bool):
            return "yes" if value else "no"
        if not isinstance(value, float):
            return str(value)
        if values.name in _SHARES:
            return f"{value:.0%}"
        if values.name == "memory_gb":
            return f"{value:g}"
        return f"{value:,.0f}" if values.name in _WHOLE else number(value)

    return ["-" if gap else cell(value) for value, gap in zip(values, values.isna(), strict=True)]
