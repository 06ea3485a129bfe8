"""A user's table as one measurement a row, for a suite and for `rank` alike."""

from dataclasses import dataclass, replace

import pandas as pd

from corecast.readers.base import Rejection
from corecast.readers.measurements import layout
from corecast.readers.measurements.layout import REPEAT, WORKLOAD, heading_of
from corecast.readers.measurements.measures import Measure, measures_of
from corecast.readers.measurements.values import read_values, row_signs
from corecast.readers.tabular import columns
from corecast.readers.tabular.columns import CPU, LIMIT_ROWS, TOTALS
from corecast.readers.tabular.headings import directions_in
from corecast.readers.tabular.sheet import Sheet, plain
from corecast.readers.tabular.summaries import is_summary, summaries_among
from corecast.readers.tabular.units import LOWER, parse_unit

UNNAMED = "workload"
"""The workload of a table that names none."""
LIMIT_WIDE = 2000
_FIRST_ROWS = 1000


@dataclass
class Runs:
    sheet: Sheet
    """With a CPU on each row. The headings of the measurements are blank."""
    values: pd.DataFrame
    """On the sheet's index: `workload`, `seconds`, `score`, `unit`, `measure`, `dimension`, `size`.

    `unit` says which of `seconds` and `score` counts. `measure` is the workload's unit as its first
    row writes it, with its `dimension` and `size`. Scores are in that unit, and seconds over `size`
    are too. `both` marks a row that had a time and a score.
    """
    measures: dict[int, str]
    """The heading of each column of measurements, by position."""
    rejected: list[Rejection]
    workload_at: int | None


def read_runs(sheet: Sheet) -> Runs:
    if sheet.cells.empty:
        raise sheet.error("has no measurements. Add one row for each run.")
    if (len(sheet.headings) if CPU.is_in(sheet.headings) else len(sheet.cells)) > LIMIT_WIDE:
        raise sheet.error(
            f"has more than the limit of {LIMIT_WIDE:,} workloads for a wide table. "
            "Give it the columns cpu, workload, and seconds or score."
        )
    sheet, rejected = columns.cpu_rows(
        sheet if CPU.is_in(sheet.headings) else layout.transposed(sheet)
    )
    workload_at = _workload_position(sheet)
    sheet = _with_signs_named(_without_summaries(sheet, workload_at, rejected), workload_at)
    if sheet.cells.empty or not (measures := measures_of(sheet)):
        raise sheet.error("has no measurements. Add a column `seconds` or `score`.")
    paired = [m.usual for m in measures if not m.workload] == [LOWER, -LOWER] and len(measures) == 2
    if len(sheet.cells) * (len(measures) - paired) > LIMIT_ROWS:
        raise sheet.error(f"has more than the limit of {LIMIT_ROWS:,} measurements. Split it.")
    named = None if workload_at is None else sheet.text_at(workload_at)
    if named is not None:
        sheet.refuse(named.isna(), lambda _: "names no workload. Fill it in, or remove the row.")
    _check_names(sheet, [] if paired else measures)
    signs = row_signs(sheet, named)
    parts = [
        read_values(sheet, measure, signs, paired)
        .reindex(sheet.cells.index)
        .assign(workload=_workloads(measure, named, len(measures) > 1))
        for measure in measures
    ]
    values = _either(sheet, *parts) if paired else pd.concat(parts)
    values = _in_one_unit(
        sheet, values.sort_values("workload", kind="stable").sort_index(kind="stable")
    )
    # A workload may be called "memory (score)" without being the machine's memory.
    taken = {m.at: sheet.headings[m.at] for m in measures}
    headings = ["" if at in taken else text for at, text in enumerate(sheet.headings)]
    return Runs(replace(sheet, headings=headings), values, taken, rejected, workload_at)


def _workload_position(sheet: Sheet) -> int | None:
    found = {
        plain(heading_of(text).name.partition("(")[0]): at
        for at, text in enumerate(sheet.headings)
        if WORKLOAD.is_in([text]) and not layout.says_measurement(text)
    }
    return next((found[name] for name in WORKLOAD.headings if name in found), None)


