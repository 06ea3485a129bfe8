"""The user's own table of CPUs, with any of their specifications and prices."""

import re
import warnings
from collections.abc import Callable
from math import nan

import pandas as pd

from corecast.readers.base import Format, Reading
from corecast.readers.catalogs import fields
from corecast.readers.catalogs.table import listing
from corecast.readers.input_file import InputFile
from corecast.readers.tabular import columns
from corecast.readers.tabular.money import Prices, is_price, prices_in
from corecast.readers.tabular.sheet import Column, Sheet, has_header

_BASE = ("baseghz", "base", "baseclock", "basefrequency", "ghz", "mhz", "clock", "frequency")
_TURBO = ("turboghz", "turbo", "boost", "turboclock", "boostclock", "turbofrequency", "maxturbo")
_BANDWIDTH = ("memorybandwidthgbs", "memorybandwidth", "bandwidth")
_LOAD = ("loadw", "loadpower", "turbopower", "maxturbopower", "maximumturbopower", "ppt")

CPU_USD = (5, 100_000)
"""No CPU costs less or more."""

_COUNTS = {
    "cores": Column(columns.CORES.headings + columns.CORES_PER_SOCKET.headings),
    "threads": Column((*columns.ANY_THREADS.headings, "threadspersocket", "threadspercpu")),
    "memory_channels": Column(("memorychannels", "channels")),
    "max_sockets": Column(("maxsockets",)),
}
# Each with the range outside which its unit must be wrong.
_NUMBERS = {
    "efficient_cores": (Column(("efficientcores", "ecores")), 0, 10_000),
    "base_ghz": (Column(_BASE, "GHz"), 0.1, 10),
    "turbo_ghz": (Column(_TURBO, "GHz"), 0.1, 10),
    "l3_mb": (columns.L3_MB, 0, 4096),
    "memory_bandwidth_gbs": (Column(_BANDWIDTH, "GB/s"), 0.5, 20_000),
    "tdp_w": (Column(("tdpw", "tdp", "power", "watts"), "W"), 0.1, 5000),
    "load_w": (Column(_LOAD, "W"), 0.1, 5000),
}
_FLAGS = {
    "ecc": Column(("ecc",)),
    "turbo_boost": Column(("turboboost",)),
    "hyper_threading": Column(("hyperthreading", "smt")),
}
_VENDOR = Column(("vendor", "manufacturer"))
_SEGMENT = Column(("segment",))
_SOCKET = Column(("socket", "cpusocket"))
_LAUNCH = Column(("launchyear", "launch", "launchdate", "released", "releasedate", "year"))
_ISA = Column(("isalevel", "isa", "extensions"))
_MEMORY = Column(("memorygeneration", "memorytype"))

_SPECIFYING = (*(column for column, _, _ in _NUMBERS.values()), *_FLAGS.values(), _SEGMENT, _LAUNCH)
_SPECIFYING += (_ISA, _MEMORY, _COUNTS["memory_channels"], _COUNTS["max_sockets"])
_ALL = (*_SPECIFYING, *_COUNTS.values(), columns.CPU, columns.MICROARCHITECTURE, _VENDOR)


def describes_cpus(headings: list[str]) -> bool:
    """Whether a heading is one that catalogs have and a machine's description does not need."""
    specifying = any(column.is_in(headings) for column in _SPECIFYING)
    return specifying or any(map(is_price, headings))


def is_header(headings: list[str]) -> bool:
    general = (_COUNTS["cores"], columns.MICROARCHITECTURE, _SOCKET)
    described = describes_cpus(headings) or any(column.is_in(headings) for column in general)
    return columns.CPU.is_in(headings) and described


def read(file: InputFile) -> Reading:
    return parse(columns.read_cpu_sheet(file, is_header))


