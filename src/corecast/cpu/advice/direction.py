"""Which way a user's numbers are better: as their signs or the user say, if known speeds agree."""

import numpy as np
import pandas as pd

from corecast.cpu.advice.market import Market
from corecast.cpu.advice.user_workload import UserWorkload
from corecast.errors import InputError
from corecast.readers.measurements.signs import BY_UNIT, BY_WORD, STATED
from corecast.readers.measurements.source import refuse_undirected, where
from corecast.readers.tabular.units import WAYS

_OVERRULED = "overruled"
_LOG_ODDS = np.log(20)
"""For the other direction, at which the user is asked. benchmarks/direction.py has the rates."""
_MOST_CHECKED = 10
"""Workloads of a mix. Each takes two fits."""


def directed(runs: pd.DataFrame, better: str | None) -> pd.DataFrame:
    """`better` speaks of the workloads that have no direction; if all have one, of them all."""
    if better is not None:
        way = next((way for way, word in WAYS.items() if word == better.casefold()), None)
        if way is None:
            raise InputError(f"--better is {better!r}. Write higher or lower.")
        meant = runs.better == 0
        if not meant.any():
            meant = runs.better.notna()
            other = runs.better != way
            if other.any() and (not other.all() or (runs.sign == STATED).any()):
                raise _conflict(runs[other].iloc[0], runs.better[other].iloc[0])
        sign = np.where((runs.better == -way) & (runs.sign == BY_UNIT), _OVERRULED, STATED)
        runs = runs.assign(better=runs.better.mask(meant, way), sign=runs.sign.mask(meant, sign))
    refuse_undirected(runs, has_option=True)
    return runs


def check_against_known_speeds(market: Market, results: pd.DataFrame) -> None:
    """`results` are machines, each with a run's columns and its `log_speed` and `noise`."""
    checked = 0
    for _, own in results[results.sign != STATED].groupby("workload", dropna=False):
        first, design, y = own.iloc[0], market.design(own), own.log_speed.to_numpy()
        single, all_cores = design.features[:, 0], design.features[:, :2].sum(axis=1)
        agreement = (y - y.mean()) @ np.column_stack([single, all_cores])
        if first.sign == _OVERRULED and agreement.sum() <= 0:
            raise _conflict(first, -first.better)
        if first.sign == _OVERRULED or agreement.min() >= 0 or checked == _MOST_CHECKED:
            continue
        checked += 1
        forwards, backwards = (
            UserWorkload(market, design, way * y, own.noise.to_numpy()) for way in (1, -1)
        )
        odds = backwards.posterior.log_bayes_factor - forwards.posterior.log_bayes_factor
        if odds > _LOG_ODDS and not backwards.objection:
            name = first.workload if pd.notna(first.workload) else first.quantity
            remedy = "Say which is meant, with --better higher or --better lower."
            if results.workload.nunique() > 1:
                remedy = "Write '(higher is better)' or '(lower is better)' after that name"
                remedy += "." if first.sign == BY_WORD else ", and correct its unit if need be."
            raise InputError(
                f"{first.file}: {name!r} reads as if {WAYS[first.better]} were better, but your "
                f"faster machines have the {WAYS[-first.better]} numbers. {remedy}"
            )


def _conflict(run: pd.Series, way: int) -> InputError:
    return InputError(
        f"{where(run)}: {run.quantity!r} says that {WAYS[way]} is better, but --better says "
        f"{WAYS[-way]}. Leave out --better, or correct the table."
    )
