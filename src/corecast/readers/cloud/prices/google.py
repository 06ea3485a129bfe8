"""Google Cloud's prices, as two open projects collect them."""

from collections import Counter
from datetime import UTC, datetime
from typing import Any

from corecast.readers.base import Reading
from corecast.readers.cloud.prices.table import HOURS_A_MONTH, ON_DEMAND, SPOT, price_list

_COSTS = {
    "hour": (ON_DEMAND, 1),
    "hour_spot": (SPOT, 1),
    "month_1y": ("1y", HOURS_A_MONTH),
    "month_3y": ("3y", HOURS_A_MONTH),
}


def calculator(document: dict[str, Any]) -> Reading:
    """The `pricing.yml` of Cyclenerd's calculator. It gives a shared core as a part of a vCPU."""
    rows, left_out = [], Counter[str]()
    for name, facts in document["compute"]["instance"].items():
        size = None if facts["cpu"] % 1 else float(facts["cpu"]), float(facts["ram"])
        left_out["the type has no price in any region"] += not facts.get("cost")
        for region, cost in facts.get("cost", {}).items():
            for key, (kind, hours) in _COSTS.items():
                # For a type without commitments, it repeats the month with its sustained use.
                if hours > 1 and key in cost and cost[key] == cost.get("month"):
                    left_out["the type has no commitment"] += 1
                elif key in cost:
                    rows.append((name, region, kind, cost[key] / hours, *size))
    date = f"{datetime.fromtimestamp(document['about']['timestamp'], UTC):%Y-%m-%d}"
    return price_list(rows, left_out, "vcpus", "memory_gb", provider="gcp", price_date=date)


def karpenter(document: dict[str, Any]) -> Reading:
    rows = [
        (name, region, kind, price)
        for region, prices in document["prices"].items()
        for key, kind in (("on_demand", ON_DEMAND), ("spot", SPOT))
        for name, price in (prices.get(key) or {}).items()
    ]
    return price_list(rows, Counter(), provider="gcp")
