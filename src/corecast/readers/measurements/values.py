"""The unit and direction of each measurement, from every place where a table may state them.

The nearest unit holds: the cell's, then its row's, its heading's, the title's. They must agree on
what is measured and on which way is better.
"""

import re
from dataclasses import replace

import pandas as pd

from corecast.readers.measurements.layout import DIRECTION, UNIT
from corecast.readers.measurements.measures import Measure, titled_score
from corecast.readers.tabular.headings import Heading, parse_heading, parse_title, plain
from corecast.readers.tabular.sheet import Sheet
from corecast.readers.tabular.units import HIGHER, LOWER, Unit, parse_unit, scaled

_WAYS = {LOWER: "lower", HIGHER: "higher"}
_WORDS = dict.fromkeys(("lower", "low", "less", "lib", "min", "minimize", "down", "smaller"), LOWER)
_WORDS |= dict.fromkeys(
    ("higher", "high", "more", "hib", "max", "maximize", "up", "larger"), HIGHER
)
_SECONDS, _POINTS = Unit("", "s", 1.0, LOWER), Unit("", "score", 1.0, HIGHER)
_MOST_UNITS = 1000


class _ConflictError(Exception):
    pass


def row_signs(sheet: Sheet, workloads: pd.Series | None) -> pd.DataFrame:
    """The `unit` and the direction (`way`) that each row states for all its measurements."""
    units = sheet.text(UNIT)
    if workloads is not None:
        in_names = {name: _bracketed_signs(name) for name in workloads.unique()}
        units = units.fillna(workloads.map(in_names))
    return pd.DataFrame({"unit": units.fillna(""), "way": directions(sheet)})


def read_values(sheet: Sheet, measure: Measure, rows: pd.DataFrame, paired: bool) -> pd.DataFrame:
    """Columns `value` (as written), `label`, `dimension`, `factor`, `better` and `assumed`.

    In a `paired` table, with a time and a score, the column `unit` speaks of only one of them.
    """
    values, labels = sheet.quantities_at(measure.at)
    heading = sheet.headings[measure.at]
    sheet.refuse(
        values <= 0,
        lambda row: (
            f"{heading} is {values[row]:g}, but must be above 0. Correct or remove the row."
        ),
    )
    signs = rows.assign(cell=labels)[values.notna()]
    distinct, title, units = signs.drop_duplicates(), parse_title(sheet.title), []
    if len(distinct) > _MOST_UNITS:
        raise sheet.error(f"has more than {_MOST_UNITS} different units. Check {heading!r}.")
    if title.unit is None and titled_score(sheet) and not measure.usual:
        title = replace(title, unit=_POINTS)
    for row, beside, way, cell in distinct.itertuples():
        if paired and not _speaks_of(parse_heading(f"({beside})").unit, measure):
            beside, way = "", 0
        try:
            units.append(_settled(measure, heading, cell, beside, way, title))
        except _ConflictError as conflict:
            raise sheet.cell_error(measure.at, pd.Series({row: True}), str(conflict)) from None
    table = pd.DataFrame(
        [(u.label, u.dimension, u.factor, u.better, u is _SECONDS) for u in units],
        columns=["label", "dimension", "factor", "better", "assumed"],
    ).astype({"label": str, "dimension": str, "factor": float, "better": float})
    kinds = signs.groupby(list(signs), sort=False).ngroup() if len(units) > 1 else [0] * len(signs)
    return table.take(kinds).set_axis(signs.index).assign(value=values.dropna())


def _bracketed_signs(workload: str) -> str:
    """The `ms` of a workload called `build (ms)`, which stands for the row's unit."""
    for bracket in re.findall(r" [(\[]([^()\[\]]{1,60})[)\]]", workload):
        said = parse_heading(f"({bracket})")
        if said.stated or (said.unit and said.unit.better):
            return str(bracket)
    return ""


def _speaks_of(unit: Unit | None, measure: Measure) -> bool:
    if unit is None:
        return measure.usual != LOWER
    return unit.is_time == (measure.usual == LOWER)


def directions(sheet: Sheet) -> pd.Series:
    """Which way is better on each row, by a column such as `higher_is_better`; else 0."""
    heading, text = plain(sheet.heading(DIRECTION)), sheet.text(DIRECTION)
    if heading.endswith("isbetter"):
        yes = HIGHER if heading.startswith("higher") else LOWER
        return ((2 * sheet.flags(DIRECTION) - 1) * yes).fillna(0).astype(int)
    ways = {
        cell: _WORDS.get(cell.lower()) or sum(parse_heading(cell).stated)
        for cell in text.dropna().unique()
    }
    # A `direction` of read and write is not one of these.
    return text.map(ways).fillna(0).astype(int)


