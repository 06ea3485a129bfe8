"""Every candidate CPU, ranked for a user's workload."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from corecast.cpu.advice import answers
from corecast.cpu.advice.answers import Ranking, Remark
from corecast.cpu.advice.costs import platforms, with_costs
from corecast.cpu.advice.cpu_market import CpuMarket
from corecast.cpu.advice.filters import lacking
from corecast.cpu.advice.placing import at_size
from corecast.cpu.advice.ranking import Question, ranked
from corecast.errors import InputError

_COSTS = {"dollar": ("system_usd", "current price"), "watt": ("system_w", "power rating")}
_SHOWN = ["rank", "cpu", "sockets", "estimate", "low", "high", "unit", "measured", "chance_best"]
_SHOWN += ["price_usd", "tdp_w", "performance_per_dollar", "performance_per_watt", "evidence"]
_SHOWN += ["supported", "vendor", "segment", "microarchitecture", "launch_year", "cores", "threads"]
_SHOWN += ["price_kind", "price_date", "system_usd", "system_w", "whole"]


def rank(
    market: CpuMarket,
    question: Question,
    sockets: Sequence[int],
    platform_usd: float | None,
    remarks: list[Remark],
) -> Ranking:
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
        remarks += lacking(candidates, column, what, left_out=False)
    knows_scaling = question.measured is None or question.measured.one_size is None
    ranking = ranked(market, question, candidates, cost, remarks, knows_scaling)
    table = ranking.table
    table = table.assign(
        performance_per_dollar=table["performance"] / table["system_usd"],
        performance_per_watt=table["performance"] / table["system_w"],
        evidence=np.where(table["measured"].notna(), "your measurement", market.evidence(table)),
        cores=table["enabled_cores"].round(),
        threads=table["enabled_threads"],
    )
    whole_numbers = {"sockets": int, "cores": "Int64", "threads": "Int64"}
    return replace(ranking, table=table[_SHOWN].astype(whole_numbers))


def _candidates(
    market: CpuMarket, question: Question, sockets: Sequence[int], remarks: list[Remark]
) -> pd.DataFrame:
    measured = question.measured
    own = measured.largest if measured else market.machines(np.zeros(0, int))
    listed, stated, size = question.shortlist, own[:0], measured.one_size if measured else None
    if listed is None:
        # What the user measured is a candidate, however old or rare.
        rows = np.union1d(np.flatnonzero(market.table["candidate"]), own["row"])
    else:
        sized = listed["stated_sockets"].notna() | (listed["sized"] & ~listed["whole"])
        rows, stated = listed["row"][~sized].unique(), listed[sized]
    mine = own[own["row"].isin(rows)]
    if size is not None and not sockets:
        cpus = market.machines(rows)
        cpus = cpus[(cpus["threads"] >= size.item()) & ~cpus["row"].isin(own["row"])]
        if listed is None and not question.filters.segment:  # virtual machines run on servers
            cpus = cpus[cpus["segment"].isin(own["segment"])]
        machines = at_size(market, cpus["row"].to_numpy(), size)
        remarks.append(answers.CandidateSize(False, int(size.item())))
    else:
        counts = sorted(set(sockets) or {1, *own["sockets"].astype(int)})
        machines, mine = market.whole_machines(rows, counts), mine[: 0 if sockets else None]
        remarks.append(answers.CandidateSize(False))
    machines = pd.concat([machines, mine[machines.columns]]) if len(mine) else machines
    if listed is not None and len(
        lost := listed[~listed["row"].isin([*machines["row"], *stated["row"]])]
    ):
        why = np.where(
            lost["cores"] > 0, "sockets" if size is None or sockets else "threads", "unknown"
        )
        remarks.append(answers.LostFromShortlist(dict(zip(lost["cpu"], why, strict=True))))
    if not len(machines) + len(stated):
        raise InputError(
            "No CPU with a known core count fits so many sockets. Ask for fewer, or add a catalog."
        )
    machines = pd.concat([stated, machines]) if len(stated) else machines
    return machines.drop_duplicates("configuration").reset_index(drop=True)


def _platforms(candidates: pd.DataFrame, by: str, platform_usd: float | None) -> answers.Platform:
    if by == "dollar" and platform_usd is not None:
        return answers.Platform(by, {"": platform_usd})
    present = set(candidates["segment"].fillna("desktop"))
    each = platforms("usd" if by == "dollar" else "watts")
    return answers.Platform(by, {name: each[name] for name in each if name in present})
