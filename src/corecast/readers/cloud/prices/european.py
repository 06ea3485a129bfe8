"""The lists of mixxor/eu-cloud-prices, which are in euros. Only some of them state a rate."""

from collections import Counter
from typing import Any

import pandas as pd

from corecast.readers.base import Reading
from corecast.readers.cloud.prices.table import ON_DEMAND, price_list

NO_RATE = "the price is in euros, and no list states their rate"


def provider_list(document: dict[str, Any]) -> Reading:
    """Its prices are in their `price_currency` until they have been through `in_dollars`."""
    rows = []
    for offer in document["instances"]:
        if offer["currency"] != "EUR":
            raise ValueError("its prices are not in euros")
        usd = offer.get("price_usd_hourly")  # of a provider that bills in dollars
        price, size = usd or offer["price_hourly"], (float(offer["vcpu"]), float(offer["ram_gb"]))
        rows.append(
            (offer["id"], offer["location"], ON_DEMAND, price, None if usd else "EUR", *size)
        )
    fx = document.get("fx", {})
    return price_list(
        rows,
        Counter(),
        *("price_currency", "vcpus", "memory_gb"),
        provider=document["provider"],
        price_date=document["fetched_at"][:10],
        usd_per_eur=float(fx["rates"]["USD"] if fx.get("base") == "EUR" else "nan"),
    )


def in_dollars(offers: pd.DataFrame) -> pd.DataFrame:
    """At the rate that a price's own list states, else at the newest that any does. Without one,
    the price is missing."""
    if "usd_per_eur" not in offers:
        return offers
    stated = offers.dropna(subset="usd_per_eur").sort_values("price_date").usd_per_eur
    rates = offers.usd_per_eur.fillna(stated.iloc[-1] if len(stated) else float("nan"))
    pending = (
        offers.price_currency.notna() & offers.reindex(columns=["price_rate"]).price_rate.isna()
    )
    offers = offers.copy()
    offers.loc[pending, "price_rate"] = rates[pending]
    offers.loc[pending, "price_usd_per_hour"] *= rates[pending]
    return offers
