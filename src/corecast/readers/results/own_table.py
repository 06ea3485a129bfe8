"""The user's own results: one measurement a row (long), or one workload a column (wide)."""

import re

import pandas as pd

from corecast.readers import columns
from corecast.readers.base import Format, Reading
from corecast.readers.catalogs import vendor_table
from corecast.readers.catalogs.own_table import describes_cpus
from corecast.readers.columns import CPU, SCORE, SECONDS, WORKLOAD
from corecast.readers.input_file import InputFile
from corecast.readers.results import spec_workloads as spec
from corecast.readers.results import table
from corecast.readers.sheet import Column, Sheet, has_header, plain, read_sheet

_MHZ = Column(("mhz", "ghz", "clock", "frequency"), {"mhz": 1, "ghz": 1000})
_MEMORY_GB = Column(
    ("memorygb", "memory", "ram"), {unit: mb / 1024 for unit, mb in columns.SIZE_UNITS_MB.items()}
)
_PARALLEL = Column(("parallel", "multithreaded"))
_UNIT = Column(("unit", "units"))
_VALUE = Column(("value", "result", "measurement"))
_SUITE = Column(("suite", "version"))
_RUN = Column(("run", "repeat", "trial", "iteration", "id", "date", "os", "compiler"))
_NOTES = Column(("host", "hostname", "machine", "system", "instance", "vendor", "note", "notes"))
_DESCRIBING = (CPU, _MHZ, _MEMORY_GB, _PARALLEL, _UNIT, _SUITE, _RUN, _NOTES, columns.L3_MB)
_DESCRIBING += (columns.SOCKETS, columns.CORES, columns.THREADS, columns.MICROARCHITECTURE)

_UNIT_WORDS = "|".join([*SECONDS.units, "score", "time", "runtime"])
_UNIT_ENDING = re.compile(
    rf"(?P<name>.+?)[ _]*[ _(\[](?P<unit>{_UNIT_WORDS})[)\]]?"
    r"|(?P<rated>.+?) ?[(\[][^()]*/s(ec)?[)\]]",
    re.IGNORECASE,
)


def _is_long(headings: list[str]) -> bool:
    valued = _VALUE.is_in(headings) and _UNIT.is_in(headings)
    return SECONDS.is_in(headings) or SCORE.is_in(headings) or valued


def _is_header(headings: list[str]) -> bool:
    if not CPU.is_in(headings) or vendor_table.is_header(headings):
        return False
    if _is_long(headings):
        return True
    workloads = [text for text in headings if _is_workload(text)]
    if describes_cpus(headings):
        return any(
            _UNIT_ENDING.fullmatch(text) and not describes_cpus([text]) for text in workloads
        )
    return bool(workloads) and any(plain(text) in CPU.headings[:5] for text in headings)


def _is_workload(heading: str) -> bool:
    return bool(heading) and not any(column.is_in([heading]) for column in _DESCRIBING)


def read(file: InputFile) -> Reading:
    sheet = read_sheet(file, _is_header)
    if sheet.cells.empty:
        raise sheet.error("has no rows below its header. Add the measurements.")
    remarks: list[str] = []
    values = _long(sheet) if _is_long(sheet.headings) else _wide(sheet, remarks)
    rows = values.join(_machines(sheet)).sort_index(kind="stable")
    guessed = rows.workload.map({name: _seems_parallel(name) for name in rows.workload.unique()})
    rows["parallel"] = rows.parallel.fillna(guessed.astype(float)).astype(bool)
    # Lines that agree in every cell are one result; equal values on other lines are repeats.
    lines = sheet.cells.groupby(list(sheet.cells)).ngroup()
    rows = rows.assign(line=lines).reset_index(drop=True)
    same = [name for name in rows if name != "line"]
    rows["repeat"] = rows.groupby(same, dropna=False).line.rank(method="dense")
    kept, blank = table.measured(table.results(rows), "the cell for the measurement is empty")
    if kept.empty:
        raise sheet.error("holds no measurement. Fill in the seconds or scores.")
    return Reading(kept, remarks, blank)


def _machines(sheet: Sheet) -> pd.DataFrame:
    sizes = columns.machine_sizes(sheet)
    suite = sheet.text(_SUITE)
    headings = list(map(plain, sheet.headings))
    if "workload" in headings and "benchmark" in headings:
        suite = sheet.text(Column(("benchmark",)))
    return sizes.assign(
        sockets=sizes.sockets.mask(sizes.isna().all(axis="columns"), 1),
        cpu=columns.cpu_names(sheet),
        benchmark=suite,
        parallel=sheet.flags(_PARALLEL),
        mhz=columns.within(sheet, _MHZ, 100, 10_000),
        memory_gb=columns.within(sheet, _MEMORY_GB, 0.1, 1e6),
        l3_mb=columns.within(sheet, columns.L3_MB, 0, 4096),
        microarchitecture=sheet.text(columns.MICROARCHITECTURE),
    )


