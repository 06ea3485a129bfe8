"""What each column of a user's table is for. This is decided here, once."""

import re
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import lru_cache

import pandas as pd

from corecast.readers.catalogs.own_table import describes_cpus
from corecast.readers.measurements.failures import counts_failures, exit_codes
from corecast.readers.tabular import columns
from corecast.readers.tabular.columns import CPU, SURE_CPU
from corecast.readers.tabular.durations import parse_duration
from corecast.readers.tabular.headings import (
    Column,
    Heading,
    directions_in,
    parse_heading,
    parse_title,
    plain,
    words_of,
)
from corecast.readers.tabular.money import is_price
from corecast.readers.tabular.numbers import Written
from corecast.readers.tabular.sheet import Sheet
from corecast.readers.tabular.summaries import is_summary, split_statistic, summaries_among
from corecast.readers.tabular.units import parse_unit


class Role(Enum):
    NAME = auto()
    SIZE = auto()
    WORKLOAD = auto()
    UNIT = auto()
    DIRECTION = auto()
    OUTCOME = auto()
    MEASUREMENT = auto()
    USAGE = auto()
    """Of the CPUs and the memory."""
    REPEAT = auto()
    BY_PRODUCT = auto()
    """What a run gives off besides its result. It differs between repeats."""
    DESCRIPTION = auto()
    """Of the machine or the run. Rows that differ in it are not repeats."""


def _column(headings: str, unit: str = "") -> Column:
    return Column(tuple(headings.split()), unit)


INSTANCE = _column(
    "instance instancetype instancename instancesize instances vmsize vmtype machinetype"
)
# Of several, the first names the workload.
WORKLOAD = _column(
    "workload workloadname benchmark benchmarkname test testname program application task taskname "
    "testcase app bench workloads"
)
RUN_ID = _column("run runid runno runnumber repeat repetition rep trial id jobid")
MHZ, MEMORY_GB = _column("mhz ghz clock frequency", "MHz"), _column("memorygb memory ram", "GB")
PARALLEL, SUITE = _column("parallel multithreaded"), _column("suite version")
NOTES = _column("note notes comment comments remarks")
_UNIT = _column("unit units uom timeunit scoreunit resultunit einheit")
CPU_SECONDS, PEAK_MEMORY = _column("cpuseconds", "s"), _column("peakmemorygb", "GB")
OTHER_LOAD = _column("otherload")
_KNOWN = {
    Role.SIZE: columns.SIZES,
    Role.WORKLOAD: (WORKLOAD,),
    Role.UNIT: (_UNIT,),
    Role.DIRECTION: (_column("direction better proportion higherisbetter lowerisbetter"),),
    Role.REPEAT: (RUN_ID, _column("iteration date timestamp host hostname machine node")),
    Role.BY_PRODUCT: (NOTES,),
    Role.DESCRIPTION: (
        *(CPU, INSTANCE, MHZ, MEMORY_GB, PARALLEL, SUITE, columns.L3_MB, columns.MICROARCHITECTURE),
        _column("os compiler system vendor cpus"),
    ),
}
# Headings that name a measurement, but no workload.
_GENERIC = re.compile(
    r"seconds|secs|(?:run|elapsed|wall|wallclock|real|execution|exec)?time|timetaken|elapsed|real|"
    r"wall|duration|(?:lauf)?zeit|dauer|score|throughput|rate|points|punkte|value|result|measurement"
)
_BY_PRODUCT = re.compile(
    r"(user|usr|sys|system)?(cpu)?(time)?|(max|peak)(rss|memory|mem)(kb|mb)?|rss|energyj?|powerw?|"
    r"(cpu)?temp(erature)?c?|rank|speedup|index|unnamed0|datetime|(start|end)(time|ed)?|no|nr|runs|"
    r"count|samples"
)
_SETTING = re.compile(r"\b(?:timeout|limit|warm ?up|deadline|target|offered|bit ?rate|network)\b")
_RUN_NUMBER = re.compile(r"(?<![a-z])(?:run|trial|try|rep|repeat|iteration)[ _#-]*\d+$", re.I)
_FIRST_ROWS = 200


@dataclass(frozen=True)
class Measure:
    """A column of measurements."""

    at: int
    text: str
    heading: Heading
    workload: str
    """Empty under a heading such as `seconds`."""


@dataclass(frozen=True)
class Roles:
    of: list[Role]
    """By position."""
    measures: list[Measure]
    outcomes: list[pd.Series]
    """Each row's exit code, by each column that says how the runs ended."""
    instances: bool
    """Whether the names are those of cloud instances."""

    def at(self, role: Role) -> list[int]:
        return [at for at, own in enumerate(self.of) if own is role]

    def one(self, role: Role) -> int | None:
        return next(iter(self.at(role)), None)


