"""The user's own prices in place of the listed ones."""

import numpy as np
import pandas as pd

from corecast.cpu.advice.answers import Remark
from corecast.cpu.advice.cloud_market import CloudMarket
from corecast.cpu.advice.cpu_market import CpuMarket
from corecast.cpu.advice.placing import placed
from corecast.errors import InputError
from corecast.readers.catalogs.own_table import CPU_USD
from corecast.readers.measurements.source import Source, where

_LEAST, _MOST = 1 / 50, 15
"""Times the listed price. Spot prices go down to a tenth, and a day costs 24 hours."""
_ACCELERATORS = 10
"""How much more than usual a vCPU may cost beside GPUs."""
_YEARS_NEW = 5
"""After so many, a second-hand CPU may cost next to nothing."""


def with_prices(
    market: CpuMarket | CloudMarket, sources: list[Source], remarks: list[Remark]
) -> CpuMarket | CloudMarket:
    """A later file wins."""
    cloud, listed = isinstance(market, CloudMarket), market
    column = "price_usd_per_hour" if cloud else "price_usd"
    for source in sources:
        table = source.runs.dropna(subset="price_usd")
        table = table.drop_duplicates(["cpu", "sockets", "price_usd"], ignore_index=True)
        if table.empty:
            continue
        if source.rents and not cloud:
            raise InputError(f"{where(table.iloc[0])}: is a price to rent. Add --cloud.")
        machines = placed(listed, table.assign(cores=np.nan, threads=np.nan), remarks)
        rows, each = machines["row"].to_numpy(), table["price_usd"] / machines["sockets"]
        if (differs := ~np.isclose(each, each.groupby(rows).transform("first"))).any():
            at = differs.argmax()
            raise InputError(
                f"{where(table.iloc[at])}: is a second price for {machines[market.name][at]}. "
                "A price is that of all CPUs in its row. Keep one."
            )
        _check_size(listed, machines, each, table)
        market = market.with_prices(
            rows,
            **{column: each.to_numpy(), "price_date": None, "price_kind": "own"},
            **({"price_region": None} if cloud else {}),
            own_over_listed=(each / machines[column]).to_numpy(),
        )
    return market


def _check_size(
    market: CpuMarket | CloudMarket, machines: pd.DataFrame, usd: pd.Series, table: pd.DataFrame
) -> None:
    """A price that is far from the usual one is for another period, or has a wrong mark."""
    if isinstance(market, CloudMarket):
        per_vcpu = (market.table["price_usd_per_hour"] / market.table["vcpus"]).median()
        usual = machines["price_usd_per_hour"].fillna(per_vcpu * machines["vcpus"])
        guessed = machines["price_usd_per_hour"].isna() & machines["gpu"]
        least, most = usual * _LEAST, usual * _MOST * np.where(guessed, _ACCELERATORS, 1)
        period, remedy = " an hour", "Name its period, as in `price per month`, or correct it."
    else:
        usual = machines["price_usd"].where(machines["price_kind"].isin(["list", "street"]))
        is_new = market.newest - machines["launch_year"] <= _YEARS_NEW
        least = np.fmax(usual.where(is_new) * _LEAST, CPU_USD[0])
        most = np.fmin(usual * _MOST, CPU_USD[1])
        period, remedy = "", "Write what its CPUs cost to buy, without a thousands separator."
    if (odd := (usd < least) | (usd > most)).any():
        at = odd.idxmax()
        beside = f", where ${usual[at]:,.5g} is usual" if usual[at] > 0 else ""
        raise InputError(
            f"{where(table.iloc[at])}: ${usd[at]:,g}{period} is no plausible price for "
            f"{machines[market.name][at]}{beside}. {remedy}"
        )