def _settled(measure: Measure, text: str, cell: str, beside: str, way: int, title: Heading) -> Unit:
    """The unit of a cell that names `cell`, in a row whose unit is `beside`."""
    heading, row = measure.heading, parse_heading(f"({beside})")
    own = heading.unit
    if plain(text) in ("seconds", "secs", "score", "points") or (own and own.dimension == "score"):
        own = None  # the usual name of the column, whatever its unit
    inner = parse_unit(cell)
    if cell and (inner is None or (cell == "m" and not _is_time(measure, own, row.unit))):
        raise _ConflictError("is not in a known unit. Write one such as s, ms, min or ops/s.")
    near = row.unit or (Unit(beside, row.note.casefold()) if row.note else None)
    if near and near.dimension == "score" and own and not own.is_time:
        near = None
    for first, second, same in ((near, own, True), (inner, near, True), (inner, own, False)):
        if first and second and _differ(first, second, same):
            raise _ConflictError(f"is given in {first.label} and in {second.label}. Correct one.")

    stated = {*heading.stated, *row.stated, way} - {0}
    if _is_score(text) and not (own or row.unit or inner) and _names_time(heading.note, row.note):
        stated.add(LOWER)
    by_name = plain(text) in ("seconds", "secs")
    unit = _SECONDS if measure.usual == LOWER else replace(_POINTS, better=0)
    if by_name:
        unit = replace(_SECONDS, label="s")
    elif title.unit and (measure.usual in (0, title.unit.better) or _is_score(text)):
        unit = title.unit
    for nearer in filter(None, (own, near, inner)):
        unit = scaled(nearer, unit)
    if ":" in unit.label and not cell:
        raise _ConflictError(f"is not written as {unit.label}. Correct the cell or the heading.")
    is_known = bool(own or near or inner or by_name)
    if measure.usual == LOWER and not unit.is_time:
        raise _ConflictError(f"is in {unit.label!r}, no unit of time. Write s, ms, min or h.")
    if measure.usual == LOWER and not is_known and heading.note and not measure.workload:
        raise _ConflictError("is not in a known unit. Write s, ms, min or h in the heading.")
    return _directed(unit, measure, text, stated or set(title.stated))


def _directed(unit: Unit, measure: Measure, text: str, stated: set[int]) -> Unit:
    # `score` is any figure of merit; `throughput` is no time.
    worded = 0 if _is_score(text) else measure.usual
    if len(ways := {*stated, unit.better, worded} - {0}) > 1:
        signs = f"its unit ({unit.label})" if unit.better and unit.label else "its heading"
        way = unit.better or worded or LOWER
        raise _ConflictError(
            f"has conflicting directions: by {signs} {_WAYS[way]} is better, but the table also "
            f"says that {_WAYS[-way]} is. Correct one."
        )
    # Joules, watts and dollars may be called a score, and be a cost.
    is_cost = unit.dimension != "score" and parse_unit(unit.label) is not None
    usual = measure.usual or (HIGHER if unit.dimension == "score" and unit.label else 0)
    if not (better := next(iter(ways), 0 if is_cost else usual)):
        name = measure.heading.name or text
        raise _ConflictError(
            f"does not say whether lower or higher is better. Write '{name} (seconds)', "
            f"'{name} (higher is better)' or '{name} (lower is better)' as its heading."
        )
    return unit if unit.better == better else replace(unit, better=better)


def _is_score(text: str) -> bool:
    heading = parse_heading(text)
    named = heading.name.partition("(")[0]
    return plain(named).endswith("score") or bool(
        heading.unit and heading.unit.dimension == "score"
    )


def _names_time(*notes: str) -> bool:
    """As in `score (run time)`."""
    return any(parse_heading(note).implied == LOWER for note in notes)


def _is_time(measure: Measure, *units: Unit | None) -> bool:
    return measure.usual == LOWER or any(unit and unit.is_time for unit in units)


def _differ(near: Unit, far: Unit, in_size_too: bool) -> bool:
    if not near.dimension or not far.dimension or far.dimension == "score":
        return False
    unit = scaled(near, far)
    sized = in_size_too and ":" not in near.label + far.label and near.factor != far.factor
    return unit.dimension != far.dimension or sized