def heading_of(text: str) -> Heading:
    # The _s of 602.gcc_s is no unit.
    return Heading(text) if re.fullmatch(r"\d{3}\.\w+", text) else parse_heading(text)


def is_header(headings: list[str], may_be_catalog: bool = False) -> bool:
    """Whether these are the headings of measurements. Only a suite's table `may_be_catalog`."""
    named = CPU.is_in(headings) or (INSTANCE.is_in(headings) and not may_be_catalog)
    if not named:
        return has_cpu_columns(headings)
    roles = [_by_heading(text) for text in headings]
    if Role.MEASUREMENT in roles or (_UNIT.is_in(headings) and any(map(_is_generic, headings))):
        return True
    if may_be_catalog and describes_cpus(headings) and not WORKLOAD.is_in(headings):
        return False
    is_open = any(text and role is None for text, role in zip(headings, roles, strict=True))
    return (SURE_CPU.is_in(headings) or INSTANCE.is_in(headings)) and (
        is_open or any(_is_bandwidth(text) or counts_failures(text) for text in headings)
    )


def has_cpu_columns(headings: list[str]) -> bool:
    """Whether workloads run down the first column, and model numbers along the header."""
    rest = [text for text in headings[1:] if not re.search(r"\d{3}", text)]
    known = all(is_summary(text) or _UNIT.is_in([text]) for text in rest)
    return (
        known and len(rest) < len(headings) - 1 and WORKLOAD.is_in([heading_of(headings[0]).name])
    )


def transposed(sheet: Sheet) -> Sheet:
    """The table with one CPU a row. A unit in the corner cell holds for every workload."""
    names, unit = sheet.cells[0], sheet.position(_UNIT)
    if unit is not None:
        names = (names + " (" + sheet.text_at(unit) + ")").fillna(names)
    cpus = [at for at in range(1, len(sheet.headings)) if at != unit]
    cells = sheet.cells[cpus].T.set_axis(range(1, len(sheet.cells) + 1), axis="columns")
    cells.insert(0, 0, [sheet.headings[at] for at in cpus])
    # `EPYC 7763 (ms)` gives the unit of its column.
    units = [heading_of(name).unit if "(" in name else None for name in cells[0]]
    cells[cells.shape[1]] = [unit.label if unit and unit.better else "" for unit in units]
    return replace(
        sheet,
        headings=["cpu", *names, "unit" * bool((cells.iloc[:, -1] != "").any())],
        cells=cells.set_axis(cells.index + 1).astype(str),
        row_word="column",
        title=f"{sheet.title} {sheet.headings[0]}",
    )


def name_column(sheet: Sheet, only_cpus: bool = False) -> tuple[int, bool]:
    """Where the machines are named, and whether as instances, which beat a column of CPUs."""
    # Under such a heading, bare numbers count copies or repeats.
    found = [
        at
        for at, text in enumerate(sheet.headings)
        if INSTANCE.is_in([text]) and sheet.text_at(at).str.contains("[A-Za-z]", na=False).any()
    ]
    if found and not only_cpus:  # beside `instance type`, `instance` is one machine's own name
        return max(
            found, key=lambda at: sheet.headings[at].lower().endswith(("type", "size"))
        ), True
    if (at := sheet.position(CPU)) is None:
        raise sheet.error("names no instance. Add a row for each, with a name like c7g.xlarge.")
    return at, False


def with_cpus_among_instances(sheet: Sheet, name: int) -> tuple[Sheet, pd.Series]:
    """A row without an instance goes by its CPU. The series is 1 where a row names one."""
    names, cells = sheet.text_at(name), sheet.cells.copy(deep=False)
    if (at := sheet.position(SURE_CPU)) is not None:
        cells[name] = names.fillna(cells[at])
    return replace(sheet, cells=cells), names.notna().astype(float)


