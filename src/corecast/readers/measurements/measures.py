"""Which columns of a user's table to read as measurements, and of which workloads."""

import re
from dataclasses import dataclass, replace

import pandas as pd

from corecast.readers.catalogs.own_table import describes_cpus
from corecast.readers.measurements.layout import (
    DIRECTION,
    GENERIC,
    UNIT,
    heading_of,
    is_bandwidth,
    may_be_measurement,
    says_measurement,
    stem_of,
)
from corecast.readers.tabular.columns import CPU
from corecast.readers.tabular.durations import parse_duration
from corecast.readers.tabular.headings import Column, Heading, parse_title, plain
from corecast.readers.tabular.numbers import Written
from corecast.readers.tabular.sheet import Sheet
from corecast.readers.tabular.summaries import is_summary, split_statistic, summaries_among
from corecast.readers.tabular.units import LOWER, parse_unit

_RUN_NUMBER = re.compile(r"(?<![a-z])(?:run|trial|try|rep|repeat|iteration)[ _#-]*\d+$", re.I)
_CPU_TIME = re.compile(r"(user|usr|sys|system)(cpu)?(time)?|cputime")
_MINUTES = parse_unit("min")


@dataclass(frozen=True)
class Measure:
    """A column of measurements."""

    at: int
    heading: Heading
    workload: str
    """Empty under a heading such as `seconds`."""
    usual: int = 0
    """Which way is better, by the heading's words alone."""


def measures_of(sheet: Sheet) -> list[Measure]:
    """The columns to read as measurements, without totals, spreads and lesser figures."""
    found = [_measure(sheet, at) for at in _candidates(sheet)]
    if len(found) > 1:
        found = [measure for measure in found if not _is_setting(sheet, measure)] or found
    found = [m for m in found if not _CPU_TIME.fullmatch(plain(m.heading.name))] or found
    names = {m.at: m.workload or m.heading.name for m in found}
    summaries = summaries_among(names.values())
    found = [m for m in found if names[m.at] not in summaries]
    if generic := [m for m in found if _is_generic(m)]:
        # A heading such as `fps` stands beside `seconds` as `score` does.
        usual = {m.usual for m in generic}
        bare = [m for m in found if not m.heading.name and m.usual not in usual and 0 not in usual]
        return _one_of_each_kind(sheet, [*generic, *bare[:1]])
    if len(found) > 1:
        found = [m if m.heading.name else replace(m, workload=sheet.headings[m.at]) for m in found]
    return found


def _candidates(sheet: Sheet) -> list[int]:
    places = range(len(sheet.headings))
    sure = [at for at in places if says_measurement(sheet.headings[at])]
    sure = [at for at in sure if not _is_text(sheet, at) or _is_generic(_measure(sheet, at))]
    rest = [at for at in places if at not in sure and may_be_measurement(sheet.headings[at])]
    rest = [at for at in rest if sheet.text_at(at).notna().any() and not _is_text(sheet, at)]
    title = parse_title(sheet.title)
    said = title.unit or title.stated or UNIT.is_in(sheet.headings) or titled_score(sheet)
    said = said or DIRECTION.is_in(sheet.headings)
    # Beside `min`, which may be minutes, a `mean` shows that it is the minimum.
    statistics = [at for at in rest if is_summary(heading_of(sheet.headings[at]).name)]
    if statistics and all(plain(sheet.headings[at]) == "min" for at in sure):
        said = True
    worded = [
        at for at in rest if said or _has_units(sheet, at) or heading_of(sheet.headings[at]).implied
    ]
    rates = [at for at in places if is_bandwidth(sheet.headings[at])]
    if sum(describes_cpus([text]) for text in sheet.headings) > 1:
        rates = []
    values = [at for at in rest if stem_of(heading_of(sheet.headings[at])) in GENERIC]
    return sorted({*sure, *worded, *values}) or rates or rest


def titled_score(sheet: Sheet) -> bool:
    return bool(re.search(r"\b(scores?|points)\b", sheet.title, re.IGNORECASE))


def _measure(sheet: Sheet, at: int) -> Measure:
    text = sheet.headings[at]
    heading = heading_of(text)
    if heading.unit == _MINUTES and not re.search(r"[(\[]min", text) and _is_minimum(sheet, text):
        heading = Heading(text)
    by_unit = heading.unit and (heading.unit.better or int(heading.unit.dimension == "score"))
    if stem_of(heading) in GENERIC:
        return Measure(at, heading, "", GENERIC[stem_of(heading)])
    name = _RUN_NUMBER.sub("", heading.name).strip(" _,:-")
    if heading.unit is None:
        name = re.sub(r"(?<=\S)[ _](run)?time$", "", name, flags=re.IGNORECASE)
    return Measure(at, heading, name, by_unit or heading.implied)


def _is_minimum(sheet: Sheet, text: str) -> bool:
    subject = split_statistic(text)[0]
    if not subject and sheet.row_word == "column":  # a row of the table as it was written
        return True
    others = (split_statistic(heading_of(other).name) for other in sheet.headings if other != text)
    return any(name == subject and (rank or subject) for name, rank in others)


def _is_generic(measure: Measure) -> bool:
    return stem_of(measure.heading) in GENERIC


def _one_of_each_kind(sheet: Sheet, generic: list[Measure]) -> list[Measure]:
    kept = []
    for usual in {m.usual for m in generic} - {0} or {0}:
        same = [m for m in generic if m.usual == usual]
        proper = [m for m in same if plain(sheet.headings[m.at]) in ("seconds", "score", "value")]
        if len(same) > 1 and len({stem_of(m.heading) for m in same}) == 1 and not proper:
            # `time (gcc)` and `time (clang)` are two workloads.
            kept += [replace(m, workload=m.heading.name) for m in same]
        elif len(proper := proper or same) > 1:
            names = " and ".join(repr(sheet.headings[m.at]) for m in proper[:2])
            raise sheet.error(f"the columns {names} mean the same. Rename or remove one.")
        else:
            kept += proper
    return sorted(kept, key=lambda measure: measure.usual)


def _first_cells(sheet: Sheet, at: int) -> pd.Series:
    return sheet.text_at(at).dropna().head(200)


def _is_text(sheet: Sheet, at: int) -> bool:
    cells = _first_cells(sheet, at)
    return len(cells) > 0 and not cells.str.match(r"[+-]?[.,]?\d|PT?\d|real ").any()


def _has_units(sheet: Sheet, at: int) -> bool:
    def has_unit(cell: str) -> bool:
        unit = parse_unit(number.unit) if (number := Written.parse(cell)) else None
        return bool(unit and unit.better) or parse_duration(cell) is not None

    return all(map(has_unit, _first_cells(sheet, at)))


def _is_setting(sheet: Sheet, measure: Measure) -> bool:
    """Beside other measurements, `time` may be the time of day and `duration` a fixed length."""
    if not (_is_generic(measure) and measure.usual == LOWER):
        return False
    cells = sheet.text_at(measure.at)
    if plain(sheet.headings[measure.at]) == "time" and cells.notna().all():
        dated = Column(("date",)).is_in(sheet.headings)
        form = r"\d{4}-\d\d-\d\d.*|1\d{9}" + r"|\d\d?:\d\d(:\d\d)?( ?[AaPp][Mm])?" * dated
        if cells.str.fullmatch(form).all():
            return True
    return sheet.text(CPU).nunique() > 1 and cells.nunique(dropna=False) == 1
