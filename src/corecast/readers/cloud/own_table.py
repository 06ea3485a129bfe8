"""The user's own tables of instances: their results, one a row, and their hourly prices."""

from collections.abc import Callable, Iterable

import pandas as pd

from corecast.readers.base import Reading, UnusableFileError
from corecast.readers.cloud.prices.terms import PROVIDER, TERMS, terms_of
from corecast.readers.input_file import InputFile
from corecast.readers.measurements.roles import (
    INSTANCE,
    MEMORY_GB,
    PARALLEL,
    SUITE,
    Role,
    is_header,
)
from corecast.readers.measurements.runs import read_runs
from corecast.readers.measurements.source import Source
from corecast.readers.results.own_table import as_results
from corecast.readers.tabular import columns
from corecast.readers.tabular.money import is_price, prices_in
from corecast.readers.tabular.sheet import Column, Sheet, has_header, plain

_ARCHITECTURE = Column(("architecture", "arch"))
_TEXTS = {
    "family": Column(("family", "instancefamily")),
    "cpu": columns.SURE_CPU,
    "microarchitecture": columns.MICROARCHITECTURE,
}
_FLAGS = {name: Column((plain(name),)) for name in ("burstable", "gpu", "bare_metal")}
_ARCHITECTURES = dict.fromkeys(("x8664", "amd64", "x64", "x86"), "x86_64")
_ARCHITECTURES |= dict.fromkeys(("arm64", "aarch64", "arm"), "arm64")
_OF_PRICES = (INSTANCE, *TERMS)
_OF_RESULTS = [*_OF_PRICES, SUITE, PARALLEL, _ARCHITECTURE, MEMORY_GB]
_OF_RESULTS += (*_TEXTS.values(), *_FLAGS.values())
_UNUSED = (Role.DESCRIPTION, Role.BY_PRODUCT)


def read_own_results(file: InputFile) -> Reading:
    """A row for each score, with what the row says about its instance and its price."""
    otherwise = (
        "is not under PROVIDER/INSTANCE/TOOL/ as in Spare Cores' data, and is no table with the "
        "columns instance, provider, vcpus, workload, and score or seconds."
    )
    runs = read_runs(_sheet(file, lambda h: PROVIDER.is_in(h) and is_header(h), otherwise))
    sheet = runs.sheet
    table, read = _prices(sheet, runs.roles.at(Role.UNIT))
    table = table.assign(
        **{name: sheet.text(column) for name, column in _TEXTS.items()},
        **{name: sheet.flags(column) for name, column in _FLAGS.items()},
        architecture=_architectures(sheet),
        vcpus=columns.counts(sheet, columns.ANY_THREADS),
        cores=columns.counts(sheet, columns.CORES),
        memory_gb=columns.within(sheet, MEMORY_GB, 0.1, 1e6),
        suite=sheet.text(SUITE).fillna("own"),
        parallel=sheet.flags(PARALLEL),
    )
    sheet.refuse(table.provider.isna(), lambda _: "names no provider. Fill it in.")
    sheet.refuse(table.cores > table.vcpus, lambda _: "has more cores than vCPUs. Correct one.")
    for name in (
        "vcpus",
        "cores",
        "memory_gb",
        "architecture",
        *_TEXTS,
        *_FLAGS,
    ):
        _check_agreement(sheet, table, name)
    blank = columns.left_out(
        sheet, runs.table.value.isna(), "the cell for the measurement is empty"
    )
    rows = runs.table.dropna(subset="value")
    table = table.loc[rows.index].reset_index(drop=True)
    rows = as_results(Source(sheet.label, rows).runs.assign(parallel=table.parallel))
    table = table.assign(
        **rows[["workload", "parallel"]], score=rows.score.fillna(1 / rows.seconds)
    )
    read += [at for at, role in enumerate(runs.roles.of) if role not in _UNUSED]
    return Reading(table, _remarks(sheet, _OF_RESULTS, read), runs.rejected + blank)


def read_own_prices(file: InputFile) -> Reading:
    """`provider` is missing where the table does not give it."""
    sheet = _sheet(
        file,
        lambda headings: any(map(is_price, headings)),
        "is neither a provider's price list, nor a table with the columns instance and "
        "price_usd_per_hour.",
    )
    sheet, totals = columns.cpu_rows(sheet, sheet.position(INSTANCE))
    table, read = _prices(sheet, [])
    blank = table.price_usd_per_hour.isna()
    rejected = columns.left_out(sheet, blank, "the cell for the price is empty")
    return Reading(table[~blank], _remarks(sheet, _OF_PRICES, read), totals + rejected)


def _sheet(file: InputFile, has_rest: Callable[[list[str]], bool], otherwise: str) -> Sheet:
    def fits(headings: list[str]) -> bool:
        return INSTANCE.is_in(headings) and has_rest(headings)

    if not has_header(file, fits):
        raise UnusableFileError(file, otherwise)
    return columns.read_cpu_sheet(file, fits)


def _prices(sheet: Sheet, taken: list[int]) -> tuple[pd.DataFrame, list[int]]:
    """And the positions that the prices were read from."""
    names = sheet.text(INSTANCE)
    sheet.refuse(names.isna(), lambda _: "names no instance. Fill it in, or remove the row.")
    prices = prices_in(sheet, True, [*taken, *map(sheet.position, TERMS)])
    sheet.refuse(
        prices.usd.notna() & ~prices.usd.between(1e-4, 2000),
        lambda row: f"no instance costs ${prices.usd[row]:g} an hour. Name the price's period.",
    )
    table = terms_of(sheet).assign(instance=names, price_usd_per_hour=prices.usd)
    _check_agreement(sheet, table, "price_usd_per_hour", "price_region", "price_kind")
    return table, prices.columns


def _architectures(sheet: Sheet) -> pd.Series:
    text = sheet.text(_ARCHITECTURE)
    known = text.map(plain, na_action="ignore").map(_ARCHITECTURES)
    sheet.refuse(
        text.notna() & known.isna(),
        lambda row: f"the architecture is {text[row]!r}. Write x86_64 or arm64.",
    )
    return known


def _check_agreement(sheet: Sheet, table: pd.DataFrame, name: str, *terms: str) -> None:
    instance = [
        table.instance.str.lower(),
        *(table[key].fillna("") for key in ("provider", *terms)),
    ]
    first = table[name].groupby(instance).transform("first")
    sheet.refuse(
        table[name].notna() & (table[name] != first),
        lambda row: (
            f"gives {table.instance[row]} another {name} than an earlier row does "
            f"({table[name][row]}, not {first[row]}). Keep one."
        ),
    )


def _remarks(sheet: Sheet, used: Iterable[Column], read: list[int]) -> list[str]:
    return columns.remark_on(
        sheet, columns.other_columns(sheet, [*map(sheet.position, used), *read])
    )
