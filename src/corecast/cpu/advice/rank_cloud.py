"""Every cloud instance, ranked for a user's workload."""

from dataclasses import replace

import numpy as np
import pandas as pd

from corecast.cpu.advice.cloud_market import SPECIAL, CloudMarket
from corecast.cpu.advice.filters import Filters, without, words
from corecast.cpu.advice.ranking import Question, ranked
from corecast.errors import InputError

_SHOWN = ["rank", "instance", "provider", "cpu", "vcpus", "memory_gb", "estimate", "low", "high"]
_SHOWN += ["unit", "measured", "chance_best", "price_usd_per_hour", "cost_usd"]
_SHOWN += ["performance_per_dollar", "note", "evidence", "supported", "architecture", "family"]
_SHOWN += [*SPECIAL, "price_region", "price_date"]


def rank(market: CloudMarket, question: Question, remarks: list[str]) -> pd.DataFrame:
    """Best first, by speed or by the work that a dollar buys."""
    if question.by not in ("performance", "dollar"):
        raise InputError(f"Cannot rank instances by '{question.by}'. Choose performance or dollar.")
    own = question.measured.machines if question.measured else None
    one_size = own is not None and own["vcpus"].nunique() == 1
    candidates, filters = question.shortlist, question.filters
    if candidates is None:
        candidates = market.machines(np.arange(len(market.table)))
        filters = filters if own is None else _safe(filters, own, candidates, remarks)
    candidates = priced(candidates.drop_duplicates("row"))
    candidates = filters.apply(candidates, remarks)
    if one_size and own is not None and (candidates["vcpus"] != own["vcpus"][0]).any():
        remarks.append(
            f"All measurements have {own['vcpus'][0]} vCPUs, so nothing is known of scaling, and "
            "the estimates for other sizes are guesses."
        )
    cost = np.ones(len(candidates))
    if question.by == "dollar":
        if question.shortlist is None:
            candidates = plain_types(candidates, filters, remarks)
        if np.isnan(cost := candidates["price"].to_numpy()).all():
            raise InputError("No candidate has a price. Give some with --prices.")
        if lacking := without(candidates, "price"):
            remarks.append(f"Ranked last for want of a price: {lacking}. Give some with --prices.")
    if own is not None and (bursting := own["instance"][own["burstable"]]).any():
        remarks.append(f"{bursting.iloc[0]} is burstable, so its result depends on its credit.")
    table = ranked(market, question, candidates, cost, remarks, judge_scaling=not one_size)
    hours = question.measured.unit.seconds / 3600 if question.measured else np.nan
    marks = [table[name].map({True: f"{label}, ", False: ""}) for name, label in SPECIAL.items()]
    table = table.assign(
        cost_usd=table["estimate"] * hours * table["price"],
        performance_per_dollar=table["performance"] / table["price"],
        note=sum(marks[1:], marks[0]).str.removesuffix(", "),
        evidence=np.where(table["measured"].notna(), "your measurement", "benchmarked"),
    )
    return table[_SHOWN]


def priced(machines: pd.DataFrame) -> pd.DataFrame:
    return machines.assign(price=machines["price_usd_per_hour"])


def plain_types(machines: pd.DataFrame, filters: Filters, remarks: list[str]) -> pd.DataFrame:
    """Without the special types that the filters do not include."""
    wanted = {name.replace("-", "_") for name in words(filters.include)}
    gone = machines[[name for name in SPECIAL if name not in wanted]]
    if counts := [f"{count} {SPECIAL[name]}" for name, count in gone.sum().items() if count]:
        remarks.append(f"Left out {', '.join(counts)} types; --include brings them in.")
    if (kept := machines[~gone.any(axis="columns")]).empty:
        raise InputError(f"No instance passes the filters. {remarks[-1]}")
    return kept.reset_index(drop=True)


def _safe(filters: Filters, own: pd.DataFrame, every: pd.DataFrame, remarks: list[str]) -> Filters:
    """Where the user sets none, the limits that the measurements vouch for."""
    if own["vcpus"].nunique() == 1 and filters.vcpus is None:
        size = int(own["vcpus"][0])
        filters = replace(filters, vcpus=size)
        remarks.append(
            f"All measurements have {size} vCPUs, so nothing is known of scaling, and only that "
            f"size is ranked. To rank others, measure {_other_size(every, own)} too."
        )
    if filters.min_memory is None and (least := own["memory_gb"].min()) > 0:
        filters = replace(filters, min_memory=least)
        remarks.append(
            f"Instances with under {least:g} GB, the least that you measured, are left out; "
            "--min-memory changes that."
        )
    return filters


def _other_size(every: pd.DataFrame, own: pd.DataFrame) -> str:
    """A sibling of a measured type, as near as can be to four times its size, and cheap."""
    size = own["vcpus"][0]
    siblings = every.merge(own[["provider", "family"]].drop_duplicates())
    siblings = siblings[(siblings["vcpus"] != size) & ~siblings["bare_metal"]]
    siblings = siblings.assign(apart=np.log(siblings["vcpus"] / size / 4).abs())
    names = siblings.sort_values(["apart", "price_usd_per_hour"])["instance"]
    return next(iter(names), "one of another size")
