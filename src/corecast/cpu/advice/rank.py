"""Every candidate, CPU or instance, ranked for a user's workload."""

from dataclasses import replace

import numpy as np
import pandas as pd

from corecast.cpu.advice import answers, unlisted
from corecast.cpu.advice.answers import Ranking, Remark
from corecast.cpu.advice.candidates import candidates_for
from corecast.cpu.advice.costs import mixed_prices, platforms_used
from corecast.cpu.advice.filters import lacking
from corecast.cpu.advice.instance_index import SPECIAL
from corecast.cpu.advice.machines import names_of
from corecast.cpu.advice.market import Market
from corecast.cpu.advice.question import Question
from corecast.cpu.advice.ranking import ranked
from corecast.cpu.advice.rents import price_remarks
from corecast.errors import InputError

_COSTS = {"dollar": ("cost", "current price"), "watt": ("system_w", "power rating")}
_ESTIMATES = "estimate low high unit measured chance_best"
_OF_CPUS = (
    f"rank cpu sockets {_ESTIMATES} price_usd tdp_w load_w performance_per_dollar "
    "performance_per_watt evidence supported vendor segment microarchitecture launch_year cores "
    "threads price_kind price_date platform system_usd system_w whole beyond_measured"
)
_OF_INSTANCES = (
    f"rank instance provider cpu vcpus memory_gb {_ESTIMATES} price_usd_per_hour cost_usd "
    f"performance_per_dollar note evidence supported architecture family {' '.join(SPECIAL)} "
    "price_region price_date price_kind price_currency price_rate threads whole beyond_measured"
)


def rank(market: Market, question: Question, remarks: list[Remark]) -> Ranking:
    """Best first: by speed, or by the work that a dollar or a watt buys."""
    if question.by not in ("performance", *_COSTS):
        raise InputError(f"Cannot rank by '{question.by}'. Choose from: performance, dollar, watt.")
    candidates = candidates_for(market, question, remarks)
    ranking = ranked(market, question, candidates, _cost(candidates, question, remarks), remarks)
    ranking = unlisted.among(ranking, market, question, remarks)
    table, rented = ranking.table, ranking.table["instance"].notna()
    if _goes_by_price(question):
        remarks += mixed_prices(table)
    remarks += price_remarks(table, _goes_by_price(question))
    is_one_kind = np.full(len(table), rented.nunique() == 1)
    marks = [table[name].map({True: f"{label}, "}).fillna("") for name, label in SPECIAL.items()]
    # AWS does not call its flex types burstable, so a buyer would take that word for a mistake.
    marks[0] = marks[0].mask(table["instance"].str.contains("-flex.", regex=False), "throttled, ")
    table = table.assign(
        cost_usd=table["estimate"] * ranking.unit.seconds / 3600 * table["price_usd_per_hour"],
        performance_per_dollar=table["performance"] / table["cost"].where(is_one_kind),
        performance_per_watt=table["performance"] / table["system_w"],
        note=sum(marks[1:], marks[0]).str.removesuffix(", "),
        evidence=np.where(table["measured"].notna(), "your measurement", market.evidence(table)),
        beyond_measured=False,
        **table[list(SPECIAL)].eq(True),
    )
    if measured := question.measured:
        table["beyond_measured"] = measured.is_beyond(table)
        remarks += measured.extrapolations(table[:1])
        remarks += map(
            answers.Burstable,
            measured.machines["instance"][measured.machines["burstable"].eq(True)][:1],
        )
    if table["evidence"][0] in ("few results", "same family"):
        remarks.append(answers.LittleEvidence(names_of(table[:1])[0]))
    table = table.assign(cores=table["enabled_cores"].round(), threads=table["enabled_threads"])
    table = table.astype(
        {
            "sockets": int,
            "cores": "Int64",
            "threads": "Int64",
            "vcpus": int if table["vcpus"].notna().all() else "Int64",
        }
    )
    shown = f"{_OF_INSTANCES * bool(rented.any())} {_OF_CPUS * (not rented.all())}".split()
    return replace(ranking, table=table[list(dict.fromkeys(shown))])


def _goes_by_price(question: Question) -> bool:
    return question.by == "dollar" or question.filters.budget is not None


def _cost(candidates: pd.DataFrame, question: Question, remarks: list[Remark]) -> np.ndarray:
    """What each candidate's speed is divided by."""
    rented = candidates["instance"].notna()
    if _goes_by_price(question) and rented.any() and not rented.all():
        raise InputError(
            "A price to buy and a price to rent do not compare. Rank the CPUs and the "
            "instances apart, or by performance and without a budget."
        )
    if question.by not in _COSTS:
        return np.ones(len(candidates))
    if question.by == "watt" and rented.any():
        raise InputError("Cannot rank instances by 'watt'. Choose performance or dollar.")
    column, what = _COSTS[question.by]
    if candidates[column].isna().all():
        raise InputError(f"No candidate has a {what}. Give some with --prices, or in a catalog.")
    if not rented.any():
        remarks.append(platforms_used(candidates, question.by, question.platform_usd))
    remarks += lacking(candidates, column, what, left_out=False)
    return candidates[column].to_numpy()
