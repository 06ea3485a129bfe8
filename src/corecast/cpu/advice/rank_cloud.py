"""Every cloud instance, ranked for a user's workload."""

from dataclasses import replace

import numpy as np
import pandas as pd

from corecast.cpu.advice import answers
from corecast.cpu.advice.answers import Ranking, Remark
from corecast.cpu.advice.cloud_market import SPECIAL, CloudMarket
from corecast.cpu.advice.filters import Filters, lacking, words
from corecast.cpu.advice.measured import Measured
from corecast.cpu.advice.placing import at_size
from corecast.cpu.advice.ranking import Question, ranked
from corecast.errors import InputError

_SHOWN = ["rank", "instance", "provider", "cpu", "vcpus", "memory_gb", "estimate", "low", "high"]
_SHOWN += ["unit", "measured", "chance_best", "price_usd_per_hour", "cost_usd"]
_SHOWN += ["performance_per_dollar", "note", "evidence", "supported", "architecture", "family"]
_SHOWN += [*SPECIAL, "price_region", "price_date", "price_kind", "threads", "whole"]


def rank(market: CloudMarket, question: Question, remarks: list[Remark]) -> Ranking:
    """Best first, by speed or by the work that a dollar buys."""
    if question.by not in ("performance", "dollar"):
        raise InputError(f"Cannot rank instances by '{question.by}'. Choose performance or dollar.")
    measured, filters = question.measured, question.filters
    threads = measured.machines["enabled_threads"].unique() if measured else []
    candidates, said = _candidates(market, question)
    if measured and question.shortlist is None:
        filters, said = _safe(filters, measured, candidates, said, remarks)
    candidates = filters.apply(priced(candidates), remarks)
    remarks.append(said)
    if len(threads) == 1 and (candidates["enabled_threads"] != threads[0]).any():
        remarks.append(answers.SizesGuessed(int(threads[0])))
    cost = np.ones(len(candidates))
    if question.by == "dollar":
        if question.shortlist is None:
            candidates = plain_types(candidates, filters, remarks)
        if np.isnan(cost := candidates["price"].to_numpy()).all():
            raise InputError("No candidate has a price. Give some with --prices.")
        remarks += lacking(candidates, "price", "price", left_out=False)
    if measured and len(bursting := measured.machines.query("burstable")):
        remarks.append(answers.Burstable(bursting["instance"].iloc[0]))
    ranking = ranked(market, question, candidates, cost, remarks, len(threads) != 1)
    table = ranking.table
    hours = question.measured.unit.seconds / 3600 if question.measured else np.nan
    marks = [table[name].map({True: f"{label}, ", False: ""}) for name, label in SPECIAL.items()]
    table = table.assign(
        cost_usd=table["estimate"] * hours * table["price"],
        performance_per_dollar=table["performance"] / table["price"],
        note=sum(marks[1:], marks[0]).str.removesuffix(", "),
        evidence=np.where(table["measured"].notna(), "your measurement", "benchmarked"),
        threads=table["enabled_threads"].astype(int),
        price_kind=table["price_kind"].where(table["price"].notna()),
    )
    return replace(ranking, table=table[_SHOWN])


def _candidates(
    market: CloudMarket, question: Question
) -> tuple[pd.DataFrame, answers.CandidateSize]:
    """Whole instances and the measured parts, or else the one part that all measurements had."""
    machines, measured = question.shortlist, question.measured
    if machines is None:
        machines = market.machines(np.arange(len(market.table)))
    if measured is None:
        return machines.drop_duplicates("configuration"), answers.CandidateSize(True)
    if (size := measured.one_size) is not None:
        machines = at_size(market, machines["row"].to_numpy(), size)
    own = measured.largest[measured.largest["row"].isin(machines["row"])]
    machines = pd.concat([machines, own[machines.columns]]).drop_duplicates("configuration")
    return machines, answers.CandidateSize(True, None if size is None else int(size.item()))


def priced(machines: pd.DataFrame) -> pd.DataFrame:
    return machines.assign(price=machines["price_usd_per_hour"])


def plain_types(machines: pd.DataFrame, filters: Filters, remarks: list[Remark]) -> pd.DataFrame:
    """Without the special types that the filters do not include."""
    wanted = {name.replace("-", "_") for name in words(filters.include)}
    gone = machines[[name for name in SPECIAL if name not in wanted]]
    if (kept := machines[~gone.any(axis="columns")]).empty:
        raise InputError(
            "No instance passes the filters but burstable, GPU or bare-metal ones. Loosen a "
            "filter, or admit these with --include."
        )
    if counts := {SPECIAL[name]: count for name, count in gone.sum().items() if count}:
        remarks.append(answers.SpecialTypesLeftOut(counts))
    return kept.reset_index(drop=True)


def _safe(
    filters: Filters,
    measured: Measured,
    every: pd.DataFrame,
    said: answers.CandidateSize,
    remarks: list[Remark],
) -> tuple[Filters, answers.CandidateSize]:
    """Where the user sets none, the limits that the measurements vouch for."""
    own = measured.machines
    if own["enabled_threads"].nunique() == 1 and filters.vcpus is None:
        size = int(own["enabled_threads"][0])
        filters = replace(filters, vcpus=(size, every["vcpus"].max() if said.threads else size))
        said = said if said.threads else answers.CandidateSize(True, size, _other_size(every, own))
    if filters.min_memory is None and (least := own["memory_gb"].min()) > 0:
        filters = replace(filters, min_memory=least)
        remarks.append(answers.MemoryFloor(least))
    return filters, said


def _other_size(every: pd.DataFrame, own: pd.DataFrame) -> str:
    """A sibling of a measured type, as near as can be to four times its size, and cheap."""
    size = own["vcpus"][0]
    siblings = every.merge(own[["provider", "family"]].drop_duplicates())
    siblings = siblings[(siblings["vcpus"] != size) & ~siblings["bare_metal"]]
    siblings = siblings.assign(apart=np.log(siblings["vcpus"] / size / 4).abs())
    names = siblings.sort_values(["apart", "price_usd_per_hour"])["instance"]
    return next(iter(names), "one of another size")