def _with_signs_named(sheet: Sheet, workload_at: int | None) -> Sheet:
    """A column of nothing but units, or directions, is taken for that under any heading."""
    headings, first = list(sheet.headings), replace(sheet, cells=sheet.cells.head(_FIRST_ROWS))
    for at, text in enumerate(sheet.headings):
        cells = first.text_at(at).dropna().unique()
        if at == workload_at or not len(cells) or layout.UNIT.is_in([text]):
            continue
        units = (parse_unit(cell) if cell == "s" or len(cell) > 1 else None for cell in cells)
        # `min` alone may be a minimum.
        if all(unit and unit.better for unit in units) and set(cells) - {"min", "day", "hour"}:
            if not any(layout.UNIT.is_in([h]) or _names_unit(h) for h in headings):
                headings[at] = layout.UNIT.headings[0]
        elif all(map(directions_in, cells)) and not layout.DIRECTION.is_in(headings):
            headings[at] = layout.DIRECTION.headings[0]
    return replace(sheet, headings=headings)


def _names_unit(heading: str) -> bool:
    unit = heading_of(heading).unit
    return bool(unit and unit.better) and layout.says_measurement(heading)


def _without_summaries(sheet: Sheet, workload_at: int | None, rejected: list[Rejection]) -> Sheet:
    """Without the rows whose workload is `Total`, or whose run is `mean`."""
    gone = pd.Series(False, index=sheet.cells.index)
    for at, heading in enumerate(sheet.headings):
        cells = sheet.cells[at]
        if at == workload_at:
            names = {cell: heading_of(cell).name or cell for cell in cells.unique()}
            summaries = summaries_among(names.values())
            gone |= cells.isin([cell for cell, name in names.items() if name in summaries])
        elif REPEAT.is_in([heading]):
            words = cells[~cells.str.match(r"\d")].unique()
            summary = cells.isin([cell for cell in words if is_summary(cell)])
            gone |= summary & ~summary.all()
    rejected += columns.left_out(sheet, gone, TOTALS)
    return replace(sheet, cells=sheet.cells[~gone]) if gone.any() else sheet


def _check_names(sheet: Sheet, measures: list[Measure]) -> None:
    names = pd.Series([m.heading.name or sheet.headings[m.at] for m in measures], dtype=str)
    if len(twice := names[names.duplicated()]) and sheet.row_word != "column":
        raise sheet.error(f"the workload {twice.iloc[0]!r} is there twice. Rename or remove one.")


def _workloads(measure: Measure, named: pd.Series | None, several: bool) -> pd.Series | str:
    if named is None:
        return measure.workload or UNNAMED
    return named + " " + measure.workload if several and measure.workload else named


def _either(sheet: Sheet, times: pd.DataFrame, scores: pd.DataFrame) -> pd.DataFrame:
    """Of a row's time and score the time counts, unless the row's unit says `score`."""
    says_score = sheet.text(layout.UNIT).str.lower() == "score"
    by_score = times.value.isna() | (scores.value.notna() & says_score)
    both = times.value.notna() & scores.value.notna()
    return pd.concat([times[~by_score], scores[by_score]]).assign(both=both)


def _in_one_unit(sheet: Sheet, values: pd.DataFrame) -> pd.DataFrame:
    lines, values = values.index, values.reset_index(drop=True)
    key = values.workload.str.casefold().str.rstrip(".")
    first = values.groupby(key)[["label", "dimension", "factor", "better"]].transform("first")
    given = values.value.notna()
    differs = (values.dimension.astype(str) != first.dimension.astype(str)) | (
        values.better != first.better
    )
    # A bare number among milliseconds may be either.
    unclear = values.assumed.eq(True) & values.factor.ne(1).where(given, False).groupby(
        key
    ).transform("any")
    if (bad := given & (differs | unclear)).any():
        at = bad.idxmax()
        same = values[given & (key == key[at])]
        other = same[(same.label != values.label[at]) | (same.better != values.better[at])].iloc[0]
        raise sheet.error(
            f"{values.workload[at]!r} is given {_in_words(values.loc[at])} here, but "
            f"{_in_words(other)} on {sheet.place(lines[other.name])}. Use one unit for it.",
            lines[at],
        )
    is_time, base = first.better == LOWER, values.value * values.factor
    return pd.DataFrame(
        {
            "workload": values.workload,
            "seconds": base.where(is_time),
            "score": (values.value * (values.factor / first.factor)).mask(is_time),
            "unit": is_time.map({True: "seconds", False: "score"}).astype(str),
            "measure": first.label.astype(str).fillna(""),
            "dimension": first.dimension,
            "size": first.factor,
            "both": values.get("both", False),
        }
    ).set_axis(lines)


def _in_words(row: pd.Series) -> str:
    unit = f"in {row.label}" if row.label else "without a unit"
    return f"{unit} ({'lower' if row.better == LOWER else 'higher'} is better)"
