"""Every candidate, CPU or instance, ranked for a user's workload."""

from dataclasses import replace

import numpy as np
import pandas as pd

from corecast.cpu.advice import answers
from corecast.cpu.advice.answers import Ranking, Remark
from corecast.cpu.advice.candidates import candidates_for
from corecast.cpu.advice.costs import memory_usd, mixed_prices, platforms_used
from corecast.cpu.advice.decision import Goal, among
from corecast.cpu.advice.field import Field
from corecast.cpu.advice.filters import lacking
from corecast.cpu.advice.instance_index import SPECIAL
from corecast.cpu.advice.machines import names_of
from corecast.cpu.advice.market import Market
from corecast.cpu.advice.moves import STAYS, Moves
from corecast.cpu.advice.question import Question
from corecast.cpu.advice.rents import price_remarks
from corecast.cpu.advice.user_workload import typical
from corecast.errors import InputError
from corecast.readers.cloud.prices.table import HOURS_A_MONTH

_COSTS = {"dollar": ("cost", "current price"), "watt": ("system_w", "power rating")}
_ESTIMATES = "estimate low high unit measured chance_best"
_OF_CPUS = (
    f"rank cpu sockets {_ESTIMATES} price_usd tdp_w load_w performance_per_dollar "
    "performance_per_watt evidence supported vendor segment microarchitecture launch_year cores "
    "threads price_kind price_date platform system_usd system_w architecture whole beyond_measured"
)
_OF_INSTANCES = (
    f"rank instance provider cpu vcpus memory_gb {_ESTIMATES} price_usd_per_hour cost_usd "
    f"performance_per_dollar note evidence supported architecture family {' '.join(SPECIAL)} "
    "price_region price_date price_kind price_currency price_rate threads whole beyond_measured "
    "vendor"
)
_OF_GOALS = "chance_within count count_low count_high monthly_usd saving saving_low saving_high"


def rank(market: Market, question: Question, remarks: list[Remark]) -> Ranking:
    """Best first: by speed, or by the work that a dollar or a watt buys."""
    candidates = candidates_for(market, question, remarks)
    _check_costs(candidates, question, remarks)
    field = Field.of(market, question, candidates, remarks)
    field, goal = (
        _beside_today(field, remarks) if question.current is not None else (field, field.goal())
    )
    table, unit = field.decided(goal, remarks), field.unit
    rented = table["instance"].notna()
    if _goes_by_price(question):
        remarks += [*mixed_prices(table[~rented]), *mixed_prices(table[rented])]
    remarks += price_remarks(table, _goes_by_price(question))
    is_monthly = question.by_month or (rented.nunique() > 1 and question.by == "dollar")
    if is_monthly:
        remarks.append(answers.Month(question.ownership, not rented.all(), goal.counts_machines))
    marks = [table[name].map({True: f"{label}, "}).fillna("") for name, label in SPECIAL.items()]
    # AWS does not call its flex types burstable, so a buyer would take that word for a mistake.
    marks[0] = marks[0].mask(table["instance"].str.contains("-flex.", regex=False), "throttled, ")
    table = table.assign(
        cost_usd=table["estimate"] * unit.seconds / 3600 * table["cost"].where(rented | is_monthly),
        monthly_usd=table["month"] * table.get("count", 1),
        performance_per_dollar=table["performance"] / table["cost"],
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
    shown += [name for name in _OF_GOALS.split() if name in table]
    table = table.astype({name: int for name in shown if name.startswith("count")})
    if goal.today is not None:
        shown.append("current")
        both = table["architecture"][table["current"] | (table.index == 0)]
        remarks += [answers.ArchitectureChange(1, both[0])] * (both.nunique() > 1)
    workload, merit = field.workload, _COSTS.get(question.by, ("estimate",))[0]
    return Ranking(
        table[list(dict.fromkeys(shown))],
        remarks,
        question.by,
        int(table[merit].count()),
        unit,
        workload.posterior.chance_of_scaling,
        None if workload.left_out is None else typical(workload.left_out["model"]),
        workload.resembles().to_dict("records"),
        question.within,
        question.demand,
        is_monthly,
    )


def with_memory_of(today: pd.Series, table: pd.DataFrame, question: Question) -> pd.DataFrame:
    """A bought machine also costs the memory that today's has."""
    table = table.assign(system_usd=table["system_usd"] + memory_usd(table, today["memory_gb"]))
    return table.assign(
        month=(month := question.ownership.month(table)), cost=month / HOURS_A_MONTH
    )


def _beside_today(field: Field, remarks: list[Remark]) -> tuple[Field, Goal]:
    """Today's machine, and those that may take its place."""
    table, question = field.table, field.question
    assert question.current is not None
    today, moves = table[table["is_current"]].iloc[0], Moves(table, question)
    name = names_of(table[table["is_current"]]).item()
    if pd.isna(today["month"]):
        raise InputError(
            f"{name} has no price, so nothing says what it costs today. Give one with --prices."
        )
    if why := next((why for trait, why in STAYS.items() if today[trait]), None):
        raise InputError(f"{name} {why}, and corecast knows only what CPUs do.")
    table = with_memory_of(today, table, question)
    rows = np.flatnonzero(moves.open_to(today.name) | table["is_current"])
    if table["month"][rows].count() < 2:
        raise InputError(
            f"No priced candidate passes the filters and has the provider, size and memory to "
            f"replace {name}. Loosen a filter, name a --provider, or give --prices."
        )
    remarks.append(moves.remark(table.iloc[rows]))
    if pd.isna(today["instance"]):
        running = question.ownership.running(table)[today.name]
        remarks.append(answers.AlreadyBought(name, table["month"][today.name], running))
    field = replace(field, table=table)
    field, count = field.part(rows), question.current["count"].iloc[0]
    return field, among(field.goal(), rows, today.name, None if pd.isna(count) else count)


def _goes_by_price(question: Question) -> bool:
    return question.by == "dollar" or question.filters.budget is not None or question.by_month


def _check_costs(candidates: pd.DataFrame, question: Question, remarks: list[Remark]) -> None:
    """That they have the figures to be ranked by, and which of those are assumed."""
    rented = candidates["instance"].notna()
    if question.by not in _COSTS:
        return
    if question.by == "watt" and rented.any():
        raise InputError("Cannot rank instances by 'watt'. Choose performance or dollar.")
    column, what = _COSTS[question.by]
    if candidates[column][~candidates["is_current"]].isna().all():
        raise InputError(f"No candidate has a {what}. Give some with --prices, or in a catalog.")
    if not rented.all():
        remarks.append(platforms_used(candidates[~rented], question.by, question.platform_usd))
    if question.current is None:
        remarks += lacking(candidates, column, what, left_out=False)
