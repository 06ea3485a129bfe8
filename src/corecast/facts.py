"""The tables of facts under resources/."""

import csv
from functools import cache

from corecast.paths import RESOURCES


@cache
def facts(name: str) -> list[dict[str, str]]:
    with (RESOURCES / name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))
