"""A column of text as numbers, each with the unit that its cell names."""

import re
from collections.abc import Callable, Iterable
from math import isinf

import pandas as pd

from corecast.readers.tabular.durations import parse_duration
from corecast.readers.tabular.numbers import EITHER_WAY, Written, other_mark, shared_mark

# Most cells of a large table are of this form, and are converted all at once.
_PLAIN = r"[0-9]{1,18}(?:[.,][0-9]{1,20})?"
_NOT_A_NUMBER = "is not a number. Correct it, or remove the row."
_SPREAD = re.compile(r" ?\(?(?:±|\+/?-) ?[\d.,]+ ?(?P<unit>[^\d)]*)\)?$")


class CellError(Exception):
    """Its arguments are the cell, and what is wrong with it."""


def read_quantities(
    text: pd.Series, table_mark: Callable[[], str | None], prefers_point: bool, whole: bool
) -> tuple[pd.Series, pd.Series]:
    """The numbers, and their units as written ('' for none). Missing cells give NaN.

    Whether 1,234 has a decimal mark is settled by the column, then the table.
    """
    is_plain = text.str.fullmatch(_PLAIN, na=False)
    unsure = is_plain & text.str.fullmatch(EITHER_WAY.pattern, na=False)
    if whole:
        is_plain, unsure = is_plain & ~unsure, unsure & False
    others = text.mask(is_plain)
    written, durations = _parse(others.dropna().unique())
    has_mark = {mark: is_plain & text.str.contains(mark, regex=False, na=False) for mark in ".,"}
    sure = [Written.parse(f"0{mark}5") for mark in ".," if (has_mark[mark] & ~unsure).any()]
    column_mark = shared_mark([*written.values(), *sure])

    def mark_of(cell: str, number: Written | None) -> str:
        mark = number and _mark_of(
            number, lambda: column_mark or table_mark(), prefers_point, whole
        )
        if not mark:
            raise CellError(
                cell,
                "may have a decimal mark or a thousands separator. "
                "Write it without a thousands separator, or with a fourth decimal.",
            )
        return mark

    digits = text.where(is_plain)
    for mark in ".,":
        if (cells := unsure & has_mark[mark]).any():
            first = text[cells].iloc[0]
            if mark_of(first, Written.parse(first)) != mark:
                digits = digits.mask(cells, digits.str.replace(mark, ""))
    numbers = digits.str.replace(",", ".").astype("float64[pyarrow]").astype(float)
    values = {cell: seconds for cell, (seconds, _) in durations.items()}
    for cell, number in written.items():
        if (value := number.value(mark_of(cell, number))) is None or isinf(value):
            raise CellError(cell, _NOT_A_NUMBER)
        values[cell] = value
    units = {cell: unit for cell, (_, unit) in durations.items()}
    units |= {cell: number.unit for cell, number in written.items() if number.unit}
    if values:
        numbers = numbers.fillna(others.map(values).astype(float))
    labels = others.map(units).fillna("") if units else pd.Series("", index=text.index)
    return numbers, labels.astype(str)


def _parse(cells: Iterable[str]) -> tuple[dict[str, Written], dict[str, tuple[float, str]]]:
    written, durations = {}, {}
    for cell in cells:
        number = Written.parse(_without_spread(cell))
        # PT5S and 5.1elapsed look like a number and a unit.
        is_odd = not number or cell[0].isalpha() or cell.endswith(("elapsed", "real", "total"))
        if is_odd and (duration := parse_duration(cell)):
            durations[cell] = duration
        elif number:
            written[cell] = number
        else:
            raise CellError(cell, _NOT_A_NUMBER)
    return written, durations


def _without_spread(cell: str) -> str:
    """`12.3 ± 0.4 s` as `12.3 s`."""
    if len(cell) > 100 or not (spread := _SPREAD.search(cell)) or not spread.start():
        return cell
    rest = cell[: spread.start()]
    return rest + spread["unit"].replace("%", "") * rest[-1].isdigit()


def _mark_of(
    number: Written, shown: Callable[[], str | None], prefers_point: bool, whole: bool
) -> str | None:
    if not number.ambiguous:
        return "."
    own = number.digits[-4]
    if whole and not number.digits.endswith("000"):
        return other_mark(own)
    usual = "." if own == "." and prefers_point else None
    return shown() or usual or (other_mark(own) if whole else None)
