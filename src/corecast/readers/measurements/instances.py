"""Tables that name cloud instances where others name CPUs."""

from dataclasses import replace

from corecast.readers.tabular.columns import CPU, SURE_CPU
from corecast.readers.tabular.sheet import Column, Sheet

_HEADINGS = "instance instancetype instancename instancesize instances vmsize vmtype machinetype"
INSTANCE = Column(tuple(_HEADINGS.split()))


def as_cpu_headings(headings: list[str]) -> list[str]:
    """For the tests of a header, which look for a column of CPUs."""
    return [CPU.headings[0] if INSTANCE.is_in([text]) else text for text in headings]


def instances_as_cpus(sheet: Sheet) -> tuple[Sheet, bool]:
    """The sheet with its instances in place of its CPUs, and whether it has any."""
    # Under such a heading, bare numbers count copies or repeats.
    found = [
        at
        for at, text in enumerate(sheet.headings)
        if INSTANCE.is_in([text]) and sheet.text_at(at).str.contains("[A-Za-z]", na=False).any()
    ]
    if not found:
        if INSTANCE.is_in(sheet.headings) and not CPU.is_in(sheet.headings):
            raise sheet.error("names no instance. Add a row for each, with a name like c7g.xlarge.")
        return sheet, False
    # Beside `instance type`, `instance` is one machine's own name.
    at = max(found, key=lambda at: sheet.headings[at].lower().endswith(("type", "size")))
    cpus = [other for other, text in enumerate(sheet.headings) if SURE_CPU.is_in([text])]
    for other in cpus:
        sheet.refuse(
            sheet.text_at(at).isna() & sheet.text_at(other).notna(),
            lambda _: "names a CPU, but no instance. Fill it in, or remove the row.",
        )
    sheet = sheet.without({*cpus, *found} - {at})
    headings = [*sheet.headings[:at], CPU.headings[0], *sheet.headings[at + 1 :]]
    return replace(sheet, headings=headings), True
