"""What the headings of a user's table of measurements say about its columns."""

import re
from dataclasses import replace

from corecast.readers.catalogs.own_table import describes_cpus
from corecast.readers.tabular import columns
from corecast.readers.tabular.columns import CPU
from corecast.readers.tabular.headings import Column, Heading, parse_heading, plain
from corecast.readers.tabular.sheet import Sheet
from corecast.readers.tabular.summaries import is_summary
from corecast.readers.tabular.units import HIGHER, LOWER

# Of several, the first names the workload.
_WORKLOADS = "workload workloadname benchmark benchmarkname test testname program application task"
WORKLOAD = Column((*_WORKLOADS.split(), "taskname", "testcase", "app", "bench", "workloads"))
UNIT = Column(("unit", "units", "uom", "timeunit", "scoreunit", "resultunit", "einheit"))
DIRECTION = Column(("direction", "better", "proportion", "higherisbetter", "lowerisbetter"))
RUN_ID = Column(
    ("run", "runid", "runno", "runnumber", "repeat", "repetition", "rep", "trial", "id")
)
REPEAT = Column(
    (*RUN_ID.headings, "iteration", "date", "timestamp", "host", "hostname", "machine", "node")
)
MHZ = Column(("mhz", "ghz", "clock", "frequency"), "MHz")
MEMORY_GB = Column(("memorygb", "memory", "ram"), "GB")
PARALLEL = Column(("parallel", "multithreaded"))
SUITE = Column(("suite", "version"))
NOTES = Column(("note", "notes", "comment", "comments", "remarks"))
_DESCRIBING = [*columns.MACHINE, columns.L3_MB, columns.MICROARCHITECTURE, WORKLOAD, UNIT]
_DESCRIBING += (DIRECTION, REPEAT, MHZ, MEMORY_GB, PARALLEL, SUITE, NOTES)
_DESCRIBING += (Column(("os", "compiler", "instance", "system", "vendor", "cpus")),)

# Headings that name a measurement, but no workload.
_TIMES = "seconds secs time runtime elapsed elapsedtime walltime wallclock wallclocktime duration"
GENERIC = dict.fromkeys((*_TIMES.split(), "real", "realtime", "wall", "executiontime"), LOWER)
GENERIC |= dict.fromkeys(("exectime", "timetaken", "zeit", "laufzeit", "dauer"), LOWER)
GENERIC |= dict.fromkeys(("score", "throughput", "rate", "points", "punkte"), HIGHER)
GENERIC |= dict.fromkeys(("value", "result", "measurement"), 0)
_SPEC_WORKLOAD = re.compile(r"\d{3}\.\w+")


def heading_of(text: str) -> Heading:
    # The _s of 602.gcc_s is no unit.
    return Heading(text) if _SPEC_WORKLOAD.fullmatch(text) else parse_heading(text)


def says_measurement(text: str) -> bool:
    """Whether a heading alone marks its column as measurements."""
    heading = heading_of(text)
    if any(plain(text) in column.headings for column in _DESCRIBING):  # also `Socket(s)`
        return False
    has_unit = bool(heading.unit and (heading.unit.better or heading.unit.dimension == "score"))
    if describes_cpus([text]):
        return bool(heading.stated) or (has_unit and not is_bandwidth(text))
    return has_unit or bool(heading.stated or GENERIC.get(stem_of(heading)) or heading.implied < 0)


def may_be_measurement(text: str) -> bool:
    describing = describes_cpus([text]) or any(column.is_in([text]) for column in _DESCRIBING)
    return says_measurement(text) or (bool(text) and not describing)


def is_header(headings: list[str], may_be_catalog: bool) -> bool:
    if not CPU.is_in(headings):
        return _has_cpu_columns(headings)
    if any(map(says_measurement, headings)):
        return True
    if may_be_catalog and describes_cpus(headings) and not WORKLOAD.is_in(headings):
        return False
    is_labelled = UNIT.is_in(headings) and any(plain(text) in GENERIC for text in headings)
    names_cpus = any(plain(text) in columns.SURE_CPU.headings for text in headings)
    return is_labelled or (
        names_cpus and any(may_be_measurement(text) or is_bandwidth(text) for text in headings)
    )


def stem_of(heading: Heading) -> str:
    """`time` for `Time (ms)`, `timeMs` and `time (weeks)`."""
    stem = plain(heading.name.partition("(")[0] or heading.name)
    if not stem and heading.unit:
        return plain(heading.unit.label) if plain(heading.unit.label) in GENERIC else ""
    return stem


def is_bandwidth(text: str) -> bool:
    """A catalog's column, unless the table has no other measurement."""
    unit = heading_of(text).unit
    return unit is not None and unit.dimension == "B/s"


def _has_cpu_columns(headings: list[str]) -> bool:
    """Whether workloads run down the first column, and model numbers along the header."""
    numbered = [text for text in headings[1:] if re.search(r"\d{3}", text)]
    rest = [text for text in headings[1:] if text not in numbered]
    known = all(is_summary(text) or UNIT.is_in([text]) for text in rest)
    return bool(numbered) and known and WORKLOAD.is_in([heading_of(headings[0]).name])


def transposed(sheet: Sheet) -> Sheet:
    """The table with one CPU a row. A unit in the corner cell holds for every workload."""
    names, unit = sheet.cells[0], sheet.position(UNIT)
    if unit is not None:
        names = (names + " (" + sheet.text_at(unit) + ")").fillna(names)
    cpus = [at for at in range(1, len(sheet.headings)) if at != unit]
    cells = sheet.cells[cpus].T.set_axis(range(1, len(sheet.cells) + 1), axis="columns")
    cells.insert(0, 0, [sheet.headings[at] for at in cpus])
    # `EPYC 7763 (ms)` gives the unit of its column.
    units = [
        heading_of(sheet.headings[at]).unit if "(" in sheet.headings[at] else None for at in cpus
    ]
    cells[cells.shape[1]] = [unit.label if unit and unit.better else "" for unit in units]
    has_units = (cells.iloc[:, -1] != "").any()
    return replace(
        sheet,
        headings=[CPU.headings[0], *names, UNIT.headings[0] if has_units else ""],
        cells=cells.set_axis(cells.index + 1).astype(str),
        row_word="column",
        title=f"{sheet.title} {sheet.headings[0]}",
    )
