"""The unit and direction of each measurement, from the signs that a table has for them.

The nearest unit holds: the cell's, then its row's, its heading's, the title's. Signs that disagree
are an error. Where there is none, the direction stays open, and the user is asked later.
"""

import re

import pandas as pd

from corecast.readers.measurements.roles import Measure, Role, Roles
from corecast.readers.tabular.headings import Column, Heading, parse_heading, parse_title, plain
from corecast.readers.tabular.sheet import Sheet
from corecast.readers.tabular.units import HIGHER, LOWER, WAYS, Unit, parse_unit, scaled

STATED, BY_UNIT, BY_WORD = "stated", "unit", "word"
"""What sets a direction: `lower is better` or a tool, a unit such as ms, a word such as `score`."""

_WORDS = dict.fromkeys(("lower", "low", "less", "lib", "min", "minimize", "down", "smaller"), LOWER)
_WORDS |= dict.fromkeys(
    ("higher", "high", "more", "hib", "max", "maximize", "up", "larger"), HIGHER
)
_BARE_TIME, _BARE_NUMBER = Unit("", "s"), Unit("", "score")
_MOST_UNITS = 1000


class _ConflictError(Exception):
    pass


def row_signs(sheet: Sheet, roles: Roles, workloads: pd.Series | None) -> pd.DataFrame:
    """The `unit` and the direction (`way`) that each row states for all its measurements."""
    signs = pd.DataFrame({"unit": "", "way": 0}, index=sheet.cells.index)
    if workloads is not None:
        signs["unit"] = workloads.map({name: _unit_in(name) for name in workloads.unique()})
    if (at := roles.one(Role.UNIT)) is not None:
        signs["unit"] = sheet.text_at(at).fillna(signs.unit)
    if (at := roles.one(Role.DIRECTION)) is not None:
        heading, text = plain(sheet.headings[at]), sheet.text_at(at)
        if heading.endswith("isbetter"):
            ways = (2 * sheet.flags(Column((heading,))) - 1) * _WORDS[heading[:-8]]
        else:  # a `direction` of read and write is not one of these
            cells = text.dropna().unique()
            ways = text.map(
                {c: _WORDS.get(c.lower()) or sum(parse_heading(c).stated) for c in cells}
            )
        signs["way"] = ways.fillna(0).astype(int)
    return signs


def read_values(sheet: Sheet, measure: Measure, rows: pd.DataFrame, paired: bool) -> pd.DataFrame:
    """Columns `value`, `unit` (its label), `dimension`, `size`, `better` and `sign`.

    In a `paired` table, with a time and a score, the column of units speaks of only one of them.
    """
    values, labels = sheet.quantities_at(measure.at)
    text = measure.text
    sheet.refuse(
        values <= 0,
        lambda row: f"{text} is {values[row]:g}, but must be above 0. Correct or remove the row.",
    )
    for label in labels.unique()[:_MOST_UNITS]:  # the k of 12k is part of the number
        if (prefix := parse_unit(label)) and not prefix.dimension:
            values = values.mask(labels == label, values * prefix.factor)
            labels = labels.mask(labels == label, "")
    signs = rows.assign(cell=labels)[values.notna()]
    distinct, title, found = signs.drop_duplicates(), parse_title(sheet.title), []
    if len(distinct) > _MOST_UNITS:
        raise sheet.error(f"has more than {_MOST_UNITS} different units. Check {text!r}.")
    for row, beside, way, cell in distinct.itertuples():
        said = parse_heading(f"({beside})")
        if paired and bool(said.unit and said.unit.is_time) != measure.heading.is_time:
            said, way = Heading(""), 0
        try:
            unit = _unit(measure, cell, said, title)
            stated = {*measure.heading.stated, *said.stated, way} - {0} or set(title.stated)
            better, sign = _direction(unit, measure.heading, said, stated)
        except _ConflictError as conflict:
            raise sheet.cell_error(measure.at, pd.Series({row: True}), str(conflict)) from None
        found.append((unit.label, unit.dimension, unit.factor, better, sign))
    kinds = {"unit": str, "dimension": str, "size": float, "better": float, "sign": str}
    table = pd.DataFrame(found, columns=list(kinds)).astype(kinds)
    which = signs.groupby(list(signs), sort=False).ngroup() if len(found) > 1 else [0] * len(signs)
    return table.take(which).set_axis(signs.index).assign(value=values.dropna())


