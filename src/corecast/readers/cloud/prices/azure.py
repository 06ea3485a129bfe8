"""Items of Azure's Retail Prices API, in its own pages or as azure-pricing-radar saves them."""

import re
from collections import Counter
from datetime import UTC, datetime
from typing import Any

from corecast.readers.base import Reading
from corecast.readers.cloud.prices.table import HOURS_A_MONTH, ON_DEMAND, SPOT, price_list

_YEARS = {"1 Year": 1, "3 Years": 3}
_NO_LINUX_MACHINE = re.compile(r"\bWin(dows)?\b|Cloud ?Services|Dedicated ?Host", re.IGNORECASE)

Item = dict[str, Any]


def page(document: dict[str, Any]) -> Reading:
    reading = retail_prices(document["Items"])
    if document.get("NextPageLink"):
        reading.remarks.append("It is one page of several. `corecast prices` fetches them all.")
    return reading


def radar(document: dict[str, Item]) -> Reading:
    """An item's type is in its key. Its savings plan names no term, so that is not read."""
    return retail_prices([{"type": key.split("|")[2], **item} for key, item in document.items()])


def retail_prices(items: list[Item]) -> Reading:
    """`1y` and `3y` are reservations."""
    today, left_out = f"{datetime.now(UTC):%Y-%m-%d}", Counter[str]()
    found: dict[tuple[str, str, str], list[tuple[tuple[bool, str], float]]] = {}
    for item in items:
        if item.get("currencyCode", "USD") != "USD":
            raise ValueError("its prices are not in US dollars")
        if reason := _objection(item, today):
            left_out[reason] += 1
            continue
        kind, price = SPOT if item["skuName"].endswith(" Spot") else ON_DEMAND, item["retailPrice"]
        if item["type"] == "Reservation":  # whose price is for the whole term, under "1 Hour"
            years = _YEARS[item["reservationTerm"]]
            kind, price = f"{years}y", price / (years * 12 * HOURS_A_MONTH)
        precedence = item.get("isPrimaryMeterRegion", True), item.get("effectiveStartDate", "")
        found.setdefault((_name(item), item["armRegionName"], kind), []).append((precedence, price))
    rows = [
        (*key, price)
        for key, offers in found.items()
        for precedence, price in offers
        if precedence == max(offers)[0]
    ]
    left_out["a newer or the primary meter gives the price"] = (
        len(items) - left_out.total() - len(rows)
    )
    return price_list(rows, left_out, provider="azure")


def _objection(item: Item, today: str) -> str | None:
    if item.get(
        "serviceName", "Virtual Machines"
    ) != "Virtual Machines" or _NO_LINUX_MACHINE.search(item["productName"]):
        return "the price is not that of a virtual machine with Linux"
    is_usual = item["type"] == "Consumption" or (
        item["type"] == "Reservation" and item["reservationTerm"] in _YEARS
    )
    if not is_usual or "Low Priority" in item["skuName"] or item["unitOfMeasure"] != "1 Hour":
        return "the price is not on demand, spot, or for one or three years"
    if (
        not item.get("effectiveStartDate", "")[:10]
        <= today
        <= (item.get("effectiveEndDate") or today)
    ):
        return "the price is not in force today"
    return None


def _name(item: Item) -> str:
    """`skuName` is `D8s v5` or `Standard_D8s_v5`, and the same for a type's cheaper editions."""
    name = item.get("armSkuName") or item["skuName"].removesuffix(" Spot").replace(" ", "_")
    name = re.sub(r"(?i)^(standard|basic)_|_promo$", "", name)
    tier = "Basic" if item["productName"].endswith(" Basic") else "Standard"
    return f"{tier}_{name}" + "_Promo" * ("promo" in item["productName"].lower())
