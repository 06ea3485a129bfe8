"""The columns that users' own tables share, and the checks on their values."""

import pandas as pd

from corecast.readers.sheet import Column, Sheet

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
SOCKETS = Column(("sockets", "socketcount", "chips"))
CORES = Column(("cores", "corecount", "totalcores", "cpucores", "ofcores", "enabledcores"))
THREADS = Column(("threads", "threadcount", "totalthreads", "ofthreads", "vcpus", "enabledthreads"))
L3_MB = Column(("l3mb", "l3", "l3cache", "cache", "llc"), SIZE_UNITS_MB)
MICROARCHITECTURE = Column(("microarchitecture", "uarch", "codename"))


def cpu_names(sheet: Sheet) -> pd.Series:
    names = sheet.text(CPU)
    sheet.refuse(names.isna(), lambda _: "names no CPU. Fill in its name, or remove the row.")
    return names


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
            f"{column.headings[0]} is {values[row]:g}, outside {low:g} to {high:g}. "
            "Correct the value or its unit, or leave the cell empty."
        ),
    )
    return values


def counts(sheet: Sheet, column: Column) -> pd.Series:
    values = within(sheet, column, 1, 100_000)
    sheet.refuse(
        values % 1 > 0,
        lambda row: f"{column.headings[0]} is {values[row]:g}. Write a whole number.",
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
