"""The user's own tables of instances: their results, one a row, and their hourly prices."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace

import pandas as pd

from corecast.readers.base import Reading, Rejection, UnusableFileError
from corecast.readers.input_file import InputFile
from corecast.readers.measurements.layout import MEMORY_GB, PARALLEL, SUITE, WORKLOAD
from corecast.readers.tabular import columns
from corecast.readers.tabular.currencies import DOLLARS, currency_of, foreign_currency_in
from corecast.readers.tabular.sheet import Column, Sheet, has_header, plain

INSTANCE = Column(("instance", "instancetype", "instancename", "machinetype", "vmsize"))

_PROVIDER = Column(("provider", "cloud", "cloudprovider"))
_SCORE, _SECONDS = Column(("score",)), Column(("seconds", "time", "runtime"), "s")
_HOURLY = [
    f"{price}{hour}"
    for price in ("priceusd", "price$", "price", "usd", "$", "costusd", "cost")
    for hour in ("perhour", "hour", "perh", "hr", "h")
]
_ANY_PERIOD = ("priceusd", "price")
_PRICE = Column((*_HOURLY, "hourlyprice", "hourlypriceusd", *_ANY_PERIOD), DOLLARS)
_REGION, _DATE = Column(("priceregion", "region")), Column(("pricedate", "date"))
_ARCHITECTURE = Column(("architecture", "arch"))
_TEXTS = {
    "family": Column(("family", "instancefamily")),
    "cpu": columns.SURE_CPU,
    "microarchitecture": columns.MICROARCHITECTURE,
}
_FLAGS = {name: Column((plain(name),)) for name in ("burstable", "gpu", "bare_metal")}
_ARCHITECTURES = dict.fromkeys(("x8664", "amd64", "x64", "x86"), "x86_64")
_ARCHITECTURES |= dict.fromkeys(("arm64", "aarch64", "arm"), "arm64")
_PROVIDERS = {"amazon": "aws", "ec2": "aws", "google": "gcp", "googlecloud": "gcp"}
_PROVIDERS |= {"microsoft": "azure", "microsoftazure": "azure", "hcloud": "hetzner"}
_OF_PRICES = (INSTANCE, _PROVIDER, _PRICE, _REGION, _DATE)
_OF_RESULTS = [*_OF_PRICES, SUITE, WORKLOAD, PARALLEL, _SCORE, _SECONDS, _ARCHITECTURE, MEMORY_GB]
_OF_RESULTS += (columns.THREADS, columns.CORES, *_TEXTS.values(), *_FLAGS.values())


def read_own_results(file: InputFile) -> Reading:
    """A row for each score, with what the row says about its instance and its price."""
    sheet, totals = _sheet(
        file,
        lambda h: (
            _PROVIDER.is_in(h) and WORKLOAD.is_in(h) and (_SCORE.is_in(h) or _SECONDS.is_in(h))
        ),
        "is not under PROVIDER/INSTANCE/TOOL/ as in Spare Cores' data, and is no table with the "
        "columns instance, provider, vcpus, workload, and score or seconds.",
    )
    seconds = columns.within(sheet, _SECONDS, 1e-12, 1e9)
    table = _prices(sheet).assign(
        **{name: sheet.text(column) for name, column in _TEXTS.items()},
        **{name: sheet.flags(column) for name, column in _FLAGS.items()},
        architecture=_architectures(sheet),
        vcpus=columns.counts(sheet, columns.THREADS),
        cores=columns.counts(sheet, columns.CORES),
        memory_gb=columns.within(sheet, MEMORY_GB, 0.1, 1e6),
        suite=sheet.text(SUITE).fillna("own"),
        workload=sheet.text(WORKLOAD),
        parallel=sheet.flags(PARALLEL),
        score=columns.within(sheet, _SCORE, 1e-12, 1e18).fillna(1 / seconds),
    )
    sheet.refuse(table.provider.isna(), lambda _: "names no provider. Fill it in.")
    sheet.refuse(table.workload.isna(), lambda _: "names no workload. Fill it in.")
    sheet.refuse(table.cores > table.vcpus, lambda _: "has more cores than vCPUs. Correct one.")
    for name in ("vcpus", "cores", "memory_gb", "architecture", *_TEXTS, *_FLAGS):
        _check_agreement(sheet, table, name)
    _check_agreement(sheet, table, "price_usd_per_hour")
    single = table.workload.str.contains("single|serial", case=False)
    table["parallel"] = table.parallel.fillna((~single).astype(float)).astype(bool)
    return Reading(table, _remarks(sheet, _OF_RESULTS), totals)


def read_own_prices(file: InputFile) -> Reading:
    """`provider` is missing where the table does not give it."""
    sheet, totals = _sheet(
        file,
        _PRICE.is_in,
        "is neither AWS's nor Google's price list, nor a table with the columns instance and "
        "price_usd_per_hour.",
    )
    table = _prices(sheet)
    _check_agreement(sheet, table, "price_usd_per_hour")
    blank = table.price_usd_per_hour.isna()
    rejected = columns.left_out(sheet, blank, "the cell for the price is empty")
    return Reading(table[~blank], _remarks(sheet, _OF_PRICES), totals + rejected)


def _sheet(
    file: InputFile, has_rest: Callable[[list[str]], bool], otherwise: str
) -> tuple[Sheet, list[Rejection]]:
    def is_header(headings: list[str]) -> bool:
        return INSTANCE.is_in(headings) and has_rest(headings)

    if not has_header(file, is_header):
        raise UnusableFileError(file, otherwise)
    sheet = columns.read_cpu_sheet(file, is_header)
    # The rows of units and of totals are told by the column of names, which is known as `cpu`.
    at, headings = sheet.position(INSTANCE), sheet.headings
    masks = ["cpu" if place == at else "" for place in range(len(headings))]
    rows, totals = columns.cpu_rows(replace(sheet, headings=masks))
    units = (text.removeprefix(mask) for text, mask in zip(rows.headings, masks, strict=True))
    headings = [heading + unit for heading, unit in zip(headings, units, strict=True)]
    return replace(rows, headings=headings), totals


def _prices(sheet: Sheet) -> pd.DataFrame:
    names, providers = sheet.text(INSTANCE), sheet.text(_PROVIDER).str.lower()
    sheet.refuse(names.isna(), lambda _: "names no instance. Fill it in, or remove the row.")
    prices = columns.within(sheet, _PRICE, 1e-4, 2000)
    if prices.notna().any():
        _check_unit(sheet)
    return pd.DataFrame(
        {
            "instance": names,
            "provider": providers.str.replace(" ", "").map(_PROVIDERS).fillna(providers),
            "price_usd_per_hour": prices,
            "price_region": sheet.text(_REGION),
            "price_date": _dates(sheet),
        }
    )


def _check_unit(sheet: Sheet) -> None:
    """The cells and their heading are checked as they are read."""
    at = sheet.position(Column(("currency",)))
    stated = [] if at is None else sheet.text_at(at).dropna().unique()
    foreign = next((cell for cell in stated if currency_of(cell) != DOLLARS), None)
    if money := foreign or foreign_currency_in(sheet.title):
        raise sheet.error(f"gives prices in {money}, not in US dollars. Convert them.")
    says_hour = plain(sheet.heading(_PRICE)) not in _ANY_PERIOD
    if not says_hour and re.search(r"(?i)month|/mo\b|year|annual|daily|per day", sheet.title):
        raise sheet.error("its title names another period. Give the prices by the hour.")


def _dates(sheet: Sheet) -> pd.Series:
    text = sheet.text(_DATE)
    iso = text.map({cell: _iso_date(cell) for cell in text.dropna().unique()})
    sheet.refuse(
        text.notna() & iso.isna(),
        lambda row: f"the date {text[row]!r} is unclear. Write it as 2026-08-31.",
    )
    return iso


def _iso_date(cell: str) -> str | None:
    """None if the day and the month could be swapped."""
    if iso := re.match(r"(\d{4}-(?:0[1-9]|1[0-2])(?:-[0-3]\d)?)(?:$|[ T])", cell):
        return iso[1]
    if not re.search(r"\b20\d\d\b", cell[:40]):
        return None
    first, second = (
        pd.to_datetime(cell[:40], format="mixed", dayfirst=dayfirst, errors="coerce")
        for dayfirst in (False, not cell[:4].isdecimal())
    )
    return f"{first:%Y-%m-%d}" if first == second else None


def _architectures(sheet: Sheet) -> pd.Series:
    text = sheet.text(_ARCHITECTURE)
    known = text.map(plain, na_action="ignore").map(_ARCHITECTURES)
    sheet.refuse(
        text.notna() & known.isna(),
        lambda row: f"the architecture is {text[row]!r}. Write x86_64 or arm64.",
    )
    return known


def _check_agreement(sheet: Sheet, table: pd.DataFrame, name: str) -> None:
    instance = [table.provider.fillna(""), table.instance.str.lower()]
    first = table[name].groupby(instance).transform("first")
    sheet.refuse(
        table[name].notna() & (table[name] != first),
        lambda row: (
            f"gives {table.instance[row]} another {name} than an earlier row does "
            f"({table[name][row]}, not {first[row]}). Keep one."
        ),
    )


def _remarks(sheet: Sheet, used: Iterable[Column]) -> list[str]:
    return columns.remark_on(sheet, columns.other_columns(sheet, map(sheet.position, used)))
