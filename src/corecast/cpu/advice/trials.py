"""One trial of the advice: a hidden workload's results on a few machines go in, and the answer for
the others is scored. The `baselines` get the same few.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from corecast.cpu.advice import baselines
from corecast.cpu.advice.compare import compare
from corecast.cpu.advice.decision import Goal, decide, order_of
from corecast.cpu.advice.filters import Filters
from corecast.cpu.advice.likeness import Likeness, like, mean_log_speed
from corecast.cpu.advice.market import Market
from corecast.cpu.advice.plan import USUAL_VCPUS, plan
from corecast.cpu.advice.repeats import average_repeats
from corecast.cpu.advice.user_workload import UserWorkload

SIZES = (3, 5, 10)
_PLANNED, _CLOUD_MEASURED = 5, 5
_FEWEST_GIVEN, _YEARS_IN_USE = 3, 6
_SMALL, _LARGE, _FAMILY = (2, 16), 48, ["product", "family"]
"""vCPUs: the sizes that people try, and those that they then rent."""
SWEEPS = [
    "all sizes, from one sweep",
    *(f"all sizes, from a sweep and {n} suggested" for n in (1, 2)),
]
WITHIN, FROM, BY_VCPU = "all sizes, within a deadline", "all sizes, from today's", "price per vCPU"
_OWN_MACHINE, _MOST_SIZES = (8, 32), 5
_RANDOM_SD = 0.5
"""Of random log speeds, which the advice should refuse: about the spread of real CPUs."""
_LIKE_COMPARISONS, _COMPARED = 3, 10


def cpu_trial(
    market: Market, machines: pd.DataFrame, rng: np.random.Generator
) -> Iterator[dict[str, Any]]:
    machines = machines.iloc[rng.permutation(len(machines))].reset_index(drop=True)
    for count in SIZES:
        given, rest = machines[:count], machines[count:]
        key = {"candidates": "all", "n_measured": count}
        yield key | {"method": "rank"} | _ranked(market, given, rest, 0, rng)
        for method, guess in baselines.FOR_CPUS.items():
            yield key | {"method": method} | _judged(rest, guess(given, rest), 0)
    test, available = machines[: len(machines) // 3], machines[len(machines) // 3 :]
    picks = plan(market, _PLANNED, False, available, None, Filters(), [])
    planned = available.merge(picks[["cpu", "sockets"]]).drop_duplicates("cpu")
    for method, given in [
        ("planned", planned),
        ("random", available[:5]),
        ("random", available[:10]),
    ]:
        key = {"candidates": "a third", "n_measured": len(given), "method": method}
        yield key | _ranked(market, given, test, 0)


def like_trials(
    market: Market, machines: pd.DataFrame, workload: pd.Series, rng: np.random.Generator
) -> Iterator[dict[str, Any]]:
    """No measurements: the user knows the kind, or also whether the program uses many cores.

    Each has the PassMark score that suits it. Errors, widths and coverage are of speed ratios.
    """
    kind, mode = workload["kind"], "parallel" if workload["parallel"] else "serial"
    same_kind = market.workloads["parallel"][market.workloads["kind"] == kind]
    ways = {
        "its kind": (kind, same_kind.mean() >= 0.5),
        "kind and threads": (f"{kind}-{mode}", workload["parallel"]),
    }
    for told, (word, parallel) in ways.items():
        likeness, score, found = like(market, word), "multi" if parallel else "single", []
        for _ in range(_LIKE_COMPARISONS):
            some = machines.iloc[rng.permutation(len(machines))[:_COMPARED]].reset_index(drop=True)
            answer = np.log(
                compare(market, some, None, likeness, []).table[["relative_speed", "low", "high"]]
            )
            answer["score"] = some[score] - some[score][0]
            found.append(answer.sub(some["log_speed"] - some["log_speed"][0], axis="index")[1:])
        misses, key = pd.concat(found), {"candidates": f"all, told {told}", "n_measured": 0}
        guess = mean_log_speed(market, likeness, machines)
        yield (
            key
            | _judged(machines, guess, 0)
            | {
                "method": "like",
                "error": misses["relative_speed"].abs().median(),
                "width": np.exp((misses["high"] - misses["low"]).median()),
                "coverage": ((misses["low"] <= 0) & (misses["high"] >= 0)).mean(),
            }
        )
        own = {"method": "PassMark", "error": misses["score"].abs().median()}
        yield key | _judged(machines, machines[score].to_numpy(), 0) | own


def cloud_trial(
    market: Market, machines: pd.DataFrame, workload: pd.Series, rng: np.random.Generator
) -> Iterator[dict[str, Any]]:
    """Regret is of the work that a dollar buys, where all candidates have a price."""
    machines = machines.iloc[rng.permutation(len(machines))].reset_index(drop=True)
    for scope, given, rest, guesses in _cloud_tasks(market, machines, workload["parallel"]):
        if len(given) < _FEWEST_GIVEN or rest.empty:
            continue
        count = SWEEPS.index(scope) + 1 if scope in SWEEPS else len(given)
        key, price = {"candidates": scope, "n_measured": count}, rest["price_usd_per_hour"]
        log_price = np.log(price.to_numpy()) if price.notna().all() else 0
        yield key | {"method": "rank"} | _ranked(market, given, rest, log_price, rng)
        for method, guess in guesses.items():
            yield key | {"method": method} | _judged(rest, guess(given, rest), log_price)
        if scope == "all sizes":
            yield from (key | row for row in _decisions(market, given, rest, rng))
        if scope == "all sizes" and (market.workloads["kind"] == workload["kind"]).any():
            likeness = like(market, workload["kind"])
            scores = _ranked(market, given, rest, log_price, likeness=likeness)
            yield key | {"candidates": f"{scope}, told its kind", "method": "rank"} | scores


def _decisions(
    market: Market, given: pd.DataFrame, rest: pd.DataFrame, rng: np.random.Generator
) -> Iterator[dict[str, Any]]:
    """With a deadline that a tenth to half of the candidates meet, and from the first one measured.

    People without corecast take vCPUs to be equal, and choose by their price.
    """
    machines = pd.concat([given[:1], rest], ignore_index=True)
    speeds = _workload(market, given).speeds(market.design(machines))
    truth, price, vcpus = machines[["log_speed", "price_usd_per_hour", "vcpus"]].to_numpy(float).T
    known, spent, least = (
        np.full(len(truth), True),
        price / np.exp(truth),
        np.quantile(truth, rng.uniform(0.5, 0.9)),
    )
    is_enough = baselines.equal_vcpus(given, machines) >= least
    picks = {
        "rank": decide(speeds, price, None, known, Goal(least_log_speed=least)).order[0],
        BY_VCPU: np.lexsort([vcpus, price / vcpus, ~is_enough])[0],
    }
    for method, pick in picks.items():
        regret = spent[pick] / spent[truth >= least].min() - 1
        scores = {"in_time": float(truth[pick] >= least), "regret": regret, "machines": len(truth)}
        yield {"candidates": WITHIN, "method": method, **scores}
    moved = decide(speeds, price, None, known, Goal(today=0))
    saving, (pick, low, high) = (
        1 - spent / spent[0],
        (moved.order[0], moved.columns["saving_low"], moved.columns["saving_high"]),
    )
    for method, at in (("rank", pick), (BY_VCPU, (price / vcpus).argmin())):
        scores = {"regret": spent[at] / spent.min() - 1, "machines": len(truth)}
        if method == "rank" and pick:  # to stay saves nothing for certain
            scores["coverage"] = float(low[at] <= saving[at] <= high[at])
        yield {"candidates": FROM, "method": method, **scores}


def _workload(
    market: Market, given: pd.DataFrame, likeness: Likeness | None = None
) -> UserWorkload:
    y = given["log_speed"].to_numpy()
    noise = average_repeats(given["configuration"], y)["noise"].to_numpy()
    return UserWorkload(market, market.design(given), y, noise, likeness)


def _from_one_machine(
    market: Market, rented: pd.DataFrame
) -> Iterator[tuple[str, pd.DataFrame, pd.DataFrame, Mapping[str, baselines.Baseline]]]:
    """As `measure` goes on. A family's smaller sizes stand in for fewer of a machine's cores."""

    def swept(machine: pd.Series) -> pd.DataFrame:
        own = rented[(rented[_FAMILY] == machine[_FAMILY]).all(axis="columns")]
        own = own[own["vcpus"] <= machine["vcpus"]].drop_duplicates("vcpus")
        own = own[(np.log2(machine["vcpus"] / own["vcpus"]) % 1) == 0]
        return own.nlargest(_MOST_SIZES, "vcpus")

    if (starts := rented[rented["vcpus"].between(*_OWN_MACHINE)]).empty:
        return
    steps = [swept(starts.iloc[0])]
    usual = rented[rented["vcpus"].between(*USUAL_VCPUS)]
    for name in plan(market, 2, True, usual, steps[0], Filters(), [])["instance"]:
        steps.append(swept(rented[rented["instance"] == name].iloc[0]))
    rest = rented[~rented["row"].isin(pd.concat(steps)["row"])]
    for count, scope in enumerate(SWEEPS[: len(steps)], start=1):
        given = pd.concat(steps[:count]).drop_duplicates("row")
        yield scope, given, rest, {"spreadsheet": baselines.spreadsheet}


def _cloud_tasks(
    market: Market, machines: pd.DataFrame, is_parallel: bool
) -> Iterator[tuple[str, pd.DataFrame, pd.DataFrame, Mapping[str, baselines.Baseline]]]:
    """What is measured, what is estimated from it, and how people would, for shuffled machines."""
    rented, usual = machines.dropna(subset="price_usd_per_hour"), baselines.FOR_INSTANCES
    if len(rented) < 2 * _CLOUD_MEASURED:
        return
    alike = rented[rented["vcpus"] == rented["vcpus"].iloc[-1]]
    for scope, pool in (("one size", alike), ("all sizes", rented)):
        if len(pool) >= 2 * _CLOUD_MEASURED:
            yield scope, pool[:_CLOUD_MEASURED], pool[_CLOUD_MEASURED:], usual
    yield from _from_one_machine(market, rented)
    families = rented[rented["vcpus"].between(*_SMALL)].drop_duplicates([*_FAMILY, "vcpus"])
    families = families[families.groupby(_FAMILY)["vcpus"].transform("size") >= _FEWEST_GIVEN]
    if is_parallel and len(families):
        given = families.merge(families[_FAMILY][:1])[-_FEWEST_GIVEN - 1 :]
        rest = rented[~rented["row"].isin(given["row"])]
        yield "all sizes, from one family", given, rest, {"spreadsheet": baselines.spreadsheet}
        larger = rest[(rest["product"] == given["product"].iloc[0]) & (rest["vcpus"] >= _LARGE)]
        yield "larger sizes of one CPU", given, larger, {"Amdahl's law": baselines.amdahl}
    desktops = machines[machines["instance"].isna() & (machines["segment"] == "desktop")]
    desktops = desktops[desktops["launch_year"] >= desktops["launch_year"].max() - _YEARS_IN_USE]
    ratio = {"PassMark's ratio": partial(baselines.ratio, "multi" if is_parallel else "single")}
    yield "instances, from desktops", desktops[:_FEWEST_GIVEN], rented, ratio
    yield "desktops, from instances", rented[:_FEWEST_GIVEN], desktops, ratio


def _ranked(
    market: Market,
    given: pd.DataFrame,
    rest: pd.DataFrame,
    log_cost: np.ndarray | float,
    rng: np.random.Generator | None = None,
    likeness: Likeness | None = None,
) -> dict[str, Any]:
    truth, workload = rest["log_speed"].to_numpy(), _workload(market, given, likeness)
    log_speed = workload.quantiles(market.design(rest))
    middle, low, high = log_speed.T
    first = order_of(
        log_speed - np.reshape(log_cost, (-1, 1)), market.is_well_known(rest["row"]), middle
    )[0]
    scores = _judged(rest, middle, log_cost, first) | {
        "width": np.exp(np.median(high - low)),
        "coverage": ((low <= truth) & (truth <= high)).mean(),
        "supported": not workload.objection,
    }
    if rng is not None:
        random = replace(workload, log_speed=rng.normal(0, _RANDOM_SD, len(given)))
        scores["random_supported"] = not random.objection
    return scores


def _judged(
    machines: pd.DataFrame,
    guess: np.ndarray,
    log_cost: np.ndarray | float,
    first: int | None = None,
) -> dict[str, Any]:
    truth = machines["log_speed"].to_numpy()
    value, both = truth - log_cost, pd.DataFrame([truth, guess]).rank(axis=1).to_numpy()
    first = int((guess - log_cost).argmax()) if first is None else first
    return {
        "machines": len(truth),
        "error": np.median(np.abs(guess - truth)),
        "regret": np.expm1(value.max() - value[first]),
        "spearman": np.corrcoef(*both)[0, 1] if min(np.ptp(both, axis=1)) else 0.0,
    }