def _long(sheet: Sheet) -> pd.DataFrame:
    named = WORKLOAD.is_in(sheet.headings)
    workloads = sheet.text(WORKLOAD) if named else pd.Series("workload", index=sheet.cells.index)
    sheet.refuse(workloads.isna(), lambda _: "names no workload. Fill it in, or remove the row.")
    units = sheet.text(_UNIT).str.lower()
    factors = units.map(SECONDS.units).astype(float)
    if SECONDS.is_in(sheet.headings) or SCORE.is_in(sheet.headings):
        seconds, scores = (
            sheet.numbers(SECONDS) * _unless_named(sheet, factors),
            sheet.numbers(SCORE),
        )
    else:
        is_score = units.str.contains(r"^(?:score|points)$|/s(?:ec)?$")
        sheet.refuse(
            factors.isna() & ~is_score,
            lambda _: "its unit says neither seconds nor score. Write s, ms, min, h or score.",
        )
        values = sheet.numbers(_VALUE)
        seconds, scores = values * factors, values.where(is_score)
    by_score = seconds.isna() | (scores.notna() & (units == "score"))
    return pd.DataFrame(
        {
            "workload": workloads,
            "seconds": columns.positive(sheet, seconds, "seconds"),
            "score": columns.positive(sheet, scores, "score"),
            "unit": by_score.map({True: "score", False: "seconds"}),
        }
    )


def _unless_named(sheet: Sheet, factors: pd.Series) -> pd.Series:
    """The unit column's factors, unless the heading of the times already gives their unit."""
    at = sheet.position(SECONDS)
    return factors.fillna(1) ** int(at is not None and not SECONDS.unit_in(sheet.headings[at]))


def _wide(sheet: Sheet, remarks: list[str]) -> pd.DataFrame:
    titled = re.findall(r"\b(seconds|score)s?\b", sheet.title.lower())
    parts = {}
    for at, heading in enumerate(sheet.headings):
        if not _is_workload(heading) or describes_cpus([heading]):
            continue
        name, unit = _name_and_unit(heading)
        cells = sheet.text_at(at).dropna()
        if not unit and not cells.str.match(r"[+-]?[.,]?\d").any():
            remarks.append(f"The column {heading!r} holds no numbers and is ignored.")
            continue
        if not unit and cells.str.contains(r"\d ?(?:m?s|sec|min|h)$").all():
            unit = "s"
        if not unit and len(set(titled)) != 1:
            raise sheet.error(
                f"the heading {heading!r} does not say whether lower or higher is better. Write "
                f"'{heading} (seconds)' or '{heading} (score)', or remove the column."
            )
        if name in parts:
            raise sheet.error(f"two columns hold the workload {name!r}. Rename or remove one.")
        parts[name] = _workload_column(sheet, at, name, unit or titled[0])
    if not parts:
        raise sheet.error("has no measurements. Add a column `seconds` or `score`.")
    return pd.concat(parts.values())


def _name_and_unit(heading: str) -> tuple[str, str]:
    found = None if spec.WORKLOAD.fullmatch(heading) else _UNIT_ENDING.fullmatch(heading)
    if not found:
        return heading, ""
    return (found["rated"], "score") if found["rated"] else (found["name"], found["unit"].lower())


def _workload_column(sheet: Sheet, at: int, name: str, unit: str) -> pd.DataFrame:
    kind = "score" if unit == "score" else "seconds"
    units = None if kind == "score" else {**SECONDS.units, "": SECONDS.units.get(unit, 1)}
    values = columns.positive(sheet, sheet.numbers_at(at, units), name)
    return pd.DataFrame({"workload": name, "unit": kind, kind: values})


def _seems_parallel(workload: str) -> bool:
    """Unless its name says otherwise a workload may use all cores, which is the safe guess."""
    if workload in spec.BY_NUMBER.values():
        return spec.is_parallel(workload)
    return not re.search(r"single|serial", workload, re.IGNORECASE)


FORMAT = Format(
    "your own table of results (cpu, workload, and seconds or score)",
    "results",
    lambda file: has_header(file, _is_header),
    read,
)