def resolve(sheet: Sheet, name: int, instances: bool) -> Roles:
    """By each heading, else by the first cells below it."""
    first = replace(sheet, cells=sheet.cells.head(_FIRST_ROWS))
    roles = [_by_heading(text) for text in sheet.headings]
    named = [at for at, role in enumerate(roles) if role is Role.WORKLOAD]
    for at in sorted(named, key=lambda at: _place_among(WORKLOAD, sheet.headings[at]))[1:]:
        roles[at] = Role.DESCRIPTION
    outcomes = []
    for at, text in enumerate(sheet.headings):
        if instances and (SURE_CPU.is_in([text]) or INSTANCE.is_in([text])):
            roles[at] = Role.REPEAT
        elif (codes := exit_codes(sheet, at)) is not None:
            roles[at] = Role.OUTCOME
            outcomes.append(codes)
        elif roles[at] not in (Role.WORKLOAD, Role.UNIT, Role.SIZE):
            roles[at] = _by_cells(first, at, roles)
    if columns.names_socket_types(sheet):
        roles[sheet.position(columns.SOCKETS) or 0] = Role.DESCRIPTION
    roles[name] = Role.NAME
    for column in (CPU_SECONDS, PEAK_MEMORY, OTHER_LOAD):
        # Without a wall time beside it, the CPU time or the memory is what was measured.
        if (own := sheet.position(column)) is not None and "seconds" in map(plain, sheet.headings):
            roles[own] = Role.USAGE
    measures = _measures(first, roles)
    taken = {measure.at for measure in measures}
    for at, role in enumerate(roles):
        if at in taken:
            roles[at] = Role.MEASUREMENT
        elif role is Role.MEASUREMENT or (role is None and _is_statistic(sheet, at)):
            roles[at] = Role.BY_PRODUCT
    return Roles([role or Role.DESCRIPTION for role in roles], measures, outcomes, instances)


@lru_cache(maxsize=4096)
def _by_heading(text: str) -> Role | None:
    """None if the heading alone does not say."""
    heading, matches = (
        heading_of(text),
        [r for r, of in _KNOWN.items() for c in of if c.is_in([text])],
    )
    is_signed = heading.stated or heading.implied or (heading.unit and heading.unit.better)
    # `memory (score)` and `test (s)` are workloads, but `Socket(s)` is none.
    is_exact = any(plain(text) in column.headings for of in _KNOWN.values() for column in of)
    if matches and (is_exact or not is_signed):
        return matches[0]
    if counts_failures(text):
        return Role.BY_PRODUCT
    if is_price(text) or _SETTING.search(words_of(text)):
        return Role.DESCRIPTION
    if describes_cpus([text]) and (_is_bandwidth(text) or not is_signed) and not heading.stated:
        return Role.DESCRIPTION
    return Role.MEASUREMENT if is_signed or heading.may_measure else None


def _by_cells(first: Sheet, at: int, roles: list[Role | None]) -> Role | None:
    """A column of nothing but units, or directions, is that under any heading."""
    cells, text = first.text_at(at).dropna(), first.headings[at]
    units = [parse_unit(cell) if cell == "s" or len(cell) > 1 else None for cell in cells.unique()]
    if len(cells) and not cells.str.match(r"[+-]?[.,]?\d|PT?\d|real ").any():
        # `min` alone may be a minimum, and `hour` the period of a price.
        if all(unit and unit.better for unit in units) and set(cells) - {"min", "day", "hour"}:
            has_units = Role.UNIT in roles or any(
                role is Role.MEASUREMENT and (unit := heading_of(other).unit) and unit.better
                for role, other in zip(roles, first.headings, strict=True)
            )
            return Role.DESCRIPTION if has_units else Role.UNIT
        if all(map(directions_in, cells)) and Role.DIRECTION not in roles:
            return Role.DIRECTION
        if roles[at] is None or (roles[at] is Role.MEASUREMENT and not _is_generic(text)):
            return Role.DESCRIPTION
    if plain(text) == "time" and len(cells):
        clock = r"|\d\d?:\d\d(:\d\d)?( ?[AaPp][Mm])?" * _column("date").is_in(first.headings)
        if cells.str.fullmatch(r"\d{4}-\d\d-\d\d.*|1\d{9}" + clock).all():
            return Role.BY_PRODUCT
    if roles[at] is None and text and len(cells) and all(map(_has_unit, cells)):
        return Role.MEASUREMENT
    return roles[at]


