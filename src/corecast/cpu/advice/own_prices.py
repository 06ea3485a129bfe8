"""The user's own prices in place of the listed ones."""

import numpy as np
import pandas as pd

from corecast.cpu.advice.answers import Remark
from corecast.cpu.advice.market import Market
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
_REMEDIES = {
    False: "Write what its CPUs cost to buy, without a thousands separator.",
    True: "Name its period, as in `price per month`, or correct it.",
}


def with_prices(
    market: Market, sources: list[Source], cloud: bool, remarks: list[Remark]
) -> Market:
    """A later file wins. In a question on the `cloud`, a rent for a CPU is that of its instance."""
    listed = market
    for source in sources:
        table = source.runs.dropna(subset="price_usd")
        table = table.drop_duplicates(["cpu", "sockets", "price_usd"], ignore_index=True)
        if table.empty:
            continue
        machines = placed(
            listed,
            table.assign(cores=np.nan),
            remarks,
            cloud and source.rents and not source.instances,
        )
        rows, each = machines["row"].to_numpy(), table["price_usd"] / machines["sockets"]
        rented, names = machines["instance"].notna(), machines["instance"].fillna(machines["cpu"])
        if source.rents and not source.instances and not rented.all():
            raise InputError(
                f"{where(table[~rented].iloc[0])}: is a price to rent a CPU. Name the instance."
            )
        if (differs := ~np.isclose(each, each.groupby(rows).transform("first"))).any():
            raise InputError(
                f"{where(table[differs].iloc[0])}: is a second price for {names[differs].iloc[0]}. "
                "A price is that of all CPUs in its row. Keep one."
            )
        usual, least, most = _plausible(listed, machines)
        if (odd := (each < least) | (each > most)).any():
            at = odd.idxmax()
            beside = f", where ${usual[at]:,.5g} is usual" if usual[at] > 0 else ""
            raise InputError(
                f"{where(table.iloc[at])}: ${each[at]:,g}{' an hour' * int(rented[at])} is no "
                f"plausible price for {names[at]}{beside}. {_REMEDIES[rented[at]]}"
            )
        market = market.with_prices(
            rows,
            price_usd=each.mask(rented).to_numpy(),
            price_usd_per_hour=each.where(rented).to_numpy(),
            price_kind="own",
            price_date=None,
            price_region=None,
            own_over_listed=(
                each / machines["price_usd"].fillna(machines["price_usd_per_hour"])
            ).to_numpy(),
        )
    return market


def _plausible(market: Market, machines: pd.DataFrame) -> tuple[pd.Series, pd.Series, pd.Series]:
    """The usual, the least and the most. Beyond them is another period, or a wrong mark."""
    rented, hourly = machines["instance"].notna(), machines["price_usd_per_hour"]
    per_vcpu = (market.table["price_usd_per_hour"] / market.table["vcpus"]).median()
    usual = machines["price_usd"].where(machines["price_kind"].isin(["list", "street"]))
    usual = usual.fillna(hourly).fillna(per_vcpu * machines["vcpus"])
    is_old = market.newest - machines["launch_year"] > _YEARS_NEW
    least = usual.mask(is_old) * _LEAST
    most = usual * _MOST * np.where(hourly.isna() & machines["gpu"].eq(True), _ACCELERATORS, 1)
    return usual, least.where(rented, np.fmax(least, CPU_USD[0])), np.fmin(most, CPU_USD[1])
