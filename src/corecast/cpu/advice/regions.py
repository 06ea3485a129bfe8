"""From the regions that a user names to those that have prices."""

from collections.abc import Sequence
from difflib import get_close_matches

import pandas as pd

from corecast.errors import InputError
from corecast.readers.cloud.prices.table import FETCHED, KINDS, OWN
from corecast.readers.cloud.regions import regions_called, spelling


def regions_meant(prices: pd.DataFrame, names: Sequence[str] | str, kind: str) -> list[str]:
    """A name is a region's code, its provider's name for it, or a place that several are in."""
    if kind not in KINDS:
        raise InputError(f"--pricing is {kind!r}. Choose from: {', '.join(KINDS)}.")
    known = prices.loc[prices["price_kind"].isin([kind, OWN]), ["provider", "price_region"]]
    known, found = known.dropna().drop_duplicates(), []
    for name in [names] if isinstance(names, str) else names:
        meant = {spelling(name), *regions_called(name).values()}
        codes = [code for code in known["price_region"].unique() if spelling(code) in meant]
        if not codes:
            raise InputError(f"No {kind} price is known in {name!r}. {_remedy(known, name, kind)}")
        found += codes
    return list(dict.fromkeys(found))


def _remedy(known: pd.DataFrame, name: str, kind: str) -> str:
    called, remedy = regions_called(name), "Give some with --prices."
    if provider := next(
        (provider for provider in called if kind in FETCHED.get(provider, ())), None
    ):
        command = f"corecast prices --provider {provider} --region {called[provider]}"
        remedy = f"Fetch today's with `{command}`, and give them with --prices."
    elif not called and (close := get_close_matches(name.lower(), known["price_region"].unique())):
        remedy = f"Did you mean {' or '.join(close)}?"
    if known["provider"].isin(list(called)).any():
        known = known[known["provider"].isin(list(called))]
    choices = known.sort_values("price_region").groupby("provider")["price_region"].agg(", ".join)
    return remedy + "".join(
        f"\n{provider} has them in: {codes}" for provider, codes in choices.items()
    )