def parse(sheet: Sheet) -> Reading:
    """The sheet as a LISTING table."""
    sheet, totals = columns.cpu_rows(sheet)
    if sheet.cells.empty:
        raise sheet.error("has no rows below its header. Add one row for each CPU.")
    prices = prices_in(sheet, rents=False)
    names, sockets = columns.cpu_names(sheet)
    sheet.refuse(
        sockets > 1,
        lambda _: "names several CPUs at once. Give the name, price and specifications of one.",
    )
    values = {
        "cpu": names,
        "vendor": sheet.text(_VENDOR),
        "microarchitecture": sheet.text(columns.MICROARCHITECTURE),
        "segment": _worded(
            sheet, _SEGMENT, fields.segment_of, "server, desktop, mobile or embedded"
        ),
        "launch_year": _launch_years(sheet),
        "isa_level": _worded(sheet, _ISA, _or_level(fields.isa_level), "SSE4.2, AVX2 or AVX-512"),
        "memory_generation": _worded(sheet, _MEMORY, _or_level(fields.memory_generation), "DDR5"),
        **{name: columns.counts(sheet, column) for name, column in _COUNTS.items()},
        **{name: columns.within(sheet, *number) for name, number in _NUMBERS.items()},
        "price_usd": _to_buy(sheet, prices),
        "socket": sheet.text(_SOCKET).map(fields.socket_of, na_action="ignore"),
        **{name: sheet.flags(column) for name, column in _FLAGS.items()},
    }
    _check_order(sheet, values, "base_ghz", "turbo_ghz")
    _check_order(sheet, values, "cores", "threads")
    _check_order(sheet, values, "efficient_cores", "cores")
    # A column of that name may count the sockets instead.
    used = (*_ALL, _SOCKET) if values["socket"].notna().any() else _ALL
    unused = columns.other_columns(sheet, [*map(sheet.position, used), *prices.columns])
    return Reading(listing(values), columns.remark_on(sheet, unused), totals)


def _to_buy(sheet: Sheet, prices: Prices) -> pd.Series:
    if prices.are_rents:
        raise sheet.error("gives prices for a period. Give what a CPU costs to buy.")
    sheet.refuse(
        prices.usd.notna() & ~prices.usd.between(*CPU_USD),
        lambda row: f"no CPU costs ${prices.usd[row]:,g}. Correct the price, or leave it out.",
    )
    return prices.usd


def _check_order(sheet: Sheet, values: dict[str, pd.Series], low: str, high: str) -> None:
    sheet.refuse(values[high] < values[low], lambda _: f"{high} is below {low}. Correct one.")


def _worded(sheet: Sheet, column: Column, parse: Callable[[str], object], forms: str) -> pd.Series:
    text = sheet.text(column)
    values = text.map(parse, na_action="ignore")
    sheet.refuse(
        text.notna() & values.isna(),
        lambda row: f"{sheet.heading(column)} is {text[row]!r}. Write it as {forms}.",
    )
    return values


def _or_level(parse: Callable[[str], float]) -> Callable[[str], float]:
    return lambda text: float(text[0]) if re.fullmatch(r"[1-7]([.,]0+)?", text) else parse(text)


def _launch_years(sheet: Sheet) -> pd.Series:
    # One date such as 24/02/2020 settles the order of day and month for its whole column.
    numbers = sheet.text(_LAUNCH).str.extract(r"^(\d\d?)[/-](\d\d?)[/-]").astype(float)
    day_first, month_first = (numbers > 12).any()
    orders = (False, True) if day_first == month_first else (bool(day_first),)
    forms = "2024, Q3 2024 or 2024-07-15"
    return _worded(sheet, _LAUNCH, lambda text: _launch_year(text, orders), forms)


def _launch_year(text: str, day_first: tuple[bool, ...]) -> float:
    if re.fullmatch(r"(19|20)\d\d([.,]\d+)?", text):
        return float(text.replace(",", "."))
    if re.search(r"\dQ|Q\d", text, re.IGNORECASE):
        return fields.launch_year(text)
    if re.fullmatch(r"[3-5]\d{4}", text):  # a spreadsheet's count of days
        text = str(pd.Timestamp("1899-12-30") + pd.Timedelta(days=int(text)))
    if not re.search(r"(19|20)\d\d|\d+\W\w+\W\d\d$", text):
        return nan
    orders = (False,) if re.match(r"\d{4}", text) else (True,) if "." in text else day_first
    with warnings.catch_warnings(action="ignore"):
        dates = [pd.to_datetime(text, dayfirst=first, errors="coerce") for first in orders]
    quarters = {date.year + (date.quarter - 1) / 4 for date in dates}
    return quarters.pop() if len(quarters) == 1 else nan


FORMAT = Format(
    "your own table of CPUs (cpu, and specifications or price)",
    "catalogs",
    lambda file: has_header(file, is_header),
    read,
)
