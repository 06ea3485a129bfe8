"""Today's prices of one region, as a table that `prices=` takes."""

import re
import sys
from datetime import date
from pathlib import Path

import pandas as pd

from corecast.api.arguments import checked
from corecast.errors import InputError
from corecast.outputs import check_output, write_named
from corecast.readers.base import Reading
from corecast.readers.cloud.prices import aws, azure
from corecast.readers.cloud.prices.lists import MISSHAPEN
from corecast.readers.cloud.prices.table import FETCHED, KEY, ON_DEMAND
from corecast.readers.cloud.regions import regions_called, regions_of
from corecast.sources import price_feeds
from corecast.tables import spreadsheet_safe

_COLUMNS = ["provider", *KEY, "price_usd_per_hour", "price_date"]


@checked
def prices(provider: str, region: str, *, out: str | Path | None = None) -> pd.DataFrame:
    """Fetch today's prices of Linux instances in one region, of every kind that is published.

    Args:
        provider: `aws` or `azure`.
        region: Its code, its name at the provider, or a place such as `Frankfurt`.
        out: A CSV file for the table. It is written only once all prices have arrived.

    Returns:
        A row for each instance type and kind of price, which `rank` and `plan` take as `prices`.

    Raises:
        InputError: If the provider or the region is unknown, the provider does not answer with its
            usual list, or `out` is a file that corecast did not write.
    """
    if not (isinstance(provider, str) and isinstance(region, str)):
        raise InputError("Give one provider and one region.")
    if (provider := provider.casefold()) not in FETCHED:
        raise InputError(
            f"Cannot fetch the prices of {provider!r}. Choose from: {', '.join(FETCHED)}. For "
            "others, give SkyPilot's vms.csv or a table of your own with --prices."
        )
    region = _code(provider, region)
    check_output(out, "the table is CSV", ".csv")
    try:
        readings = _fetched(provider, region)
    except MISSHAPEN as error:
        raise InputError(
            f"The answer of {provider} is not its usual price list, so nothing was written. Try "
            "again later, or give SkyPilot's vms.csv with --prices."
        ) from error
    if not any((reading.table.price_kind == ON_DEMAND).any() for reading in readings):
        raise InputError(
            f"{provider} lists no price in {region}, so nothing was written. Check the region's "
            "name, or try again later."
        )
    table = pd.concat([reading.table for reading in readings])
    table = table.assign(price_region=region, price_date=date.today().isoformat())
    table = table.sort_values(KEY, ignore_index=True)[_COLUMNS]
    if out is not None:
        text = spreadsheet_safe(table).to_csv(index=False, float_format="%.10g")
        write_named(Path(out), text.encode())
    counts = table.price_kind.value_counts()
    found = ", ".join(f"{counts.get(kind, 0):,} {kind}" for kind in FETCHED[provider])
    table.attrs["remarks"] = [
        f"Prices of {provider} in {region}: {found}.",
        *(f"Left out {gone.rows:,}: {gone.reason}." for one in readings for gone in one.rejected),
    ]
    return table


def _code(provider: str, name: str) -> str:
    """Azure is asked by code, so a region that is newer than corecast works there."""
    called = regions_called(name)
    if provider in called:
        return called[provider]
    if provider == "azure" and re.fullmatch("[a-z0-9]+", code := name.casefold().replace(" ", "")):
        return code
    choices = ", ".join(sorted(regions_of(provider)))
    raise InputError(f"{name!r} is no known region of {provider}. Choose from: {choices}.")


def _fetched(provider: str, region: str) -> list[Reading]:
    def say(text: str) -> None:
        print(text, file=sys.stderr)

    if provider == "azure":
        items = price_feeds.azure(region, say)
        if {item["armRegionName"] for item in items} - {region}:
            raise ValueError("another region")
        return [azure.retail_prices(items)]
    on_demand, spot = price_feeds.aws(location := regions_of(provider)[region], say)
    if set(on_demand["regions"]) - {location}:
        raise ValueError("another region")
    if not spot["config"]["regions"]:
        raise ValueError("no region")
    return [aws.on_demand(on_demand), aws.spot(spot, region)]
