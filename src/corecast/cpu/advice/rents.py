"""The instances' prices for one question: of its regions and kind, with the user's lists."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta

import numpy as np
import pandas as pd

from corecast.cpu.advice import answers
from corecast.cpu.advice.answers import Remark
from corecast.cpu.advice.filters import Filters
from corecast.cpu.advice.market import Market
from corecast.cpu.advice.regions import regions_meant
from corecast.cpu.data.instance_prices import chosen
from corecast.errors import InputError
from corecast.readers.cloud.prices.table import ON_DEMAND, OWN, PRICE, SPOT

_DAYS_CURRENT, _DAYS_OF_SPOT = 90, 14


@dataclass(frozen=True)
class Terms:
    """Where and how the user pays. Without `regions`, each provider has its default one."""

    regions: Sequence[str] = ()
    kind: str = ON_DEMAND


def with_rents(
    market: Market, given: list[pd.DataFrame], terms: Terms, remarks: list[Remark]
) -> Market:
    """`given` are the user's tables of PRICES, in order. Their column `given` names the file."""
    if not given and terms == Terms():
        return market
    market = replace(market, prices=pd.concat([market.prices, *given], ignore_index=True))
    rows = np.flatnonzero(market.is_instance)
    names = market.table["instance"].iloc[rows]
    used = market.prices_of(names, terms.regions, terms.kind)
    if given:
        for own in given:
            stated = own[(own["price_kind"] != OWN) | own["price_region"].notna()]
            if len(stated) and not used["given"].isin(stated["given"][:1]).any():
                kinds, regions = (
                    list(stated[name].dropna().unique()) for name in ("price_kind", "price_region")
                )
                remarks.append(answers.PricesUnused(stated["given"].iloc[0], kinds, regions))
        lists = market.prices[market.prices["price_kind"] != OWN]
        regions = regions_meant(market.prices, terms.regions, terms.kind)
        listed = chosen(lists, regions, terms.kind).set_index("instance")["price_usd_per_hour"]
        used["own_over_listed"] = (used["price_usd_per_hour"] / listed).where(
            used["price_kind"] == OWN
        )
    columns = used.columns.intersection([*PRICE, "own_over_listed"])
    return market.with_prices(rows, **{name: used[name].to_numpy() for name in columns})


def in_regions(market: Market, terms: Terms, filters: Filters, remarks: list[Remark]) -> Market:
    """Only the providers that have prices in the regions are candidates."""
    if not terms.regions:
        return market
    table = market.table
    there = table.dropna(subset="price_region").groupby("provider")["price_region"].unique()
    if absent := filters.named("provider") & set(table["provider"]) - set(there.index):
        own = market.prices[market.prices["provider"] == min(absent)]
        choices = ", ".join(
            sorted(own["price_region"][own["price_kind"] == terms.kind].dropna().unique())
        )
        raise InputError(
            f"{min(absent)} has no {terms.kind} price in {' or '.join(terms.regions)}. "
            + (f"Add a --region of its own: {choices}." if choices else "Give some with --prices.")
        )
    away = market.is_instance & ~table["provider"].isin(there.index) & table["price_kind"].isna()
    if away.any() and not filters.named("provider"):
        remarks.append(answers.OnlyProviders({name: sorted(of) for name, of in there.items()}))
    return replace(market, table=table.assign(candidate=table["candidate"] & ~away))


def price_remarks(machines: pd.DataFrame, decide: bool) -> list[Remark]:
    """What these machines' rents are, and how old. If they `decide`, whether their regions mix."""
    priced = machines.dropna(subset="price_usd_per_hour")
    groups = [
        answers.PriceGroup(
            provider,
            kind,
            sorted(own["price_region"].dropna().unique()),
            sorted(own["price_date"].dropna().unique()),
            dict(own[["price_currency", "price_rate"]].dropna().to_numpy()),
        )
        for (provider, kind), own in priced[priced["price_kind"] != OWN][
            ["provider", *PRICE]
        ].groupby(["provider", "price_kind"])
    ]
    remarks: list[Remark] = [answers.PriceSources(groups)] * bool(groups)
    if old := [group for group in groups if _is_old(group)]:
        remarks.append(answers.OldPrices(old))
    regions = priced["price_region"].value_counts().to_dict()
    return remarks + [answers.MixedRegions(regions)] * (decide and len(regions) > 1)


def _is_old(group: answers.PriceGroup) -> bool:
    days = _DAYS_OF_SPOT if group.kind == SPOT else _DAYS_CURRENT
    limit = (date.today() - timedelta(days)).isoformat()
    return bool(group.dates) and group.dates[0] < limit[: len(group.dates[0])]
