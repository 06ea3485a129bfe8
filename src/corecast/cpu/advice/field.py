"""The candidates of one question with their estimated speeds, before any is chosen."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from corecast.cpu.advice import answers, unlisted
from corecast.cpu.advice.answers import Remark, Unit
from corecast.cpu.advice.decision import Decision, Goal, best_known, decide
from corecast.cpu.advice.machines import names_of
from corecast.cpu.advice.market import Market
from corecast.cpu.advice.question import Question
from corecast.cpu.advice.speeds import Speeds
from corecast.cpu.advice.unmeasured import speeds_like
from corecast.cpu.advice.user_workload import UserWorkload
from corecast.errors import InputError
from corecast.readers.cloud.prices.table import HOURS_A_MONTH


@dataclass(frozen=True)
class Field:
    """`table` has the machines with their costs, and with the user's `own_log_speed` on them."""

    question: Question
    table: pd.DataFrame
    speeds: Speeds
    workload: UserWorkload

    @classmethod
    def of(
        cls, market: Market, question: Question, candidates: pd.DataFrame, remarks: list[Remark]
    ) -> "Field":
        measured, table = question.measured, candidates.assign(own_log_speed=np.nan)
        market.check_comparable(table, *[measured.machines] if measured else [])
        if measured:
            workload = measured.workload(market, question.likeness)
            speeds = workload.speeds(market.design(table))
            own = measured.machines.set_index("configuration")["log_speed"]
            table["own_log_speed"] = table["configuration"].map(own)
            table, speeds = unlisted.added(table, speeds, market, question)
            remarks += measured.findings(workload, not measured.is_one_size)
        else:
            assert question.likeness
            workload, speeds = speeds_like(market, question.likeness, table)
        remarks += [answers.JudgedBy(question.likeness)] if question.likeness else []
        # CPUs that the user named are few, and so not the luckiest of many.
        is_named = (question.shortlist is not None) | (table["row"] >= question.released)
        known = market.is_well_known(table["row"]) | table["own_log_speed"].notna() | is_named
        table = table.assign(known=known, month=question.ownership.month(table))
        if question.by_month or table["instance"].notna().nunique() > 1:
            table["cost"] = table["month"] / HOURS_A_MONTH
        return cls(question, table, speeds, workload)

    @property
    def unit(self) -> Unit:
        return self.question.measured.unit if self.question.measured else Unit()

    def part(self, rows: np.ndarray) -> "Field":
        table = self.table.iloc[rows].reset_index(drop=True)
        return replace(self, table=table, speeds=self.speeds[rows])

    def goal(self) -> Goal:
        """In the unit of the speeds."""
        within, demand, unit = self.question.within, self.question.demand, self.unit
        if within is not None and not unit.seconds > 0:
            raise InputError("--within needs measurements that are times. Measure the job's.")
        if demand is not None and (
            unit == Unit() or (unit.lower_is_better and not unit.seconds > 0)
        ):
            raise InputError(
                "--demand needs measurements that are times or rates. Without any, give today's "
                "machines, as in --from NAME=COUNT."
            )
        return Goal(
            None if within is None else np.log(unit.seconds / within),
            None if demand is None else np.log(demand / unit.performance(np.zeros(1))[0]),
            pays_by_machine=within is not None and self.table["instance"].isna().all(),
        )

    def decided(self, goal: Goal, remarks: list[Remark]) -> pd.DataFrame:
        """The table, best first, with its estimates and the decision's columns."""
        table, speeds, unit = self.table, self.speeds, self.unit
        cost, known = table["cost"].to_numpy(float), table["known"].to_numpy(bool)
        divisors = {"performance": np.ones(len(table)), "watt": table["system_w"].to_numpy(float)}
        divisor, own = divisors.get(self.question.by), table["own_log_speed"].to_numpy(float)
        if not self.question.measured:
            best = best_known(speeds.quantiles[:, 0], cost if divisor is None else divisor, known)
            reference = best if goal.today is None else goal.today
            speeds = speeds.relative_to(reference)
            remarks.append(answers.RelativeTo(names_of(table[reference:][:1]).iloc[0]))
        found: Decision = decide(counted_as_measured(speeds, own, goal), cost, divisor, known, goal)
        if found.held_back is not None:
            remarks.append(answers.HeldBack(names_of(table[found.held_back :][:1]).iloc[0]))
        table = table.assign(
            **dict(
                zip(("estimate", "low", "high"), unit.intervals(speeds.quantiles).T, strict=True)
            ),
            unit=unit.label,
            measured=unit.values(own),
            performance=unit.performance(speeds.quantiles[:, 0]),
            supported=not self.workload.objection,
            current=table.index == goal.today,
            **found.columns,
        )
        table = table.iloc[found.order].reset_index(drop=True)
        return table.assign(rank=table.index + 1)


def counted_as_measured(speeds: Speeds, own: np.ndarray, goal: Goal) -> Speeds:
    """Ten machines of 36 jobs an hour meet a demand of 360, though the estimate is 35.9."""
    if not goal.counts_machines:
        return speeds
    middle = np.where(np.isnan(own), speeds.quantiles[:, 0], own)
    return replace(speeds, quantiles=np.column_stack([middle, speeds.quantiles[:, 1:]]))
