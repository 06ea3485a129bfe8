"""What a buyer can get: each CPU's price, and whether it is a candidate at all."""

import re
from functools import cache

import pandas as pd

from corecast.facts import facts

PRICE = ["price_usd", "price_kind", "price_date"]
_PREFERENCE = {"own": 0, "street": 1, "list": 2, "last seen": 3}
_SCALPED, _SECOND_HAND = 1.5, 0.5
"""Of a shop's price over the list price."""
_YEARS_ON_SALE = 6
_FEWEST_SAMPLES = 5


def prices(rows: pd.DataFrame, launches: pd.Series) -> pd.DataFrame:
    """The PRICE columns by key, from all catalogs' rows, best first, and launch years by key."""
    offers = rows.dropna(subset="price_usd")
    listed = offers[offers.price_kind == "list"].groupby("key").price_usd.first()
    ratio = offers.price_usd / offers.key.map(listed).astype(float)
    age = offers.price_date.str[:4].astype(float) - offers.key.map(launches).astype(float)
    is_street = offers.price_kind == "street"
    used = is_street & ((ratio < _SECOND_HAND) | (age >= _YEARS_ON_SALE))
    offers = offers.assign(price_kind=offers.price_kind.mask(used, "last seen"))
    offers = offers[~(is_street & (ratio > _SCALPED))]
    best_first = offers.sort_values("price_kind", key=lambda k: k.map(_PREFERENCE), kind="stable")
    return best_first.drop_duplicates("key").set_index("key")[PRICE]


def candidates(cpus: pd.DataFrame, rows: pd.DataFrame) -> pd.Series:
    """Whether to recommend each CPU. One that the user's own table lists always is."""

    def has(which: pd.Series) -> pd.Series:
        return cpus.key.isin(rows.key[which])

    # A chart that counts no samples, and a series with a launch date, are edited lists.
    attested = has((rows.lister == "chart") & ~(rows.samples < _FEWEST_SAMPLES))
    attested |= has((rows.lister == "series") & rows.cores.notna())
    sold = has(rows.lister == "vendor") | (
        attested & ~cpus.cpu.map(_not_for_sale("unlisted").search).astype(bool)
    )
    return has(rows.lister == "own") | (sold & ~never_for_sale(cpus.cpu))


def never_for_sale(names: pd.Series) -> pd.Series:
    return names.map(lambda cpu: bool(_not_for_sale("all").search(cpu))).astype(bool)


@cache
def _not_for_sale(scope: str) -> re.Pattern[str]:
    patterns = (row["name"] for row in facts("not_for_sale.csv") if row["among"] == scope)
    return re.compile("|".join(patterns), re.IGNORECASE)
