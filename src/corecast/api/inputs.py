"""From what a caller gives the advice functions to a market, measurements and machines."""

import math
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike, fspath
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from corecast.api import advisors
from corecast.cpu.advice import answers
from corecast.cpu.advice.answers import Remark
from corecast.cpu.advice.generations import with_generations
from corecast.cpu.advice.instance_index import NO_INSTANCES
from corecast.cpu.advice.market import Market
from corecast.cpu.advice.measured import Measured
from corecast.cpu.advice.merging import merged, refuse_unknown_scans, remarks_on
from corecast.cpu.advice.mix import parse_weights
from corecast.cpu.advice.naming import is_an_instance
from corecast.cpu.advice.own_prices import check_plausible
from corecast.cpu.advice.placing import placed
from corecast.cpu.advice.rents import Terms
from corecast.cpu.data.catalog import is_specified, read_specifications, specifications_from
from corecast.errors import InputError
from corecast.readers.cloud.prices.table import ON_DEMAND, OWN, PRICE
from corecast.readers.cloud.prices.terms import kind_called
from corecast.readers.input_file import InputFile
from corecast.readers.measurements import own_table
from corecast.readers.measurements.inventory import read_inventory
from corecast.readers.measurements.source import Source, where
from corecast.readers.tabular.durations import parse_duration
from corecast.readers.tabular.sheet import Sheet
from corecast.readers.tabular.units import CLOCK_PAIR

Table: TypeAlias = str | Path | pd.DataFrame
Runs: TypeAlias = Table | Sequence[str | Path]
Names: TypeAlias = Table | Sequence[str] | Sequence[Path]
Workloads: TypeAlias = str | Sequence[str] | Mapping[str, float] | None
_TABLES = (".csv", ".tsv", ".txt", ".xlsx", ".gz")


def open_market(results: str | Path | None) -> tuple[Market, list[Remark]]:
    opened = advisors.open_advisor(results)
    remarks: list[Remark] = [answers.Synthetic()] * opened.advisor.synthetic
    remarks += [answers.OldAdvisor(opened.rebuild, None)] * opened.advisor.migrated
    remarks += [answers.OldAdvisor(opened.rebuild, opened.change)] * bool(opened.change)
    return opened.advisor.market, remarks


def read_runs(given: Runs | None) -> list[Source]:
    return list(map(own_table.read_measurements, _tables(given, "measurements")))


def read_names(given: Names | None, label: str) -> list[Source]:
    """A string or a path is a file, as are several paths. Several strings are names."""
    if not isinstance(given, str | PathLike | pd.DataFrame | None) and (
        not len(given) or any(isinstance(one, str) for one in given)
    ):
        given = pd.DataFrame({"cpu": list(given)})
    return list(map(own_table.read_machines, _tables(given, label)))


def read_prices(given: Runs | None, remarks: list[Remark]) -> list[Source]:
    sources = [own_table.read_prices(table) for table in _tables(given, "prices")]
    remarks += [remark for source in sources for remark in remarks_on(source)]
    return sources


def read_current(given: Table | None, remarks: list[Remark]) -> tuple[list[Source], bool]:
    """Today's machines, and whether they are an inventory and not a `NAME[=COUNT]`."""
    if not isinstance(given, str) or Path(given).suffix.lower() in _TABLES or os.path.isfile(given):  # noqa: PTH113
        sources = list(map(read_inventory, _tables(given, "current")))
        remarks += [remark for source in sources for remark in remarks_on(source)]
        return sources, True
    name, has_count, count = given.partition("=")
    if has_count and not re.fullmatch(r" *[1-9]\d{0,6} *", count):
        raise InputError(f"--from is {given!r}. Write a whole count, as in m5.2xlarge=80.")
    (source,) = read_names([name], "--from")
    table = source.table.assign(count=float(count or "nan"), place=None)
    return [replace(source, table=table)], False


def current_machines(market: Market, source: Source, remarks: list[Remark]) -> pd.DataFrame:
    runs, more = source.runs, ["count", "memory_gb", "price_region", "price_kind"]
    count, memory, region, kind = (
        column for _, column in source.table.reindex(columns=more).reset_index(drop=True).items()
    )
    # An inventory's sizes describe its machines, and no run on them.
    machines = placed(market, runs.assign(cores=None, vcpus=None, threads=None), remarks)
    # A row's price is that row's alone: others of its type may be paid for in another way.
    check_plausible(market, machines, runs)
    own, rented = runs["price_usd"] / machines["sockets"], machines["instance"].notna()
    machines.loc[own.notna(), list(PRICE)[1:]] = None
    return machines.assign(
        price_usd=own.where(~rented).fillna(machines["price_usd"]),
        price_usd_per_hour=own.where(rented).fillna(machines["price_usd_per_hour"]),
        price_kind=machines["price_kind"].mask(own.notna(), OWN),
        count=count,
        memory_gb=machines["memory_gb"].fillna(memory),
        region=region.astype(str),
        pricing=kind.astype(str),
        where=[where(run) for run in runs.itertuples()],
    )


