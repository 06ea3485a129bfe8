"""The user's own results: one measurement a row (long), or one run a row (wide)."""

import re
from dataclasses import replace

import pandas as pd

from corecast.readers.base import Format, Reading
from corecast.readers.catalogs import vendor_table
from corecast.readers.catalogs.own_table import describes_cpus
from corecast.readers.input_file import InputFile
from corecast.readers.results import spec_workloads as spec
from corecast.readers.results import table, wide_table
from corecast.readers.tabular import columns
from corecast.readers.tabular.columns import CPU, SCORE, SECONDS, UNIT, WORKLOAD
from corecast.readers.tabular.sheet import Column, Sheet, has_header, plain

_MHZ = Column(("mhz", "ghz", "clock", "frequency"), {"mhz": 1, "ghz": 1000})
_MEMORY_GB = Column(
    ("memorygb", "memory", "ram"), {unit: mb / 1024 for unit, mb in columns.SIZE_UNITS_MB.items()}
)
_PARALLEL = Column(("parallel", "multithreaded"))
_VALUE = Column(("value", "result", "measurement"))
_SUITE = Column(("suite", "version"))
_RUN = Column(("run", "repeat", "trial", "iteration", "id", "date", "os", "compiler"))
_NOTES = Column(("host", "hostname", "machine", "system", "instance", "vendor", "note", "notes"))
_SIZES = (columns.SOCKETS, columns.CORES, columns.THREADS, columns.L3_MB, _MHZ, _MEMORY_GB)
_DESCRIBING = (CPU, *_SIZES, columns.MICROARCHITECTURE, _PARALLEL, UNIT, _SUITE, _RUN, _NOTES)


def _is_long(headings: list[str]) -> bool:
    valued = _VALUE.is_in(headings) and UNIT.is_in(headings)
    return SECONDS.is_in(headings) or SCORE.is_in(headings) or valued


def _is_header(headings: list[str]) -> bool:
    if not CPU.is_in(headings):
        return wide_table.has_cpu_columns(headings)
    if vendor_table.is_header(headings):
        return False
    if _is_long(headings) or any(wide_table.name_and_unit(text)[1] for text in headings):
        return True
    names_cpus = any(plain(text) in CPU.headings[:5] for text in headings)
    return names_cpus and not describes_cpus(headings) and any(map(_is_workload, headings))


def _is_workload(heading: str) -> bool:
    if wide_table.name_and_unit(heading)[1]:
        return True
    describing = describes_cpus([heading]) or any(column.is_in([heading]) for column in _DESCRIBING)
    return bool(heading) and not describing


def read(file: InputFile) -> Reading:
    sheet, totals = columns.read_cpu_sheet(file, _is_header)
    if sheet.cells.empty:
        raise sheet.error("has no rows below its header. Add the measurements.")
    if not CPU.is_in(sheet.headings):
        sheet = wide_table.transposed(sheet)
    remarks: list[str] = []
    others = [at for at, heading in enumerate(sheet.headings) if _is_workload(heading)]
    if _is_long(sheet.headings):
        values, machines = _long(sheet), _machines(sheet)
        if unused := [sheet.headings[at] for at in others if not _is_measuring(sheet.headings[at])]:
            remarks.append(f"Columns that corecast does not use: {', '.join(unused)}.")
    else:
        values = wide_table.measurements(sheet, others, remarks)
        # A workload may be called "memory (score)" without being the machine's memory.
        headings = ["" if at in others else text for at, text in enumerate(sheet.headings)]
        machines = _machines(replace(sheet, headings=headings))
    rows = values.sort_values("workload", kind="stable").join(machines).sort_index(kind="stable")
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
    return Reading(kept, remarks, totals + blank)


def _is_measuring(heading: str) -> bool:
    return any(column.is_in([heading]) for column in (WORKLOAD, SECONDS, SCORE, _VALUE))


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
    units = sheet.text(UNIT).str.lower()
    if SECONDS.is_in(sheet.headings) or SCORE.is_in(sheet.headings):
        seconds, scores = columns.seconds(sheet), sheet.numbers(SCORE)
    else:
        factors = units.map(SECONDS.units).astype(float)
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
