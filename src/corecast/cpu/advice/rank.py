"""Every candidate CPU, ranked for a user's workload."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from corecast.cpu.advice.costs import platforms, with_costs
from corecast.cpu.advice.cpu_market import CpuMarket
from corecast.cpu.advice.filters import without
from corecast.cpu.advice.machines import enabled_share, machines_of
from corecast.cpu.advice.ranking import Question, ranked
from corecast.errors import InputError

_COSTS = {"dollar": ("system_usd", "current price"), "watt": ("system_w", "power rating")}
_SHOWN = ["rank", "cpu", "sockets", "estimate", "low", "high", "unit", "measured", "chance_best"]
_SHOWN += ["price_usd", "tdp_w", "performance_per_dollar", "performance_per_watt", "evidence"]
_SHOWN += ["supported", "vendor", "segment", "microarchitecture", "launch_year", "cores", "threads"]
_SHOWN += ["price_kind", "price_date", "system_usd", "system_w"]


def rank(
    market: CpuMarket,
    question: Question,
    sockets: Sequence[int],
    platform_usd: float | None,
    remarks: list[str],
) -> pd.DataFrame:
    """Best first. Without `sockets`, CPUs stand at one socket and at each measured count."""
    if question.by not in ("performance", *_COSTS):
        raise InputError(f"Cannot rank by '{question.by}'. Choose from: performance, dollar, watt.")
    candidates = _candidates(market, question, sockets, remarks)
    candidates = with_costs(candidates, market.newest, platform_usd)
    candidates = question.filters.apply(candidates, remarks)
    cost = np.ones(len(candidates))
    if question.by in _COSTS:
        column, what = _COSTS[question.by]
        if np.isnan(cost := candidates[column].to_numpy()).all():
            raise InputError(
                f"No candidate has a {what}. Give some with --prices, or in a catalog."
            )
        remarks.append(_platforms(candidates, question.by, platform_usd))
        if lacking := without(candidates, column):
            remarks.append(f"Ranked last for want of a {what}: {lacking}.")
    table = ranked(market, question, candidates, cost, remarks, judge_scaling=not _size(question))
    table = table.assign(
        performance_per_dollar=table["performance"] / table["system_usd"],
        performance_per_watt=table["performance"] / table["system_w"],
        evidence=np.where(table["measured"].notna(), "your measurement", market.evidence(table)),
        cores=table["enabled_cores"].round(),
        threads=table["enabled_threads"],
    )
    return table[_SHOWN].astype({"sockets": int, "cores": "Int64", "threads": "Int64"})


def _candidates(
    market: CpuMarket, question: Question, sockets: Sequence[int], remarks: list[str]
) -> pd.DataFrame:
    own = question.measured.machines if question.measured else market.machines(np.zeros(0, int))
    listed, stated = question.shortlist, own[:0]
    if listed is None:
        # What the user measured is a candidate, however old or rare.
        rows = np.union1d(np.flatnonzero(market.table["candidate"]), own["row"])
    else:
        sized = listed["stated_sockets"].notna() | (enabled_share(listed) < 1)
        rows, stated = listed["row"][~sized].unique(), listed[sized]
    if (threads := _size(question)) and not sockets:
        size = f"{threads:.0f} thread{'s' * int(threads > 1)}"
        remarks.append(
            f"All measurements ran on {size}, so nothing is known of scaling, and candidates are "
            f"{size} of each CPU: see `cores` for how many cores that is. Prices are of whole "
            "CPUs. To rank those, measure one more size."
        )
        cpus = market.machines(rows)
        cpus = cpus[cpus["threads"] >= threads]
        if listed is None and not question.filters.segment:  # virtual machines run on servers
            cpus = cpus[cpus["segment"].isin(own["segment"])]
        machines = machines_of(cpus, threads=threads)
        mine = own if listed is None else own[own["row"].isin(rows)]
        machines = pd.concat([mine[machines.columns], machines[~machines["row"].isin(own["row"])]])
    else:
        counts = sorted(set(sockets) or {1, *own["sockets"].astype(int)})
        machines = market.whole_machines(rows, counts)
    if listed is not None and len(
        lost := listed[~listed["row"].isin([*machines["row"], *stated["row"]])]
    ):
        why = "too few threads" if threads and not sockets else "too few sockets"
        named = (
            f"{cpu} ({why if cores > 0 else 'cores unknown'})"
            for cpu, cores in lost[["cpu", "cores"]].values
        )
        remarks.append(f"Left out of the shortlist: {', '.join(named)}.")
    if not len(machines) + len(stated):
        raise InputError(
            "No CPU with a known core count fits so many sockets. Ask for fewer, or add a catalog."
        )
    machines = pd.concat([stated, machines]) if len(stated) else machines
    return machines.drop_duplicates("configuration").reset_index(drop=True)


def _size(question: Question) -> float | None:
    """The one number of threads that all measurements ran on, if that is a part of some CPU."""
    if question.measured is None:
        return None
    machines = question.measured.machines
    is_part = (enabled_share(machines) < 1) | machines["cores"].isna()
    threads = machines["enabled_threads"].unique()
    return threads[0] if len(threads) == 1 and threads[0] > 0 and is_part.any() else None


def _platforms(candidates: pd.DataFrame, by: str, platform_usd: float | None) -> str:
    if by == "dollar" and platform_usd is not None:
        return f"Value counts ${platform_usd:,.0f} for the rest of each machine."
    each, form = (
        (platforms("usd"), "${:,.0f}") if by == "dollar" else (platforms("watts"), "{:g} W")
    )
    present = set(candidates["segment"].fillna("desktop"))
    named = ", ".join(f"{form.format(each[name])} {name}" for name in each if name in present)
    option = " Set it with --platform-cost." if by == "dollar" else ""
    return f"Value counts the platform, the rest of the machine, at {named}.{option}"
