"""Wide tables of the user's own results: one workload a column, or one CPU a column."""

import re
from dataclasses import replace

import pandas as pd

from corecast.readers.catalogs.own_table import describes_cpus
from corecast.readers.results import spec_workloads as spec
from corecast.readers.tabular import columns
from corecast.readers.tabular.columns import CPU, SECONDS, WORKLOAD
from corecast.readers.tabular.sheet import Sheet

_UNIT_WORDS = "|".join([*SECONDS.units, "score", "time", "runtime"])
_UNIT_ENDING = re.compile(rf"(.*[^ _])(?:[ _]| ?[(\[])({_UNIT_WORDS})[)\]]?", re.IGNORECASE)
_RATE_ENDING = re.compile(r"(.*\S) ?[(\[][^()]{0,20}/s(?:ec)?[)\]]")


def name_and_unit(heading: str) -> tuple[str, str]:
    """The workload and unit of a heading such as `compile (s)`; the unit is '' if it has none."""
    if spec.WORKLOAD.fullmatch(heading) or len(heading) > 200:
        return heading, ""
    if found := _UNIT_ENDING.fullmatch(heading):
        return found[1], found[2].lower()
    if (found := _RATE_ENDING.fullmatch(heading)) and not describes_cpus([heading]):
        return found[1], "score"
    return heading, ""


def has_cpu_columns(headings: list[str]) -> bool:
    """Whether workloads run down the first column, and model numbers along the header."""
    numbered = (re.search(r"\d{3}", heading) for heading in headings[1:])
    return len(headings) > 1 and WORKLOAD.is_in(headings[:1]) and all(numbered)


def transposed(sheet: Sheet) -> Sheet:
    """The table with one CPU a row. A unit in the corner cell holds for every workload."""
    cells = sheet.cells.iloc[:, 1:].T.set_axis(range(1, len(sheet.cells) + 1), axis="columns")
    cells.insert(0, 0, sheet.headings[1:])
    return replace(
        sheet,
        headings=[CPU.headings[0], *sheet.cells[0]],
        cells=cells.set_axis(cells.index + 1),
        row_word="column",
        title=f"{sheet.title} {sheet.headings[0]}",
    )


def measurements(sheet: Sheet, positions: list[int], remarks: list[str]) -> pd.DataFrame:
    """The columns at `positions`, one below the other, on the sheet's index."""
    titled = set(re.findall(r"\b(seconds|score)s?\b", sheet.title.lower()))
    parts = {}
    for at in positions:
        heading, cells = sheet.headings[at], sheet.text_at(at).dropna()
        name, unit = name_and_unit(heading)
        if not unit and not cells.str.match(r"[+-]?[.,]?\d").any():
            remarks.append(f"The column {heading!r} holds no numbers and is ignored.")
            continue
        if not unit and cells.str.contains(r"\d ?(?:m?s|sec|min|h)$").all():
            unit = "s"
        if not unit and len(titled) != 1:
            raise sheet.error(
                f"the heading {heading!r} does not say whether lower or higher is better. Write "
                f"'{heading} (seconds)' or '{heading} (score)', or remove it."
            )
        if name in parts:
            raise sheet.error(f"the workload {name!r} is there twice. Rename or remove one.")
        parts[name] = _workload(sheet, at, name, unit or min(titled))
    if not parts:
        raise sheet.error("has no measurements. Add a column `seconds` or `score`.")
    return pd.concat(parts.values())


def _workload(sheet: Sheet, at: int, name: str, unit: str) -> pd.DataFrame:
    kind = "score" if unit == "score" else "seconds"
    units = None if kind == "score" else {**SECONDS.units, "": SECONDS.units.get(unit, 1)}
    values = columns.positive(sheet, sheet.numbers_at(at, units), name)
    return pd.DataFrame({"workload": name, "unit": kind, kind: values})
