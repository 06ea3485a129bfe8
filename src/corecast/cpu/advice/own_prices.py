"""The user's own prices in place of the listed ones."""

from dataclasses import replace

import numpy as np
import pandas as pd

from corecast.cpu.advice.answers import Remark, RowsLeftOut
from corecast.cpu.advice.market import Market
from corecast.cpu.advice.placing import placed
from corecast.cpu.advice.rents import Terms, with_rents
from corecast.cpu.data.instance_prices import matched, with_region_codes
from corecast.errors import InputError, some_of
from corecast.readers.base import Rejection
from corecast.readers.catalogs.own_table import CPU_USD
from corecast.readers.cloud.prices.table import OWN, PRICES
from corecast.readers.measurements.source import Source, where
from corecast.tables import conform

_LEAST, _MOST = 1 / 50, 15
"""Times the listed price. Spot prices go down to a tenth, and a day costs 24 hours."""
_ACCELERATORS = 10
"""How much more than usual a vCPU may cost beside GPUs."""
_YEARS_NEW = 5
"""After so many, a second-hand CPU may cost next to nothing."""
_TERMS = ["price_region", "price_kind", "price_date"]
_REMEDIES = {
    False: "Write what its CPUs cost to buy, without a thousands separator.",
    True: "Name its period, as in `price per month`, or correct it.",
}


def with_prices(
    market: Market, sources: list[Source], cloud: bool, terms: Terms, remarks: list[Remark]
) -> Market:
    """A later file wins. In a question on the `cloud`, a rent for a CPU is that of its instance."""
    listed, rents = market, []
    for source in sources:
        if source.is_list:
            source = _of_known_types(listed, source, remarks)
        if source.is_list and "place" not in source.table:  # nobody has typed it
            offers = source.table
        elif source.runs["price_usd"].notna().any():
            own = _checked(listed, source, cloud, remarks)
            offers, cpus = own.dropna(subset="instance"), own[own["instance"].isna()]
            market = market.with_prices(
                cpus["row"].to_numpy(),
                price_usd=cpus["each"].to_numpy(),
                price_kind=OWN,
                price_date=None,
                own_over_listed=(cpus["each"] / cpus["price_usd"]).to_numpy(),
            )
        else:
            continue
        rents += [conform(offers, PRICES).assign(given=source.label)] * bool(len(offers))
    return with_rents(market, rents, terms, remarks)


def _of_known_types(market: Market, source: Source, remarks: list[Remark]) -> Source:
    """A provider's list has types that nobody has benchmarked, so those are no error."""
    table = source.table.reindex(columns=source.table.columns.union(list(PRICES)))
    table = table.assign(instance=table["cpu"], price_usd_per_hour=table["price_usd"])
    offers = matched(table, market.table.loc[market.is_instance, ["provider", "instance"]])
    if (unknown := offers["instance"].isna()).any():
        names = some_of(table["instance"][unknown].unique()[:2])
        if unknown.all():
            raise InputError(
                f"{source.label}: has only types that the advisor does not know, such as {names}. "
                "Give another list, or check --results."
            )
        gone = Rejection(f"the advisor does not know the type, such as {names}", unknown.sum())
        remarks.append(RowsLeftOut(source.label, gone))
    return replace(source, table=offers.assign(cpu=offers["instance"])[~unknown])


def _checked(market: Market, source: Source, cloud: bool, remarks: list[Remark]) -> pd.DataFrame:
    """The machines of a user's own table, with the price of `each` CPU or instance."""
    table = source.runs.join(
        source.table.reindex(columns=_TERMS).astype(str).reset_index(drop=True)
    )
    table = table.dropna(subset="price_usd")
    table = table.drop_duplicates(["cpu", "sockets", "price_usd", *_TERMS], ignore_index=True)
    by_cpu = source.rents and not source.instances
    machines = placed(market, table.assign(cores=np.nan), remarks, cloud and by_cpu)
    each, rented = table["price_usd"] / machines["sockets"], machines["instance"].notna()
    names = machines["instance"].fillna(machines["cpu"])
    if by_cpu and not rented.all():
        raise InputError(
            f"{where(table[~rented].iloc[0])}: is a price to rent a CPU. Name the instance."
        )
    own = machines.assign(**table[_TERMS], each=each, price_usd_per_hour=each)
    own = with_region_codes(own.drop(columns=["price_currency", "price_rate"]))
    own["price_kind"] = own["price_kind"].fillna(OWN)
    same = own.groupby(["row", "price_region", "price_kind"], dropna=False)["each"]
    if (differs := ~np.isclose(each, same.transform("first"))).any():
        at = differs.argmax()
        remedy = "A price is that of all CPUs in its row. Keep one."
        if rented[at]:
            remedy = "Keep one, or tell them apart by `region` or `pricing` in a file for --prices."
        raise InputError(f"{where(table.iloc[at])}: is a second price for {names[at]}. {remedy}")
    check_plausible(market, machines, table, source.is_list)
    return own


def check_plausible(
    market: Market, machines: pd.DataFrame, table: pd.DataFrame, is_list: bool = False
) -> None:
    """`table` has the `price_usd` that the user gave for each of the `machines`, or none."""
    each, rented = table["price_usd"] / machines["sockets"], machines["instance"].notna()
    names = machines["instance"].fillna(machines["cpu"])
    usual, least, most = _plausible(market, machines)
    if is_list:  # some types have so much memory that only their own price is a guide
        most = most.where(machines["price_usd_per_hour"].notna())
    if (odd := (each < least) | (each > most)).any():
        at = odd.idxmax()
        beside = f", where ${usual[at]:,.5g} is usual" if usual[at] > 0 else ""
        raise InputError(
            f"{where(table.iloc[at])}: ${each[at]:,g}{' an hour' * int(rented[at])} is no "
            f"plausible price for {names[at]}{beside}. {_REMEDIES[rented[at]]}"
        )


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
