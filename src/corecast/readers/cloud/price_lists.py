"""AWS's and Google Cloud's lists of on-demand prices for Linux."""

import re
from datetime import UTC, datetime
from typing import Any

import pandas as pd
import yaml

from corecast.readers.base import Reading, Rejection, UnusableFileError
from corecast.readers.documents import json_of
from corecast.readers.input_file import InputFile

GOOGLE_REGION = "us-central1"
"""Google's list has every region. Like AWS's N. Virginia, this one has the most types."""


def is_price_list(file: InputFile) -> bool:
    return bool(re.match(r'\s*\{\s*"(manifest|regions|prices)"', file.head)) or _is_yaml(file)


def _is_yaml(file: InputFile) -> bool:
    return bool(re.match(r"(---\s+)?about:\s", file.head))


def read_price_list(file: InputFile) -> Reading:
    try:
        if _is_yaml(file):
            loader = yaml.CSafeLoader if yaml.__with_libyaml__ else yaml.SafeLoader
            return _google_with_sizes(yaml.load(file.text, loader))
        document = json_of(file)
        return _google(document) if "prices" in document else _aws(document)
    except (LookupError, TypeError, ValueError, AttributeError, yaml.YAMLError) as error:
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
            "vcpus": [int(offer["vCPU"]) for offer in linux],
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


def _google_with_sizes(document: dict[str, Any]) -> Reading:
    """The `pricing.yml` of Cyclenerd's calculator. It gives a shared core as a part of a vCPU."""
    types = document["compute"]["instance"]
    rows = [
        (name, float(price), float(facts["cpu"]), float(facts["ram"]))
        for name, facts in types.items()
        if (price := facts.get("cost", {}).get(GOOGLE_REGION, {}).get("hour"))
    ]
    if not rows:
        raise ValueError
    table = pd.DataFrame(rows, columns=["instance", "price_usd_per_hour", "vcpus", "memory_gb"])
    table["vcpus"] = table.vcpus.where(table.vcpus % 1 == 0)
    date = f"{datetime.fromtimestamp(document['about']['timestamp'], UTC):%Y-%m-%d}"
    others = len(types) - len(rows)
    return Reading(
        table.assign(provider="gcp", price_region=GOOGLE_REGION, price_date=date),
        rejected=[Rejection(f"the type has no price in {GOOGLE_REGION}", others)] * bool(others),
    )


def _google(document: dict[str, Any]) -> Reading:
    prices = document["prices"][GOOGLE_REGION]["on_demand"]
    table = pd.DataFrame(
        {"instance": list(prices), "price_usd_per_hour": list(map(float, prices.values()))}
    )
    return Reading(table.assign(provider="gcp", price_region=GOOGLE_REGION))
