"""What a machine costs to buy and to run: its CPUs, and the platform around them."""

import numpy as np
import pandas as pd

from corecast.cpu.advice.answers import MixedPrices, Platform
from corecast.cpu.data.platforms import load_watts, platform_of
from corecast.facts import facts

_YEARS_ON_SALE = 4
"""After so many, the price that was last seen is a second-hand one."""
_YEARS_LISTED = 8
"""After so many, nobody sells at the list price."""
USD_PER_GB = 10
"""Of memory beyond what a platform comes with."""
_FURTHER_SOCKET = 0.4
"""What each socket after the first adds to the platform, as a share of it."""


def with_costs(
    machines: pd.DataFrame, newest: float, platform_usd: float | None = None
) -> pd.DataFrame:
    """Adds `price` (if current) and `watts` (under load) of all sockets, also with the `platform`.

    An instance's `price` is that of an hour. The `cost` is that, or a CPU's with its platform.

    Ages count from the `newest` launch, not from today, so that a stored advisor keeps its answers.
    Who uses a part of a CPU still buys all of it.
    """
    count, age = machines["sockets"], newest - machines["launch_year"]
    stale = (machines["price_kind"] == "last seen") & ~(age <= _YEARS_ON_SALE)
    stale |= (machines["price_kind"] == "list") & (age > _YEARS_LISTED)
    price, watts = machines["price_usd"] * count, load_watts(machines) * count
    platform = platform_of(machines)
    size = 1 + _FURTHER_SOCKET * (count - 1)
    usd = platform.map(platforms("usd")) * size if platform_usd is None else platform_usd
    return machines.assign(
        price_usd=price,
        tdp_w=machines["tdp_w"] * count,
        load_w=watts,
        platform=platform.where(machines["instance"].isna()),
        price=price.mask(stale).fillna(machines["price_usd_per_hour"]),
        cost=(price.mask(stale) + usd).fillna(machines["price_usd_per_hour"]),
        watts=watts,
        system_usd=price.mask(stale) + usd,
        system_w=watts + platform.map(platforms("watts")) * size,
        # The user's own figure for the platform covers all the memory that it needs.
        fitted_gb=platform.map(platforms("memory_gb")) * count if platform_usd is None else np.inf,
        most_gb=platform.map(platforms("most_memory_gb")) * count,
    )


def memory_usd(machines: pd.DataFrame, gb: pd.Series | float) -> pd.Series:
    """What it costs to give each bought machine so much."""
    lacking = (gb - machines["fitted_gb"]).clip(lower=0).where(machines["instance"].isna())
    return USD_PER_GB * lacking.fillna(0)


def with_memory(machines: pd.DataFrame, gb: pd.Series | float) -> pd.DataFrame:
    """Without the CPUs whose platform cannot hold so much, and with its cost for the others."""
    usd, is_cpu = memory_usd(machines, gb), machines["instance"].isna()
    dearer = {name: machines[name] + usd for name in ("system_usd", "cost")}
    machines = machines.assign(**dearer, fitted_gb=np.fmax(machines["fitted_gb"], gb))
    return machines[~(is_cpu & (machines["most_gb"] < gb))].reset_index(drop=True)


def platforms(column: str) -> dict[str, float]:
    return {row["platform"]: float(row[column]) for row in facts("platforms.csv")}


def platforms_used(machines: pd.DataFrame, by: str, platform_usd: float | None) -> Platform:
    """The remark on what `with_costs` assumed for these CPUs, in a ranking by dollar or watt."""
    if by == "dollar" and platform_usd is not None:
        return Platform(by, {"": platform_usd})
    each = platforms("usd" if by == "dollar" else "watts")
    used = set(machines["platform"][machines["system_usd" if by == "dollar" else "system_w"] > 0])
    return Platform(by, {name: cost for name, cost in each.items() if name in used})


def mixed_prices(machines: pd.DataFrame) -> list[MixedPrices]:
    """A remark, if their `price`s are of several kinds. A discount can decide a ranking alone."""
    priced = machines.dropna(subset="price")
    kinds = priced["price_kind"].value_counts().to_dict()
    discount = priced.reindex(columns=["own_over_listed"]).median().item()
    return [MixedPrices(kinds, discount)] * (len(kinds) > 1)
