"""The one table that every source of instances' prices becomes."""

from collections import Counter
from collections.abc import Iterable

import pandas as pd

from corecast.readers.base import Reading, Rejection
from corecast.tables import Schema

ON_DEMAND, SPOT, OWN = "on-demand", "spot", "own"
KINDS = (ON_DEMAND, SPOT, "1y", "3y")
"""The ways to pay. A user's price that names none is `own`, and stands in for any."""
FETCHED = {"aws": (ON_DEMAND, SPOT), "azure": KINDS}
"""The providers whose lists `corecast prices` fetches, and the kinds in those."""
HOURS_A_MONTH = 730

PRICE: Schema = {
    "price_usd_per_hour": float,  # for Linux, without tax; a commitment's is spread over its term
    "price_kind": str,
    "price_region": str,  # missing if it holds in any
    "price_date": str,  # ISO, to the month or the day
    "price_currency": str,  # of a converted price, as is the next
    "price_rate": float,  # US dollars for one of that currency
}
PRICES: Schema = {"provider": str, "instance": str, **PRICE}
KEY = ["instance", "price_region", "price_kind"]


def price_list(
    rows: Iterable[tuple], left_out: Counter[str], *further: str, **shared: object
) -> Reading:
    """From rows of the KEY, the price and any `further` columns, with one price for each KEY."""
    table = pd.DataFrame(rows, columns=[*KEY, "price_usd_per_hour", *further])
    price = pd.to_numeric(table.price_usd_per_hour, errors="coerce")
    is_given = (price > 0) & (price < float("inf"))
    table = table.assign(price_usd_per_hour=price, **shared)[is_given]
    repeated = table.duplicated([*KEY, "price_usd_per_hour"])
    unclear = table[~repeated].duplicated(KEY, keep=False)
    left_out = left_out + Counter(
        {
            "the list gives no price above 0": int((~is_given).sum()),
            "the list repeats the price": int(repeated.sum()),
            "the list gives the type several prices": int(unclear.sum()),
        }
    )
    rejected = [Rejection(reason, count) for reason, count in left_out.items()]
    return Reading(table[~repeated][~unclear].reset_index(drop=True), rejected=rejected)