def seconds(within: float | str | None) -> float | None:
    """A number is in seconds, and a text is as in `90s`, `1.5 h` or `1m30s`."""
    found = within
    if isinstance(within, str):
        is_bare = re.fullmatch(r" *[\d.]+ *", within)
        # With a part of zero before it, a single number and its unit are a duration too.
        texts = within.strip(), f"0d {within.strip()}{'s' * bool(is_bare)}"
        parsed = next(filter(None, map(parse_duration, texts)), None)
        is_unclear = parsed is None or parsed[1] == CLOCK_PAIR or re.search(r",\d{3}(?!\d)", within)
        found = math.nan if is_unclear or parsed is None else parsed[0]
    if found is not None and not 0 < float(found) < math.inf:
        raise InputError(f"--within is {within!r}. Write a time, such as 90s, 15min or 1h30m.")
    return None if found is None else float(found)


def terms(region: Sequence[str] | str, pricing: str | None, cloud: bool) -> Terms:
    regions = (region,) if isinstance(region, str) else tuple(region)
    if not cloud and (regions or pricing is not None):
        raise InputError("--region and --pricing choose the prices of instances. Add --cloud.")
    return Terms(regions, ON_DEMAND if pricing is None else kind_called(pricing) or pricing)


def with_generations_in(market: Market, sources: list[Source], remarks: list[Remark]) -> Market:
    """A tool's file, or a row, that names its instance needs none."""
    runs = [
        source.runs[["cpu", "file_name", "is_instance"]].drop_duplicates() for source in sources
    ]
    names = (
        run.cpu
        for table in runs
        for run in table.fillna({"file_name": ""}).itertuples()
        if run.is_instance != 1
        and not (
            market.instance_index.matches(run.file_name) or market.cpu_index.matches(run.file_name)
        )
    )
    return with_generations(market, dict.fromkeys(names), remarks)


def machines(
    market: Market, lists: list[Source], cloud: bool | None, remarks: list[Remark]
) -> pd.DataFrame | None:
    """If the user has asked for the `cloud`, a CPU's name stands for its usual instance."""
    if not lists:
        return None
    return placed(market, pd.concat([source.runs for source in lists]), remarks, bool(cloud))


def measured(
    market: Market,
    sources: list[Source],
    workload: Workloads,
    better: str | None,
    needs_scaling: bool,
    remarks: list[Remark],
) -> Measured | None:
    if not isinstance(workload, Mapping):
        texts = [] if workload is None else [workload] if isinstance(workload, str) else workload
        workload = parse_weights(texts)
    if not sources:
        if workload or better:
            option = "--workload chooses among" if workload else "--better speaks of"
            raise InputError(f"{option} your measurements. Without any, use --like.")
        return None
    runs = merged(sources, remarks)
    if not workload:
        refuse_unknown_scans(runs, sources)
    return Measured.of(market, runs, workload, better, needs_scaling, remarks)


def is_about_instances(market: Market, cloud: bool | None, *groups: list[Source]) -> bool:
    """Unless the user says, it is if the first of these `groups` that has any names an instance."""
    if cloud and not market.is_instance.any():
        raise InputError(NO_INSTANCES)
    if cloud is not None or not (sources := next(filter(None, groups), None)):
        return bool(cloud)
    named = pd.concat([source.table.reindex(columns=["file_name", "cpu"]) for source in sources])
    names = named.drop_duplicates().stack().dropna().unique()
    return any(source.instances for source in sources) or any(
        is_an_instance(market, name) for name in names
    )


def with_unreleased(market: Market, specs: Table, remarks: list[Remark]) -> Market:
    cpus = market.table[~market.is_instance]
    if isinstance(specs, pd.DataFrame):
        label, rows = "specs", specifications_from(specs, "specs", cpus)
    else:
        label, rows = fspath(specs), read_specifications(specs, cpus)
    remarks += [answers.OfFile(label, remark) for remark in rows.attrs.pop("remarks")]
    if len(known := rows["cpu"][rows["cpu"].isin(list(market.rows))]):
        raise InputError(
            f"{label}: {known.iloc[0]} is already in the catalog. Ask for it by name, or rename it."
        )
    if len(vague := rows["cpu"][~is_specified(rows)]):
        raise InputError(f"{label}: {vague.iloc[0]} needs at least `cores` and a clock. Add them.")
    if len(twice := rows["cpu"][rows.duplicated("cpu") & ~rows.duplicated()]):
        raise InputError(f"{label}: {twice.iloc[0]} is there twice. Give each design its own name.")
    return market.with_unreleased(rows.drop_duplicates("cpu"))


def _tables(given: Runs | None, label: str) -> list[own_table.Table]:
    """Messages call a DataFrame `label`."""
    if given is None or isinstance(given, pd.DataFrame):
        return [] if given is None else [Sheet.of_frame(given, label)]
    paths = [given] if isinstance(given, str | PathLike) else list(given)
    if not paths:
        raise InputError("No file is given. Name a table, or one file for each machine.")
    return [InputFile(path) for path in dict.fromkeys(fspath(path) for path in paths)]
