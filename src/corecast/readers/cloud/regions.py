"""The names of the providers' regions.

In `regions.csv`, a provider's first row is its default. `name` is what AWS's price lists call a
region, and `place` is a word that several providers may share.
"""

import re
from functools import cache

from corecast.facts import facts


def regions_of(provider: str) -> dict[str, str]:
    """Their codes, with the names that the provider's lists use."""
    return {
        row["region"]: row["name"] for row in facts("regions.csv") if row["provider"] == provider
    }


def regions_called(text: str) -> dict[str, str]:
    """By provider, the region that has this code, name or place."""
    return _by_spelling().get(spelling(text), {})


@cache
def _by_spelling() -> dict[str, dict[str, str]]:
    found: dict[str, dict[str, str]] = {}
    for row in facts("regions.csv"):
        for text in filter(None, (row["region"], row["name"], row["place"])):
            found.setdefault(spelling(text), {})[row["provider"]] = row["region"]
    return found


def spelling(text: str) -> str:
    """Hyphens stay, since AWS's us-east-1 and Google's us-east1 are different places."""
    return re.sub(r"[^\w-]", "", re.sub(r"^europe ?\(", "eu(", text.strip().casefold()))
