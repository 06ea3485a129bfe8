"""From what a caller gives the advice functions to a market, measurements and machines."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd

from corecast.api import advisors
from corecast.cpu.advice.advisor import Advisor
from corecast.cpu.advice.cloud_market import CloudMarket
from corecast.cpu.advice.cpu_market import CpuMarket
from corecast.cpu.advice.placing import placed
from corecast.cpu.data.catalog import is_specified, read_specifications, specifications_from
from corecast.errors import InputError
from corecast.readers.measurements.cpu_list import parse_cpu_list, read_cpu_list
from corecast.readers.measurements.own_table import parse_measurements, read_measurements
from corecast.readers.measurements.prices import read_prices
from corecast.readers.measurements.workloads import choose, parse_weights

Table: TypeAlias = str | Path | pd.DataFrame
Runs: TypeAlias = Table | Sequence[str | Path]
Names: TypeAlias = Table | Sequence[str] | Sequence[Path]
Workloads: TypeAlias = str | Sequence[str] | Mapping[str, float] | None
_NAMES_JUDGED = 20


def open_advisor(results: str | Path | None) -> tuple[Advisor, list[str]]:
    opened = advisors.open_advisor(results)
    advisor, results = opened.advisor, opened.folder
    old = (
        f"{results} was built by corecast 0.1, which averaged some unlike runs and knew no real "
        f"programs. For better answers, run `{opened.rebuild}`."
    )
    synthetic = "Synthetic example data: none of these machines exists."
    remarks = [synthetic] * advisor.synthetic + [old] * advisor.migrated
    if change := opened.change:
        remarks.append(
            f"{results}: the advisor is older than its data ({change}), so this answer is out of "
            f"date. Run `{opened.rebuild}`."
        )
    return advisor, remarks


def read_runs(given: Runs, workload: Workloads, remarks: list[str]) -> tuple[pd.DataFrame, str]:
    """The runs of one workload or mix, and what messages call them."""
    if isinstance(given, pd.DataFrame):
        label, runs = "measurements", parse_measurements(given)
    else:
        paths = [given] if isinstance(given, str | Path) else list(given)
        runs = read_measurements(paths)
        label = str(paths[0]) + f" and {len(paths) - 1} more" * (len(paths) > 1)
    if workload is not None and not isinstance(workload, Mapping):
        workload = parse_weights([workload] if isinstance(workload, str) else workload)
    runs = choose(runs, workload or None)
    remarks += runs.attrs.pop("remarks")
    return runs, label


def read_names(given: Names | None, label: str) -> pd.DataFrame | None:
    """A string or a path is a file, as are several paths. Several strings are names."""
    if given is None or isinstance(given, pd.DataFrame):
        return None if given is None else parse_cpu_list(given, label)
    if isinstance(given, str | Path):
        return read_cpu_list(given)
    if len(given) and all(isinstance(one, Path) for one in given):
        return read_cpu_list(list(given))
    return parse_cpu_list(pd.DataFrame({"cpu": list(given)}), label)


def market_for(
    advisor: Advisor, cloud: bool, *tables: pd.DataFrame | None
) -> CpuMarket | CloudMarket:
    """Instances where asked for, or where a table has a column of them or mostly their names."""
    for table in tables:
        if table is not None and not cloud:
            names = table["file_name"].fillna(table["cpu"]).drop_duplicates()
            known = [_is_of_the_cloud(advisor, name) for name in names[:_NAMES_JUDGED]]
            cloud = table.attrs["instances"] or 2 * sum(known) > len(known)
    return advisor.cloud_market() if cloud else advisor.cpus


def _is_of_the_cloud(advisor: Advisor, name: str) -> bool:
    """An instance type, or a CPU such as Graviton3 that is known only from instances."""
    if advisor.cloud is None or advisor.cloud.index.matches(name):
        return advisor.cloud is not None
    return not advisor.cpus.index.matches(name) and bool(advisor.cloud.index.usual_on(name, 4))


def with_unreleased(market: CpuMarket, specs: Table, remarks: list[str]) -> CpuMarket:
    if isinstance(specs, pd.DataFrame):
        label, rows = "specs", specifications_from(specs, "specs", market.table)
    else:
        label, rows = str(specs), read_specifications(specs, market.table)
    remarks += [f"{label}: {remark}" for remark in rows.attrs.pop("remarks")]
    if len(known := rows["cpu"][rows["cpu"].isin(market.table["cpu"])]):
        raise InputError(
            f"{label}: {known.iloc[0]} is already in the catalog. Ask for it by name, or rename it."
        )
    if len(vague := rows["cpu"][~is_specified(rows)]):
        raise InputError(f"{label}: {vague.iloc[0]} needs at least `cores` and a clock. Add them.")
    if len(twice := rows["cpu"][rows.duplicated("cpu") & ~rows.duplicated()]):
        raise InputError(f"{label}: {twice.iloc[0]} is there twice. Give each design its own name.")
    return market.with_unreleased(rows.drop_duplicates("cpu"))


def with_prices(
    market: CpuMarket | CloudMarket,
    priced: Sequence[pd.DataFrame | None],
    prices: Table | None,
    remarks: list[str],
) -> CpuMarket | CloudMarket:
    """With the user's prices: those in the `priced` tables, then those of the price list."""
    tables = [table.dropna(subset="price_usd") for table in priced if table is not None]
    if prices is not None:
        tables.append(listed := read_prices(prices))
        remarks += listed.attrs.pop("remarks")
        if listed.attrs["per_hour"] and not isinstance(market, CloudMarket):
            raise InputError(f"{listed['place'].iloc[0]}: is a price for an hour. Add --cloud.")
    for table in (table for table in tables if len(table)):
        machines = placed(market, table, remarks)
        rows, cloud = machines["row"].to_numpy(), isinstance(market, CloudMarket)
        each = pd.Series(table["price_usd"].to_numpy() / machines.get("sockets", 1))
        if (differs := ~np.isclose(each, each.groupby(rows).transform("first"))).any():
            at = differs.argmax()
            raise InputError(
                f"{table['place'].iloc[at]}: is a second price for {machines[market.name][at]}. "
                "A price is that of all CPUs in its row. Keep one."
            )
        column = "price_usd_per_hour" if cloud else "price_usd"
        source = {"price_region": None} if cloud else {"price_kind": "own"}
        market = market.with_prices(rows, **{column: each.to_numpy(), "price_date": None, **source})
    return market
