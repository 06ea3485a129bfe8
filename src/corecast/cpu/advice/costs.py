"""What a machine costs to buy and to run: its CPUs, and the platform around them."""

import pandas as pd

from corecast.cpu.advice.answers import MixedPrices
from corecast.facts import facts

_YEARS_ON_SALE = 4
"""After so many, the price that was last seen is a second-hand one."""
_YEARS_LISTED = 8
"""After so many, nobody sells at the list price."""
_FURTHER_SOCKET = 0.4
"""What each socket after the first adds to the platform, as a share of it."""


def with_costs(
    machines: pd.DataFrame, newest: float, platform_usd: float | None = None
) -> pd.DataFrame:
    """Adds `price` (where it is current) and `watts` for all sockets, and both with the platform.

    An instance's `price` is that of an hour. The `cost` is that, or a CPU's with its platform.

    Ages count from the `newest` launch, not from today, so that a stored advisor keeps its answers.
    Who uses a part of a CPU still buys all of it.
    """
    count, age = machines["sockets"], newest - machines["launch_year"]
    stale = (machines["price_kind"] == "last seen") & ~(age <= _YEARS_ON_SALE)
    stale |= (machines["price_kind"] == "list") & (age > _YEARS_LISTED)
    price, watts = (machines[name] * count for name in ("price_usd", "tdp_w"))
    segments = machines["segment"].fillna("desktop")
    size = 1 + _FURTHER_SOCKET * (count - 1)
    usd = segments.map(platforms("usd")) * size if platform_usd is None else platform_usd
    return machines.assign(
        price_usd=price,
        tdp_w=watts,
        price=price.mask(stale).fillna(machines["price_usd_per_hour"]),
        cost=(price.mask(stale) + usd).fillna(machines["price_usd_per_hour"]),
        watts=watts,
        system_usd=price.mask(stale) + usd,
        system_w=watts + segments.map(platforms("watts")) * size,
    )


def platforms(column: str) -> dict[str, float]:
    return {row["segment"]: float(row[column]) for row in facts("platforms.csv")}


def mixed_prices(machines: pd.DataFrame) -> list[MixedPrices]:
    """A remark, if their `price`s are of several kinds. A discount can decide a ranking alone."""
    priced = machines.dropna(subset="price")
    kinds = priced["price_kind"].value_counts().to_dict()
    discount = priced.reindex(columns=["own_over_listed"]).median().item()
    return [MixedPrices(kinds, discount)] * (len(kinds) > 1)
