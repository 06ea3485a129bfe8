"""Candidates in order, with estimates, intervals and chances: the same for CPUs and instances."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from corecast.cpu.advice import answers
from corecast.cpu.advice.answers import Ranking, Remark, Unit
from corecast.cpu.advice.bounds import bounds
from corecast.cpu.advice.likeness import mean_log_speed
from corecast.cpu.advice.machines import names_of
from corecast.cpu.advice.market import Market
from corecast.cpu.advice.question import Question
from corecast.cpu.advice.unmeasured import Unmeasured
from corecast.cpu.advice.user_workload import typical

_CONTENDERS, _DRAWS = 200, 4096


def ranked(
    market: Market,
    question: Question,
    candidates: pd.DataFrame,
    cost: np.ndarray,
    remarks: list[Remark],
) -> Ranking:
    """The candidates, best first by speed over `cost`. Those whose cost is NaN come last."""
    log_cost, measured, names = np.log(cost), question.measured, names_of(candidates)
    market.check_comparable(candidates, *[measured.machines] if measured else [])
    if measured:
        workload, unit = measured.workload(market, question.likeness), measured.unit
        design = market.design(candidates)
        log_speed = workload.quantiles(design)

        def sample(rows: np.ndarray, draws: int) -> np.ndarray:
            return workload.sample(design[rows], draws)

        own = candidates["configuration"].map(
            measured.machines.set_index("configuration")["log_speed"]
        )
        remarks += workload.worth(measured.machines["name"])
        if not workload.objection:
            knows_scaling = not (question.likeness or measured.is_one_size)
            remarks += [workload.scaling()] * knows_scaling + bounds(workload.posterior)
    else:
        alike = _by_likeness(market, question, log_cost, candidates)
        workload, log_speed, sample = alike.workload, alike.quantiles(), alike.sample
        unit, own = Unit(), pd.Series(np.nan, candidates.index)
        remarks.append(answers.RelativeTo(names[alike.reference]))
    if question.likeness:
        remarks.append(answers.JudgedBy(question.likeness))
    value = log_speed - log_cost[:, None]
    known = market.is_well_known(candidates["row"]) | own.notna().to_numpy()
    # CPUs that the user named are few, and so not the luckiest of many.
    known |= (question.shortlist is not None) | (candidates["row"] >= question.released).to_numpy()
    order = order_of(value, known, log_speed[:, 0])
    if len(held := np.flatnonzero(value[:, 0] > value[order[0], 0])):
        remarks.append(answers.HeldBack(names[held[0]]))
    table = candidates.assign(
        **dict(zip(("estimate", "low", "high"), unit.intervals(log_speed).T, strict=True)),
        unit=unit.label,
        measured=unit.values(own.to_numpy(float)),
        chance_best=_chance_of_best(sample, value, log_cost),
        performance=unit.performance(log_speed[:, 0]),
        supported=not workload.objection,
    )
    table = table.iloc[order].reset_index(drop=True)
    table.insert(0, "rank", table.index + 1)
    return Ranking(
        table,
        remarks,
        question.by,
        int(np.isfinite(log_cost).sum()),
        unit,
        workload.posterior.chance_of_scaling,
        None if workload.left_out is None else typical(workload.left_out["model"]),
        workload.resembles().to_dict("records"),
    )


def order_of(value: np.ndarray, known: np.ndarray, speed: np.ndarray) -> np.ndarray:
    """By the median of `value`, whose other columns are its interval; where missing, by speed.

    Among thousands of CPUs with few results or none, some will look best by luck. So one leads
    the best known CPU only if it does at the slow end of their intervals too, and else follows it.
    """
    key, lucky = value[:, 0].copy(), np.full(len(value), False)
    if (rivals := known & np.isfinite(key)).any():
        best = np.flatnonzero(rivals)[key[rivals].argmax()]
        lucky = ~known & (key > key[best]) & (value[:, 1] < value[best, 1])
        key[lucky] = key[best]
    return np.lexsort([-speed, lucky, -key])


def _by_likeness(
    market: Market,
    question: Question,
    log_cost: np.ndarray,
    candidates: pd.DataFrame,
) -> Unmeasured:
    """The estimate is the geometric mean over the programs, relative to the best candidate."""
    assert question.likeness
    mean = mean_log_speed(market, question.likeness, candidates)
    value = np.nan_to_num(mean - log_cost, nan=-np.inf) - 1e3 * ~market.is_well_known(
        candidates["row"]
    )
    return Unmeasured(market, question.likeness, candidates, mean, int(value.argmax()))


def _chance_of_best(
    sample: Callable[[np.ndarray, int], np.ndarray], value: np.ndarray, log_cost: np.ndarray
) -> np.ndarray:
    """From joint draws, since like machines win and lose together. Those with no hope get 0."""
    hope = value[:, 0] + value[:, 2]
    contenders = np.argsort(-hope, kind="stable")[: min(_CONTENDERS, np.isfinite(hope).sum())]
    draws = sample(contenders, _DRAWS)
    winners = contenders[(draws - log_cost[contenders]).argmax(axis=1)]
    return np.where(np.isnan(log_cost), np.nan, np.bincount(winners, minlength=len(value)) / _DRAWS)
