"""Which instance a price belongs to, and which of its prices holds for a region and a kind."""

from collections.abc import Collection

import pandas as pd

from corecast.cpu.data.instance_types import plain_name
from corecast.readers.cloud.prices.table import KEY, ON_DEMAND, OWN
from corecast.readers.cloud.regions import regions_called, regions_of


def matched(offers: pd.DataFrame, instances: pd.DataFrame) -> pd.DataFrame:
    """The offers, with the `instances`' spelling of their provider, type and region. The type is
    missing where it is unknown. Without a provider, it needs a name that only one has."""
    known: dict[tuple[str, str], tuple[str, str] | None] = {}
    for provider, instance in zip(
        instances.provider.tolist(), instances.instance.tolist(), strict=True
    ):
        name = plain_name(instance.removeprefix(f"{provider}:"))
        known[provider, name] = known["", plain_name(f"{provider}:{name}")] = provider, instance
        known["", name] = None if ("", name) in known else (provider, instance)
    written = offers[["provider", "instance"]].astype(str).fillna("")
    found = written.drop_duplicates()
    names = [known.get((at, plain_name(name))) or (at, None) for at, name in found.to_numpy()]
    found = found.join(pd.DataFrame(names, found.index, ["seller", "type"], dtype=str))
    found = written.merge(found, how="left").set_axis(offers.index)
    return with_region_codes(offers.assign(provider=found.seller, instance=found.type))


def with_region_codes(offers: pd.DataFrame) -> pd.DataFrame:
    regions = offers.price_region.astype(str)
    for text in regions.dropna().unique():
        for provider, code in regions_called(text).items():
            if code != text:
                regions = regions.mask((regions == text) & (offers.provider == provider), code)
    return offers.assign(price_region=regions)


def chosen(
    prices: pd.DataFrame, regions: Collection[str] = (), kind: str = ON_DEMAND
) -> pd.DataFrame:
    """One row for each instance that has a price of this kind: the lowest in the `regions`, or that
    in its provider's default region. Later rows beat earlier ones, and a user's own any list's."""
    prices = prices[prices.price_kind.isin([kind, OWN])]
    is_own, anywhere = prices.price_kind == OWN, prices.price_region.isna()
    if regions:
        there = prices.price_region.isin(list(regions))
    else:
        there = prices.price_region == prices.provider.map(default_regions(prices[~is_own]))
        # Who gives a price for another region only, means that one.
        there |= is_own & ~prices.instance.isin(prices.instance[is_own & there])
    prices = prices[there | anywhere].drop_duplicates(["provider", *KEY], keep="last")
    prices = prices[
        prices.price_region.notna() | ~prices.duplicated(["provider", "instance"], keep="last")
    ]
    order = prices.assign(listed=prices.price_kind != OWN, local=prices.price_region.notna())
    order = order.sort_values(["listed", "local", "price_usd_per_hour"], kind="stable")
    return prices.loc[order.index].drop_duplicates(["provider", "instance"])


def default_regions(prices: pd.DataFrame) -> dict[str, str]:
    """For each provider its usual region, or else the one with the most prices. If some come from
    a `given` file, only those count: a list that was fetched for a region is meant to be used."""
    prices = prices.dropna(subset="price_region")
    if "given" in prices:
        is_given = prices.given.notna()
        prices = prices[is_given | ~prices.provider.isin(prices.provider[is_given])]
    found = {}
    for provider, counts in prices.groupby(["provider", "price_region"]).size().groupby(level=0):
        usual, counts = next(iter(regions_of(provider)), ""), counts.droplevel(0)
        found[provider] = usual if usual in counts.index else counts.idxmax()
    return found
