"""One offline page to explore the answer of `rank`, for CPUs and cloud instances alike.

The scripts word the recommendation, since it changes with the budget that the reader types.
"""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from corecast.errors import InputError
from corecast.outputs import write_named
from corecast.report.advice import footnotes
from corecast.report.bokeh_library import bokeh_js
from corecast.report.private_paths import without_folders
from corecast.report.templating import render

_SHARED = ["rank", "cpu", "estimate", "low", "high", "measured", "chance_best", "evidence"]
_SHARED += ["supported", "performance_per_dollar", "threads", "whole", "price_kind"]
_SHARED += ["beyond_measured"]
_OF_CPUS = ["sockets", "cores", "price_usd", "price_date", "system_usd", "tdp_w"]
_OF_CPUS += ["performance_per_watt", "vendor", "segment", "launch_year"]
_OF_INSTANCES = ["instance", "provider", "vcpus", "memory_gb", "architecture", "cost_usd"]
_OF_INSTANCES += ["price_usd_per_hour", "price_region", "price_date"]


def save_ranking_page(table: pd.DataFrame, path: str | Path, inputs: Iterable[str] = ()) -> None:
    """Write `rank`'s table, best first, as one HTML file.

    It is `worded`, and its `attrs` also give the `budget` and the `title`. The page does not show
    the folders of the `inputs`.
    """
    if table.empty:
        raise InputError(f"{path}: there is no candidate to show. Loosen the filters.")
    cloud = "instance" in table and bool(table["instance"].notna().all())
    shown = table.reindex(columns=_SHARED + (_OF_INSTANCES if cloud else _OF_CPUS))
    if not cloud:
        shown["cpu"] = table.get("instance", table["cpu"]).fillna(table["cpu"])
        # A price that is no longer current must not win a budget.
        shown["price_usd"] = shown["price_usd"].where(shown["system_usd"].notna())
    budget, private = table.attrs.get("budget"), without_folders(inputs)
    # The command that rebuilds an advisor names its folder, and is of no use to another reader.
    beside, below = (
        [private(re.sub(r" (?:For better answers, r|R)un `.*`\.$", "", text)) for text in remarks]
        for remarks in ([*table.attrs["understood"], *table.attrs["caveats"]], footnotes(table))
    )
    page = render(
        "ranking_page.html",
        title=table.attrs.get("title") or "your workload",
        cloud=cloud,
        synthetic="synthetic" in table and table["synthetic"].any(),
        objection="" if table["supported"].all() else table.attrs["verdict"],
        caveats=beside,
        remarks=below,
        bokeh_js=bokeh_js(),
        ranking={
            "cloud": cloud,
            "unit": str(table["unit"].iloc[0]),
            "lowerIsBetter": bool(table.attrs["lower_is_better"]),
            "by": table.attrs.get("by", "performance"),
            "budget": None if budget is None else float(budget),
            "columns": {name: _for_json(shown[name]) for name in shown},
        },
    )
    write_named(Path(path), page.encode(errors="replace"))


def _for_json(column: pd.Series) -> list[Any]:
    """Plain values, with None for the missing ones."""
    if pd.api.types.is_datetime64_any_dtype(column):
        column = column.dt.strftime("%Y-%m-%d")
    known = column.notna() & ~column.isin([np.inf, -np.inf])
    return column.astype(object).where(known, None).tolist()
