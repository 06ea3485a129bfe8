"""A move for each row of an inventory, and what all of them save."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from corecast.cpu.advice import answers
from corecast.cpu.advice.answers import Fleet, Remark
from corecast.cpu.advice.candidates import candidates_for
from corecast.cpu.advice.costs import memory_usd
from corecast.cpu.advice.decision import SURE_OF_A_DEADLINE, Goal, among, decide
from corecast.cpu.advice.field import Field, counted_as_measured
from corecast.cpu.advice.machines import names_of
from corecast.cpu.advice.market import Market
from corecast.cpu.advice.moves import STAYS, Moves
from corecast.cpu.advice.question import Question
from corecast.cpu.advice.rents import price_remarks
from corecast.cpu.advice.speeds import with_interval
from corecast.errors import InputError
from corecast.readers.cloud.prices.table import OWN, PRICE

_COLUMNS = (
    "current current_count current_monthly_usd move count monthly_usd saving saving_low "
    "saving_high note instance cpu provider vcpus memory_gb architecture changes_architecture "
    f"relative_speed chance_within {' '.join(PRICE)} supported"
)
_NO_PRICE, _NOT_COMPARED, _LATE = "no price", "nothing to compare", "misses the deadline"
_REMARKS: dict[str, Callable[[list[str]], Remark]] = {
    _NO_PRICE: lambda names: answers.NotCompared(names, False),
    _NOT_COMPARED: lambda names: answers.NotCompared(names, True),
    _LATE: answers.MissDeadline,
}
_SLACK = 0.1
"""A measurement may be so much better than its estimate, in logs."""


def fleet(market: Market, question: Question, remarks: list[Remark]) -> Fleet:
    """Each row is decided as `rank` decides for that machine and count alone."""
    assert question.current is not None
    inventory = question.current
    field = Field.of(market, question, candidates_for(market, question, remarks), remarks)
    moves, places = Moves(field.table, question), field.table.index[field.table["is_current"]]
    rows, terms = {}, inventory[["provider", "region", "pricing"]].fillna("")
    for _, same in inventory.groupby([terms[name] for name in terms], sort=False):
        priced = _priced(market, field, same.iloc[0], remarks)
        months = question.ownership.month(priced).to_numpy(float)
        mover = _Mover(field, moves, field.goal(), months)
        for at, count in same["count"].items():
            found = mover.move(places[at], count)
            is_own = priced["price_kind"][places[at]] == OWN
            rows[at] = found | {name: priced[name][found["at"]] for name in PRICE} | {"own": is_own}
    remarks.append(moves.remark(field.table))
    return _answer(field, pd.DataFrame([rows[at] for at in sorted(rows)]), remarks)


@dataclass(frozen=True)
class _Mover:
    field: Field
    moves: Moves
    goal: Goal
    months: np.ndarray
    """Of each of the field's machines."""

    def move(self, today: int, count: float) -> dict[str, Any]:
        """`at` is the new machine's place in the field, and `spent` has draws of its month."""
        table, months = self.field.table, self.months
        if self._has_cpus:
            usd = memory_usd(table, table["memory_gb"][today]).to_numpy()
            months = months + usd / (12 * self.field.question.ownership.years)
        if np.isnan(month := months[today]):
            return {"at": today, "count": count, "note": _NO_PRICE, "spent": 0}
        others = np.flatnonzero(self.moves.open_to(today) & np.isfinite(months))
        pool = np.r_[today, self._hopeful(today, others, months)]
        goal, months = among(self.goal, pool, today, count), months[pool]
        own, known = (
            self.field.table[name].to_numpy()[pool] for name in ("own_log_speed", "known")
        )
        speeds = counted_as_measured(self.field.speeds[pool], own, goal)
        speeds = speeds if self.field.question.measured else speeds.relative_to(0)
        found = decide(speeds, months, None, known, goal)
        best, chances = found.order[0], found.columns.get("chance_within", np.ones(len(pool)))
        note = "" if best else "stay" if len(others) else _NOT_COMPARED
        if chances[0] < SURE_OF_A_DEADLINE:
            best, note = (
                (best, "for the deadline") if chances[best] >= SURE_OF_A_DEADLINE else (0, _LATE)
            )
        return {name: values[best] for name, values in found.columns.items()} | {
            "at": pool[best],
            "current_monthly_usd": count * month,
            "monthly_usd": found.columns["count"][best] * months[best],
            "spent": goal.counts(speeds.draws[: best + 1])[best] * months[best],
            "relative_speed": np.exp(speeds.quantiles[best, 0] - speeds.quantiles[0, 0]),
            "note": note,
        }

    @cached_property
    def _has_cpus(self) -> bool:
        return self.field.table["instance"].isna().any()

    def _hopeful(self, today: int, others: np.ndarray, months: np.ndarray) -> np.ndarray:
        """One that costs far more for the same work can win only by a deadline."""
        spending = np.log(months) - self.field.speeds.quantiles[:, 0]
        is_cheap = spending[others] < spending[today] + _SLACK
        return others if self.goal.least_log_speed is not None else others[is_cheap]


