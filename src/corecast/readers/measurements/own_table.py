"""What the advice reads of a user's files: measurements, lists of machines, and prices."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import pandas as pd

from corecast.readers.cloud.prices.european import NO_RATE, in_dollars
from corecast.readers.cloud.prices.lists import is_price_list, read_price_list
from corecast.readers.cloud.prices.terms import TERMS, terms_of
from corecast.readers.input_file import InputFile
from corecast.readers.measurements import roles
from corecast.readers.measurements.failures import counted_failures
from corecast.readers.measurements.roles import INSTANCE, Role
from corecast.readers.measurements.runs import read_runs
from corecast.readers.measurements.source import Source
from corecast.readers.measurements.tools import tool_of
from corecast.readers.tabular import columns
from corecast.readers.tabular.money import is_price, prices_in
from corecast.readers.tabular.sheet import Sheet, has_header, plain

Table = InputFile | Sheet

_NAMES = "a column `cpu` or `instance`"
_MACHINE = ["cpu", "sockets", "cores", "vcpus", "threads"]


def read_measurements(given: Table) -> Source:
    if isinstance(given, InputFile) and (tool := tool_of(given)):
        return tool.read(given)
    needs = f"{_NAMES}, and either `seconds` (lower is better) or `score` (higher is better)"
    tools = "; or give a file of hyperfine, Google Benchmark, pytest-benchmark or Phoronix"
    runs = read_runs(_sheet(given, roles.is_header, needs, tools))
    sheet, table, instances = runs.sheet, runs.table, runs.roles.instances
    if table.both.any():
        names = " and ".join(repr(m.text) for m in runs.roles.measures)
        raise sheet.error(f"has both a time and a score, {names}. Remove one of the two columns.")
    # Of repeats or workloads that stand side by side, some may be missing.
    sheet.refuse(
        table.value.isna().groupby(level=0).all(),
        lambda _: "has no measurement. Fill it in, or remove the row.",
    )
    blank = columns.left_out(sheet, table.value.isna(), "the cell for the measurement is empty")
    units = [at for at in runs.roles.at(Role.UNIT) if (table.unit != "").any()]
    prices = prices_in(sheet, instances, [*_job_costs(sheet, instances), *units])
    machines = table[_MACHINE][~table.index.duplicated()]
    unused = columns.remark_on(sheet, runs.unused(machines, prices.columns))
    table = table.assign(price_usd=prices.of_rows(machines.sockets)).dropna(subset="value")
    found = Source(sheet.label, table, runs.rejected + blank, unused)
    return replace(
        found, instances=instances, rents=prices.are_rents, failures=counted_failures(sheet)
    )


def read_machines(given: Table) -> Source:
    """From a table with a column of names, from a name on each line, or from a tool's file."""
    if isinstance(given, InputFile):
        if tool := tool_of(given):
            machines = tool.read(given).runs.drop_duplicates([*_MACHINE, "file_name"])
            return Source(given.label, machines.assign(threads=None))
        if not has_header(given, _has_names):
            lines = enumerate(map(str.strip, given.text.splitlines()), start=1)
            names = {number: line for number, line in lines if line and line[0] != "#"}
            given = Sheet(given.label, ["cpu"], pd.Series(names, dtype=str).to_frame(0))
    sheet = _sheet(given, _has_names, _NAMES)
    if sheet.cells.empty:
        raise sheet.error("names no CPU. Write one name on each line.")
    return replace(listed(sheet, are_prices=False), remarks=[])


def read_prices(given: Table) -> Source:
    def is_header(headings: list[str]) -> bool:
        return _has_names(headings) and any(map(is_price, headings))

    if isinstance(given, InputFile) and is_price_list(given):
        return _published(given)
    sheet = _sheet(given, is_header, f"{_NAMES}, and a column `price` in US dollars")
    if sheet.cells.empty:
        raise sheet.error("has no rows below its header. Add one row for each price.")
    found = listed(sheet, are_prices=True)
    if (blank := found.table.price_usd.isna()).all():
        raise sheet.error("holds no price. Fill in the prices, in US dollars.")
    gone = columns.left_out(sheet, blank, "the cell for the price is empty")
    return replace(found, table=found.table[~blank], rejected=found.rejected + gone)


def sheet_of_names(given: Table, further: str) -> Sheet:
    return _sheet(given, _has_names, f"{_NAMES}, and {further}")


def _published(file: InputFile) -> Source:
    reading = read_price_list(file)
    table = in_dollars(reading.table).rename(
        columns={"instance": "cpu", "price_usd_per_hour": "price_usd"}
    )
    if table.price_usd.isna().any():
        raise file.error(f"{NO_RATE}. Convert them, and give a table with `instance` and `price`.")
    return Source(
        file.label,
        table,
        reading.rejected,
        reading.remarks,
        instances=True,
        rents=True,
        is_list=True,
    )


def _sheet(
    given: Table, is_header: Callable[[list[str]], bool], needs: str, or_: str = ""
) -> Sheet:
    if isinstance(given, Sheet):
        if not is_header(given.headings):
            raise given.error(f"needs {needs}. It has: {', '.join(given.headings)}.")
        return given
    if not has_header(given, is_header):
        where = "above the values, in a CSV, TSV or xlsx file"
        raise given.error(f"needs {needs}. Put these names {where}{or_}.")
    return columns.read_cpu_sheet(given, is_header)


def _has_names(headings: list[str]) -> bool:
    return columns.CPU.is_in(headings) or INSTANCE.is_in(headings)


def listed(
    sheet: Sheet, are_prices: bool, no_prices: Sequence[int] = (), read: Sequence[int | None] = ()
) -> Source:
    name, instances = roles.name_column(sheet)
    sheet, rented = roles.with_cpus_among_instances(sheet, name) if instances else (sheet, 0.0)
    sheet, totals = columns.cpu_rows(sheet, name)
    terms = list(map(sheet.position, TERMS)) if instances and are_prices else []
    prices = prices_in(
        sheet, instances, [*_job_costs(sheet, instances and not are_prices), *terms, *no_prices]
    )
    table = columns.machines(sheet, name)
    table = table.assign(
        price_usd=prices.of_rows(table.sockets), file=sheet.label, is_instance=rented
    )
    table["place"] = f"{sheet.row_word} " + table.index.astype(str)
    stated = terms_of(sheet) if terms else table[[]]
    used = [
        name,
        *map(sheet.position, (columns.SOCKETS, roles.SURE_CPU)),
        *prices.columns,
        *terms,
        *read,
    ]
    remarks = columns.remark_on(sheet, columns.other_columns(sheet, used))
    found = Source(
        sheet.label,
        table.join(stated),
        totals,
        remarks,
        instances=instances,
        rents=prices.are_rents,
    )
    # A table with all terms on every row is one of `corecast prices`.
    return replace(found, is_list=bool(terms) and bool(stated.notna().all(axis=None)))


def _job_costs(sheet: Sheet, instances: bool) -> list[int]:
    """Beside instances, a column `cost` is more likely that of the job than a price."""
    costs = ("cost", "costusd", "cost$")
    return [at for at, text in enumerate(sheet.headings) if instances and plain(text) in costs]
