"""What a user's table says of its instances' prices: their provider, region, kind and date."""

import re

import pandas as pd

from corecast.readers.cloud.prices.table import KINDS, ON_DEMAND, OWN
from corecast.readers.tabular.sheet import Column, Sheet, plain

PROVIDER = Column(("provider", "cloud", "cloudprovider"))
_REGION, _DATE = Column(("priceregion", "region")), Column(("pricedate", "date"))
_KIND = Column(("pricekind", "pricing", "pricingmodel", "purchaseoption", "kind"))
TERMS = (PROVIDER, _REGION, _KIND, _DATE)
_PROVIDERS = {"amazon": "aws", "ec2": "aws", "google": "gcp", "googlecloud": "gcp"}
_PROVIDERS |= {"microsoft": "azure", "microsoftazure": "azure", "hcloud": "hetzner"}
_KINDS = {plain(kind): kind for kind in (*KINDS, OWN)} | {"payasyougo": ON_DEMAND}
_KINDS |= {f"{n}{unit}": f"{n}y" for n in (1, 3) for unit in ("yr", "year", "years")}


def kind_called(text: str) -> str | None:
    return _KINDS.get(plain(text))


def terms_of(sheet: Sheet) -> pd.DataFrame:
    """Each is missing where the table does not give it."""
    providers, written = sheet.text(PROVIDER).str.lower(), sheet.text(_KIND)
    kinds = written.map({cell: kind_called(cell) for cell in written.dropna().unique()})
    sheet.refuse(
        written.notna() & kinds.isna(),
        lambda row: (
            f"{sheet.heading(_KIND)} is {written[row]!r}. Write {', '.join(KINDS[:-1])} or "
            f"{KINDS[-1]}, or rename the column if it is not the way to pay."
        ),
    )
    terms = {
        "provider": providers.str.replace(" ", "").map(_PROVIDERS).fillna(providers),
        "price_region": sheet.text(_REGION),
        "price_kind": kinds.mask(kinds == OWN),
        "price_date": _dates(sheet),
    }
    return pd.DataFrame(terms).astype(str)


def _dates(sheet: Sheet) -> pd.Series:
    text = sheet.text(_DATE)
    iso = text.map({cell: _iso_date(cell) for cell in text.dropna().unique()})
    sheet.refuse(
        text.notna() & iso.isna(),
        lambda row: f"the date {text[row]!r} is unclear. Write it as 2026-08-31.",
    )
    return iso


def _iso_date(cell: str) -> str | None:
    """None if the day and the month could be swapped."""
    if iso := re.match(r"(\d{4}-(?:0[1-9]|1[0-2])(?:-[0-3]\d)?)(?:$|[ T])", cell):
        return iso[1]
    if not re.search(r"\b20\d\d\b", cell[:40]):
        return None
    first, second = (
        pd.to_datetime(cell[:40], format="mixed", dayfirst=dayfirst, errors="coerce")
        for dayfirst in (False, not cell[:4].isdecimal())
    )
    return f"{first:%Y-%m-%d}" if first == second else None
