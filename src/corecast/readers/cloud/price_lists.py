"""AWS's and Google Cloud's lists of on-demand prices for Linux."""

import re
from typing import Any

import pandas as pd

from corecast.readers.base import Reading, Rejection, UnusableFileError
from corecast.readers.documents import json_of
from corecast.readers.input_file import InputFile

GOOGLE_REGION = "us-central1"
"""Google's list has every region. Like AWS's N. Virginia, this one has the most types."""


def is_price_list(file: InputFile) -> bool:
    return bool(re.match(r'\s*\{\s*"(manifest|regions|prices)"', file.head))


def read_price_list(file: InputFile) -> Reading:
    document = json_of(file)
    try:
        return _google(document) if "prices" in document else _aws(document)
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise UnusableFileError(
            file,
            f"is neither AWS's price list of one region in US dollars, nor Google's with "
            f"{GOOGLE_REGION}. Give a table with `instance` and `price_usd_per_hour` instead.",
        ) from error


def _aws(document: dict[str, Any]) -> Reading:
    ((region, offers),) = document["regions"].items()
    if document["manifest"]["currencyCode"] != "USD":
        raise ValueError
    linux = [offer for offer in offers.values() if _is_plain_linux(offer)]
    table = pd.DataFrame(
        {
            "instance": [offer["Instance Type"] for offer in linux],
            "price_usd_per_hour": [float(offer["price"]) for offer in linux],
            "memory_gb": [float(o["Memory"].removesuffix("GiB").replace(",", "")) for o in linux],
        }
    )
    date = document["manifest"]["hawkFilePublicationDate"][:10]
    others = len(offers) - len(linux)
    return Reading(
        table.assign(provider="aws", price_region=region, price_date=date),
        rejected=[Rejection("the price includes other software than Linux", others)] * bool(others),
    )


def _is_plain_linux(offer: dict[str, str]) -> bool:
    return offer["Operating System"] == "Linux" and offer.get("Pre Installed S/W", "NA") == "NA"


def _google(document: dict[str, Any]) -> Reading:
    prices = document["prices"][GOOGLE_REGION]["on_demand"]
    table = pd.DataFrame(
        {"instance": list(prices), "price_usd_per_hour": list(map(float, prices.values()))}
    )
    return Reading(table.assign(provider="gcp", price_region=GOOGLE_REGION))