def _priced(market: Market, field: Field, row: pd.Series, remarks: list[Remark]) -> pd.DataFrame:
    """The field's table, with the row's provider at the prices of the row's region and kind."""
    table, terms = field.table, field.question.terms
    if pd.isna(row["provider"]) or row[["region", "pricing"]].isna().all():
        return table
    region = terms.regions if pd.isna(row["region"]) else row["region"]
    kind = terms.kind if pd.isna(row["pricing"]) else row["pricing"]
    is_stated = table["is_current"] & (table["price_kind"] == OWN)
    own = table[(table["provider"] == row["provider"]) & ~is_stated]
    try:
        prices = market.prices_of(own["instance"], region, kind)
    except InputError as error:
        remarks.append(answers.NoPricesThere(f"{row['where']}: {str(error).splitlines()[0]}"))
        prices = own[list(PRICE)].where(own[list(PRICE)].isna())
    table = table.copy()
    table.loc[own.index, list(PRICE)] = prices[list(PRICE)].set_axis(own.index)
    return table


def _answer(field: Field, moved: pd.DataFrame, remarks: list[Remark]) -> Fleet:
    table, inventory = field.table, field.question.current
    assert inventory is not None
    today = table[table["is_current"]].reset_index(drop=True)
    new = table.loc[moved["at"]].reset_index(drop=True).drop(columns=list(PRICE))
    notes = moved["note"]
    for trait, why in STAYS.items():
        notes = notes.mask(today[trait] & (notes != _NO_PRICE), why)
    if notes.isin([_NO_PRICE, _NOT_COMPARED]).all():
        problems = [one.problem for one in remarks if isinstance(one, answers.NoPricesThere)]
        remedy = "Loosen a filter, or give some with --prices, as from `corecast prices`."
        raise InputError("\n".join(problems) or f"No row and its moves have prices. {remedy}")
    for note, remark in _REMARKS.items():
        names = list(names_of(today[notes == note]).unique())
        remarks += [remark(names)] * bool(names)
    both = ["architecture", "provider"]
    changes = (new[both] != today[both]) & new[both].notna() & today[both].notna()
    for name in both:
        notes = notes.mask(changes[name], notes.str.cat(new[name].astype(str), sep=", to "))
    moved = new.join(moved).assign(
        current=names_of(today),
        current_count=inventory["count"].astype(int),
        move=names_of(new),
        count=moved["count"].astype(int),
        changes_architecture=changes["architecture"],
        note=notes.str.lstrip(", "),
        supported=not field.workload.objection,
    )
    if count := int(changes["architecture"].sum()):
        remarks.append(answers.ArchitectureChange(count, None))
    if (is_owned := today["instance"].isna() & moved["monthly_usd"].notna()).any():
        running = field.question.ownership.running(today) * inventory["count"]
        usd = moved["current_monthly_usd"][is_owned].sum(), running[is_owned].sum()
        remarks.append(answers.AlreadyBought("What you own", *usd))
    remarks += [answers.OwnAgainstListed()] * bool((moved["own"] & (notes != _NOT_COMPARED)).any())
    remarks += price_remarks(moved, False)
    before, after = moved[["current_monthly_usd", "monthly_usd"]].sum()
    savings = np.atleast_2d(1 - sum(moved["spent"]) / before)
    saving = with_interval(np.array([1 - after / before]), savings)
    shown = moved[[name for name in _COLUMNS.split() if name in moved]]
    return Fleet(shown.astype({"vcpus": "Int64"}), remarks, before, after, *saving[0])
