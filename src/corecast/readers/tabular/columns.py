"""The columns that users' own tables share, and the checks on their values."""

from dataclasses import replace

import pandas as pd

from corecast.readers.base import Rejection
from corecast.readers.input_file import InputFile
from corecast.readers.tabular.sheet import Column, IsHeader, Sheet, read_sheet

_TIME_UNITS = {
    **dict.fromkeys(("s", "sec", "secs", "second", "seconds"), 1.0),
    **dict.fromkeys(("ms", "msec", "milliseconds"), 1e-3),
    **dict.fromkeys(("us", "µs", "μs", "microseconds"), 1e-6),
    **dict.fromkeys(("min", "mins", "minutes"), 60.0),
    **dict.fromkeys(("h", "hours"), 3600.0),
}
_TIME_NAMES = ("time", "runtime", "elapsed", "elapsedtime", "walltime", "wallclock", "duration")
SIZE_UNITS_MB = {"kb": 1 / 1024, "kib": 1 / 1024, "m": 1, "mb": 1, "mib": 1}
SIZE_UNITS_MB |= {"gb": 1024, "gib": 1024, "tb": 1024**2, "tib": 1024**2}

CPU = Column(
    (
        "cpu",
        "cpuname",
        "cpumodel",
        "processor",
        "processorname",
        "modelname",
        "model",
        "sku",
        "name",
    )
)
WORKLOAD = Column(("workload", "workloadname", "benchmark", "test", "program", "application"))
SECONDS = Column(("seconds", "secs", *_TIME_NAMES), _TIME_UNITS)
SCORE = Column(("score", "throughput", "rate", "points"))
UNIT = Column(("unit", "units"))
SOCKETS = Column(("sockets", "socketcount", "chips"))
CORES = Column(("cores", "corecount", "totalcores", "cpucores", "ofcores", "enabledcores"))
THREADS = Column(("threads", "threadcount", "totalthreads", "ofthreads", "vcpus", "enabledthreads"))
L3_MB = Column(("l3mb", "l3", "l3cache", "cache", "llc"), SIZE_UNITS_MB)
MICROARCHITECTURE = Column(("microarchitecture", "uarch", "codename"))


_SUMMARY = r"(grand )?totals?:?|sum|average|mean|median|geomean"


def read_cpu_sheet(file: InputFile, is_header: IsHeader) -> tuple[Sheet, list[Rejection]]:
    """A table with a CPU on each row, and the rows of totals that were left out of it."""
    sheet = read_sheet(file, is_header)
    if not CPU.is_in(sheet.headings) or sheet.cells.empty:
        return sheet, []
    cells, names, headings = sheet.cells, sheet.text(CPU), sheet.headings
    if pd.isna(names.iloc[0]) and not cells.iloc[0].str.contains(r"\d").any():
        units = [unit.strip("()[]-") for unit in cells.iloc[0]]
        headings = [
            f"{heading} ({unit})" if unit and "(" not in heading else heading
            for heading, unit in zip(headings, units, strict=True)
        ]
        cells = cells.iloc[1:]
    labels = names.fillna(sheet.cells[0])[cells.index]
    summary = labels.str.fullmatch(_SUMMARY, case=False).astype(bool)
    left_out = [Rejection("a row of totals", 1, sheet.place(row)) for row in cells.index[summary]]
    return replace(sheet, headings=headings, cells=cells[~summary]), left_out


def cpu_names(sheet: Sheet) -> pd.Series:
    names = sheet.text(CPU)
    sheet.refuse(names.isna(), lambda _: "names no CPU. Fill in its name, or remove the row.")
    return names


def seconds(sheet: Sheet) -> pd.Series:
    """The times in seconds. A column `unit` counts where their heading names no unit."""
    times, units = sheet.numbers(SECONDS), sheet.text(UNIT).str.lower()
    if SECONDS.unit_in(sheet.heading(SECONDS)):
        return times
    factors = units.map(SECONDS.units).astype(float)
    sheet.refuse(
        times.notna() & units.notna() & factors.isna(),
        lambda row: f"{units[row]!r} is no unit of time. Write s, ms, min or h.",
    )
    return times * factors.fillna(1)


def positive(sheet: Sheet, values: pd.Series, what: str) -> pd.Series:
    sheet.refuse(
        values <= 0,
        lambda row: f"{what} is {values[row]:g}, but must be above 0. Correct or remove the row.",
    )
    return values


def within(sheet: Sheet, column: Column, low: float, high: float) -> pd.Series:
    """The column's numbers. The range is there to catch a wrong unit."""
    values = sheet.numbers(column)
    sheet.refuse(
        (values < low) | (values > high),
        lambda row: (
            f"{sheet.heading(column)} is {values[row]:g}, outside {low:g} to {high:g}. "
            "Correct the value or its unit, or leave the cell empty."
        ),
    )
    return values


def counts(sheet: Sheet, column: Column) -> pd.Series:
    values = within(sheet, column, 1, 100_000)
    sheet.refuse(
        values % 1 > 0,
        lambda row: f"{sheet.heading(column)} is {values[row]:g}. Write a whole number.",
    )
    return values


def machine_sizes(sheet: Sheet) -> pd.DataFrame:
    """The sockets, cores and threads of each row's whole machine; missing where not given."""
    sizes = pd.DataFrame({c.headings[0]: counts(sheet, c) for c in (SOCKETS, CORES, THREADS)})
    sheet.refuse(
        sizes.cores < sizes.sockets,
        lambda _: "has fewer cores than sockets. Give the cores of the whole machine.",
    )
    return sizes