def _measures(first: Sheet, roles: list[Role | None]) -> list[Measure]:
    """The columns with a sign of a measurement. Without any, all that hold unexplained numbers."""
    texts, title = first.headings, parse_title(first.title)
    signed = [at for at, role in enumerate(roles) if role is Role.MEASUREMENT]
    bare = [at for at, role in enumerate(roles) if role is None and texts[at].strip("#")]
    bare = [at for at in bare if first.text_at(at).notna().any()]
    if title.unit or title.stated or {Role.UNIT, Role.DIRECTION} & set(roles):
        signed += bare
    # Beside `min`, which may be minutes, a `mean` shows that it is the minimum.
    has_minimum = _is_minimum(first, "min")
    signed += [at for at in bare if _is_generic(texts[at]) or has_minimum]
    rates = [at for at, text in enumerate(texts) if _is_bandwidth(text)]
    rates *= sum(describes_cpus([text]) for text in texts) == 1
    found = [_measure(first, at) for at in sorted(set(signed)) or rates or bare]
    found = [m for m in found if not is_by_product(m.text)] or found
    machines = first.cells[roles.index(Role.NAME)].nunique()
    found = [m for m in found if not _is_setting(first, m, machines)] or found
    summaries = summaries_among(m.workload or m.heading.name for m in found)
    found = [m for m in found if (m.workload or m.heading.name) not in summaries]
    if generic := [m for m in found if _is_generic(m.text)]:
        # A heading such as `fps` stands beside `seconds` as `score` does.
        ways = {_way(m) for m in generic}
        others = [m for m in found if not m.heading.name and _way(m) and not ways & {0, _way(m)}]
        return _one_of_each_kind(first, [*generic, *others[:1]])
    return [m if m.heading.name or len(found) < 2 else replace(m, workload=m.text) for m in found]


def _measure(sheet: Sheet, at: int) -> Measure:
    text = sheet.headings[at]
    heading = heading_of(text)
    if heading.unit and heading.unit.label == "min" and _is_minimum(sheet, text):
        heading = Heading(text)
    name = "" if _is_generic(text) else _RUN_NUMBER.sub("", heading.name).strip(" _,:-")
    if heading.unit is None:
        name = re.sub(r"(?<=\S)[ _](run)?time$", "", name, flags=re.IGNORECASE)
    return Measure(at, text, heading, name)


def _is_setting(first: Sheet, measure: Measure, machines: int) -> bool:
    """What is the same on all machines, such as a duration or a count of frames, is no result."""
    is_unsure = not (measure.workload and _way(measure))
    return machines >= (2 if is_unsure else 3) and first.text_at(measure.at).nunique(False) == 1


def _one_of_each_kind(sheet: Sheet, generic: list[Measure]) -> list[Measure]:
    """A time and a score, at most. `time (gcc)` and `time (clang)` are two workloads."""
    kept = []
    for way in sorted({_way(m) for m in generic} - {0}) or [0]:
        same = [m for m in generic if _way(m) == way]
        proper = [m for m in same if plain(m.text) in ("seconds", "score", "value")]
        if len(same) > 1 and not proper and all(m.heading.note for m in same):
            kept += [replace(m, workload=m.heading.name) for m in same]
        elif len(proper := proper or same) > 1:
            names = " and ".join(repr(m.text) for m in proper[:2])
            raise sheet.error(f"the columns {names} mean the same. Rename or remove one.")
        else:
            kept += proper
    return kept


def _way(measure: Measure) -> int:
    return measure.heading.implied or (measure.heading.unit.better if measure.heading.unit else 0)


def _place_among(column: Column, text: str) -> int:
    return column.headings.index(plain(re.split(r"[(\[]", text)[0]))


def _is_generic(text: str) -> bool:
    heading = heading_of(text)
    stem = heading.name.partition("(")[0] or (heading.unit.label if heading.unit else "")
    return bool(_GENERIC.fullmatch(plain(stem)))


def is_by_product(text: str) -> bool:
    name = plain(heading_of(text).name)
    is_quantile = re.fullmatch(r"\d+ ?%", text)
    return bool(is_quantile or (name and _BY_PRODUCT.fullmatch(name))) and not _is_generic(text)


def _is_statistic(sheet: Sheet, at: int) -> bool:
    """Or another figure that differs between repeats, such as pandas's and R's row numbers."""
    text, cells = sheet.headings[at], sheet.cells[at]
    if not text.strip("#"):
        return cells.is_unique and bool(cells.str.isdigit().all())
    name = heading_of(text).name
    return is_by_product(text) or is_summary(name) or bool(summaries_among([name]))


def _is_bandwidth(text: str) -> bool:
    """A catalog's column, unless the table has no other measurement."""
    unit = heading_of(text).unit
    return unit is not None and unit.dimension == "B/s"


def _is_minimum(sheet: Sheet, text: str) -> bool:
    subject = split_statistic(text)[0]
    if text not in sheet.headings or re.search(r"[(\[]min", text):
        return False
    others = (split_statistic(heading_of(other).name) for other in sheet.headings if other != text)
    is_a_row = not subject and sheet.row_word == "column"  # of the table as it was written
    return is_a_row or any(name == subject and (rank or subject) for name, rank in others)


def _has_unit(cell: str) -> bool:
    unit = parse_unit(number.unit) if (number := Written.parse(cell)) else None
    return bool(unit and unit.better) or parse_duration(cell) is not None
