"""The user's own prices in US dollars: of CPUs, or of an hour on cloud instances."""

import re
from dataclasses import replace
from pathlib import Path

import pandas as pd

from corecast.readers.base import Rejection
from corecast.readers.catalogs.own_table import CURRENCY, PRICE, check_currency, describes_cpus
from corecast.readers.input_file import InputFile
from corecast.readers.measurements.instances import as_cpu_headings, instances_as_cpus
from corecast.readers.measurements.remarks import remarks_of
from corecast.readers.tabular import columns
from corecast.readers.tabular.sheet import Sheet, has_header, plain

_NEEDS = "needs a column `cpu` or `instance`, and a column `price` in US dollars"
_PER_HOUR = re.compile(
    r"(?: ?/ ?|[ _-]?per[ _-]?| an? |_)(?:hour|hr|h)(?![a-z])\.?|[ _]?hourly(?: rate)?[ _]?", re.I
)
# 1.224 is a thousand dollars for a CPU, but not beside 0.153 or for a c7g.8xlarge.
_SMALL = r"\D*0[.,]\d"
_INSTANCE_NAME = r"(?i)\.(?:\d*x?large|metal)|[a-z\d]-(?:standard|highcpu|highmem)-\d|^standard_"
_COSTS = ("cost", "costusd", "cost$")


def read_prices(source: str | Path | pd.DataFrame) -> pd.DataFrame:
    """Columns `cpu` (or the instance), `sockets`, `price_usd` and `place`; one row a machine.

    Of the table's `attrs`, `instances` says whether it names instances, `per_hour` whether it does
    or calls its prices hourly, and `remarks` what was left out.
    """
    if isinstance(source, pd.DataFrame):
        sheet = Sheet.of_frame(source, "prices")
        if not _is_header(sheet.headings):
            raise sheet.error(f"{_NEEDS}. It has: {', '.join(sheet.headings)}.")
    elif has_header(file := InputFile(source), _is_header):
        sheet = columns.read_cpu_sheet(file, _is_header)
    else:
        raise file.error(f"{_NEEDS}. Put these names above the values, in a CSV, TSV or xlsx file.")
    sheet, instances = instances_as_cpus(sheet)
    sheet, rejected = columns.cpu_rows(sheet)
    if sheet.cells.empty:
        raise sheet.error("has no rows below its header. Add one row for each price.")
    sheet, per_hour = without_hours(sheet, instances)
    machines = columns.machines(sheet)[["cpu", "sockets"]]
    table = machines.assign(price_usd=prices_of(sheet, machines, per_hour))
    if (blank := table.price_usd.isna()).all():
        raise sheet.error(f"holds no price. It {_NEEDS}.")
    rejected += columns.left_out(sheet, blank, "the cell for the price is empty")
    if again := int((twice := table.duplicated() & ~blank).sum()):
        rejected.append(Rejection("the same price again", again, sheet.place(twice.idxmax())))
    used = [*price_positions(sheet), sheet.position(columns.CPU), sheet.position(columns.SOCKETS)]
    unused = columns.remark_on(sheet, columns.other_columns(sheet, used))
    table = table[~(blank | twice)]
    table = table.assign(place=sheet.full_places(table.index)).reset_index(drop=True)
    remarks = remarks_of(sheet.label, unused, rejected)
    table.attrs = {"instances": instances, "per_hour": per_hour, "remarks": remarks}
    return table


def _is_header(headings: list[str]) -> bool:
    # A price in other money counts, so that it can be refused as that.
    named = columns.CPU.is_in(as_cpu_headings(headings))
    return named and describes_cpus([_hourly_heading(text) or text for text in headings])


def _hourly_heading(text: str) -> str | None:
    """`price_usd` for `price_usd_per_hour`; None for any heading but that of a price an hour."""
    rest, found = _PER_HOUR.subn(" ", text[:200])
    rest = re.sub(r"(?i)on[ _-]?demand|\( *\)|\[ *\]| (?=[)\]])", "", rest).strip(" _")
    rest = "price" if plain(rest) == "$" or (not rest and "hourly" in text.lower()) else rest
    is_price = PRICE.is_in([rest]) or PRICE.is_in([f"price {rest}"])
    return rest if found and is_price and "(" not in rest[:1] else None


def job_costs(sheet: Sheet, instances: bool) -> list[int]:
    """Beside instances, a column `cost` is more likely that of the job than a price."""
    return [at for at, text in enumerate(sheet.headings) if instances and plain(text) in _COSTS]


def without_hours(sheet: Sheet, instances: bool) -> tuple[Sheet, bool]:
    """The sheet without the `/h` of its prices, and whether these are for an hour."""
    hourly = [_hourly_heading(text) for text in sheet.headings]
    headings = [bare or text for bare, text in zip(hourly, sheet.headings, strict=True)]
    sheet = replace(sheet, headings=headings)
    if (at := sheet.position(PRICE)) is None:
        return sheet, instances
    bare = sheet.cells[at].map(lambda cell: _PER_HOUR.sub("", cell)).astype(str)
    says, per_hour = bare != sheet.cells[at], instances or bool(hourly[at])
    if says.any() and not per_hour and (silent := ~says & sheet.text_at(at).notna()).any():
        raise sheet.cell_error(at, silent, "is not for an hour, as others are. Use one kind.")
    cells = sheet.cells.copy(deep=False)
    cells[at] = bare
    return replace(sheet, cells=cells), per_hour or bool(says.any())


def price_positions(sheet: Sheet) -> list[int | None]:
    """The columns that `prices_of` reads."""
    at = sheet.position(PRICE)
    return [] if at is None else [at, sheet.position(CURRENCY)]


def prices_of(sheet: Sheet, machines: pd.DataFrame, per_hour: bool) -> pd.Series:
    """Each row's price, where it has one. A machine may have only one."""
    check_currency(sheet)
    if (text := sheet.text(PRICE)).isna().all():
        return pd.Series(float("nan"), index=text.index)
    small = text.str.match(_SMALL, na=False) | machines.cpu.str.contains(_INSTANCE_NAME)
    prices = sheet.numbers(replace(PRICE, whole=not (per_hour or small.any())))
    sheet.refuse(
        prices <= 0,
        lambda row: f"the price is {prices[row]:g}. Write one above 0, or leave the cell empty.",
    )
    keys = machines.assign(cpu=machines.cpu.str.casefold(), sockets=machines.sockets.fillna(1))
    groups = keys.groupby(list(keys), dropna=False).ngroup()
    first = prices.groupby(groups).transform("first")
    sheet.refuse(
        prices.notna() & (prices != first),
        lambda row: (
            f"{sheet.heading(PRICE)!r} is {prices[row]:g} for {machines.cpu[row]}, but "
            f"{first[row]:g} on {sheet.place(prices[groups == groups[row]].first_valid_index())}. "
            "Keep one price."
        ),
    )
    return prices