def _unit_in(workload: str) -> str:
    """The `ms` of a workload called `build (ms)`, which stands for the row's unit."""
    for bracket in re.findall(r" [(\[]([^()\[\]]{1,60})[)\]]", workload):
        said = parse_heading(f"({bracket})")
        if said.stated or (said.unit and (said.unit.is_time or said.unit.is_rate)):
            return str(bracket)
    return ""


def _unit(measure: Measure, cell: str, row: Heading, title: Heading) -> Unit:
    """That of a cell which names `cell`, in a row whose own unit reads as `row`."""
    heading, inner = measure.heading, parse_unit(cell)
    is_time = heading.is_time
    # `seconds` and `score` are the usual names of the column, whatever its unit.
    is_usual = heading.unit and (
        heading.unit.is_score or (not heading.name and plain(heading.unit.label).startswith("sec"))
    )
    own = None if is_usual else heading.unit
    near = row.unit or (Unit(row.note, row.note.casefold()) if row.note else None)
    if near and near.is_score and own and not own.is_time:
        near = None
    if cell and (inner is None or (cell == "m" and not (is_time or (near and near.is_time)))):
        raise _ConflictError("is not in a known unit. Write one such as s, ms, min or ops/s.")
    for first, second, same in ((near, own, True), (inner, near, True), (inner, own, False)):
        if first and second and _differ(first, second, same):
            raise _ConflictError(f"is given in {first.label} and in {second.label}. Correct one.")

    # A latency is no more likely to be in seconds than in milliseconds.
    unit = _BARE_TIME if is_time and "latency" not in heading.name.lower() else _BARE_NUMBER
    if is_usual and is_time and heading.unit:
        unit = heading.unit
    elif title.unit and (title.unit.is_time == is_time or is_usual or not heading.may_measure):
        unit = title.unit if heading.implied or not heading.may_measure else unit
    for nearer in filter(None, (own, near, inner)):
        unit = scaled(nearer, unit)
    if ":" in unit.label and not cell:
        raise _ConflictError(f"is not written as {unit.label}. Correct the cell or the heading.")
    if is_time and unit.label and not unit.is_time:
        raise _ConflictError(f"is in {unit.label!r}, no unit of time. Write s, ms, min or h.")
    if unit is _BARE_TIME and heading.note and not measure.workload:
        raise _ConflictError("is not in a known unit. Write s, ms, min or h in the heading.")
    return unit


def _direction(unit: Unit, heading: Heading, row: Heading, stated: set[int]) -> tuple[int, str]:
    """And the sign that sets it. Both are empty if nothing does."""
    # `score` is any figure of merit, and yields to other signs. `throughput` is no time.
    is_score = bool(heading.unit and heading.unit.is_score) or "score" in heading.name.lower()
    worded = 0 if is_score else heading.implied
    by_unit = 0 if unit.is_score else unit.better
    if len({*stated, by_unit, worded} - {0}) > 1:
        signs = f"its unit ({unit.label})" if by_unit else "its heading"
        way = by_unit or worded or LOWER
        raise _ConflictError(
            f"has conflicting directions: by {signs} {WAYS[way]} is better, but the table also "
            f"says that {WAYS[-way]} is. Correct one."
        )
    if stated or by_unit:
        return (min(stated), STATED) if stated else (by_unit, BY_UNIT)
    # Joules, watts and dollars may be called a score, and be a cost.
    if is_score and not unit.is_score and (parse_unit(unit.label) or row.may_measure):
        return 0, ""
    is_points = unit.is_score and (unit.label or unit.better) and not heading.may_measure
    better = HIGHER if is_points else heading.implied
    return better, BY_WORD * bool(better)


def _differ(near: Unit, far: Unit, in_size_too: bool) -> bool:
    if not near.dimension or not far.dimension or far.is_score:
        return False
    sized = in_size_too and ":" not in near.label + far.label and near.factor != far.factor
    return scaled(near, far).dimension != far.dimension or sized
