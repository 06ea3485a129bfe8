"""AWS's `index.json` of one region's on-demand prices, and its `spot.json` of all regions."""

from collections import Counter
from typing import Any

from corecast.readers.base import Reading
from corecast.readers.cloud.prices.table import ON_DEMAND, SPOT, price_list

_NOT_LINUX = "the price includes other software than Linux"


def on_demand(document: dict[str, Any]) -> Reading:
    if document["manifest"]["currencyCode"] != "USD":
        raise ValueError("its prices are not in US dollars")
    offers = [(at, offer) for at, own in document["regions"].items() for offer in own.values()]
    rows = [
        (
            *(offer["Instance Type"], region, ON_DEMAND, offer["price"], int(offer["vCPU"])),
            float(offer["Memory"].removesuffix("GiB").replace(",", "")),
        )
        for region, offer in offers
        if offer["Operating System"] == "Linux" and offer.get("Pre Installed S/W", "NA") == "NA"
    ]
    date = document["manifest"]["hawkFilePublicationDate"][:10]
    others = Counter({_NOT_LINUX: len(offers) - len(rows)})
    return price_list(rows, others, "vcpus", "memory_gb", provider="aws", price_date=date)


def spot(document: dict[str, Any], only: str | None = None) -> Reading:
    """Of all regions, or `only` of one. The file has no date."""
    if document["config"]["rate"] != "perhr":
        raise ValueError("its prices are not for an hour")
    offers = [
        (size["size"], region["region"], column)
        for region in document["config"]["regions"]
        if only in (None, region["region"])
        for group in region["instanceTypes"]
        for size in group["sizes"]
        for column in size["valueColumns"]
    ]
    rows = [
        (name, region, SPOT, column["prices"]["USD"])
        for name, region, column in offers
        if column["name"] == "linux"
    ]
    return price_list(rows, Counter({_NOT_LINUX: len(offers) - len(rows)}), provider="aws")
