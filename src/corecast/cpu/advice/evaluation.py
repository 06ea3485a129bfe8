"""Testing `rank` and `plan` on workloads that the model has never seen, beside what buyers do.

A trial gives `rank` a hidden workload's results on a few machines, and scores its answer for the
others. `baselines` get the same few.
"""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from corecast.cpu.advice import baselines
from corecast.cpu.advice.advisor import Advisor
from corecast.cpu.advice.cloud_market import SPECIAL
from corecast.cpu.advice.compare import compare
from corecast.cpu.advice.cpu_market import CpuMarket
from corecast.cpu.advice.filters import Filters
from corecast.cpu.advice.likeness import like, mean_log_speed
from corecast.cpu.advice.market import Market
from corecast.cpu.advice.plan import plan_cpus
from corecast.cpu.advice.ranking import order_of
from corecast.cpu.advice.user_workload import UserWorkload, average_repeats
from corecast.cpu.data.programs import programs
from corecast.cpu.metrics import ranks
from corecast.seeds import derive_seed
from corecast.tables import Schema

_KEYS: Schema = {"hidden": str, "candidates": str, "n_measured": int, "method": str}
_SCORES: Schema = {
    "error": float,  # a trial's median absolute log error
    "width": float,  # its median high / low
    "coverage": float,
    "regret": float,  # how much better the true best is than the first pick
    "spearman": float,
    "supported": float,  # whether `rank` said that the measurements support a ranking
    "random_supported": float,  # whether it said so of random numbers on the same machines
}
TRIALS: Schema = {"suite": str, "workload": str, "trial": int, **_KEYS, "machines": int, **_SCORES}
RANK_EVALUATION: Schema = {**_KEYS, "workloads": int, "trials": int, **_SCORES}
RANK_EVALUATION |= {"median_regret": float, "error_q1": float, "error_q3": float}
PLAN_EVALUATION: Schema = {"hidden": str, "trials": int, "error_planned_5": float}
PLAN_EVALUATION |= {"error_random_5": float, "error_random_10": float, "ratio_to_10": float}

SIZES = (3, 5, 10)
_PLANNED, _CLOUD_MEASURED = 5, 5
_FEWEST_MACHINES, _FEWEST_OF_A_PROGRAM = 15, 40
_RANDOM_SD = 0.5
_LIKE_COMPARISONS, _COMPARED = 3, 10


def relatives(workloads: pd.DataFrame, hidden: pd.Series) -> pd.Series:
    """The hidden workloads, with their families and with benchmarks made of the same programs."""
    names = workloads["workload"].map(_program_of)
    families = workloads["family"].fillna(names)
    words = {*names[hidden], *families[hidden]}
    words |= {name.removeprefix("compress-").removeprefix("build-") for name in words}
    return families.isin(families[hidden]) | (workloads["kind"].isna() & names.isin(words))


def cpu_trials(market: CpuMarket, fold: int, folds: int, trials: int, seed: int) -> pd.DataFrame:
    """Hide one fold of the real programs, or of the benchmarks where there are none."""
    workloads, real = market.workloads, market.real_programs()
    tested = real & (workloads["machines"] >= _FEWEST_OF_A_PROGRAM)
    tested = tested if tested.any() else ~workloads["anchor"]
    families = workloads["family"].fillna(workloads["workload"].map(_program_of))
    order = sorted(families[tested].unique(), key=lambda name: derive_seed(seed, "fold", name))
    tested = tested & families.isin(order[fold::folds])
    if not tested.any() or (hidden := relatives(workloads, tested)).all():
        return pd.DataFrame()
    blind, rows = market.without(hidden), []
    held_out = set(programs()["program"][programs()["held_out"]])
    for column, workload in workloads[tested].iterrows():
        group = "held-out programs" if workload["workload"] in held_out else "other programs"
        named = {
            **workload[["suite", "workload"]],
            "hidden": group if real[column] else "benchmarks",
        }
        machines = _with_results(market, blind, column)
        rng = np.random.default_rng(derive_seed(seed, "trials", workload["workload"]))
        for trial in range(trials * (len(machines) >= _FEWEST_MACHINES)):
            rows += [named | {"trial": trial} | row for row in _cpu_trial(blind, machines, rng)]
        if (
            len(machines) >= _FEWEST_MACHINES
            and (blind.workloads["kind"] == workload["kind"]).any()
        ):
            rows += [
                named | {"trial": 0} | row for row in _like_trials(blind, machines, workload, rng)
            ]
    return pd.DataFrame(rows)


def cloud_trials(advisor: Advisor, trials: int, seed: int) -> pd.DataFrame:
    """Hide each suite but the anchors', and rank the priced, plain instances by work per dollar."""
    if (market := advisor.cloud) is None:
        return pd.DataFrame()
    rows, workloads = [], market.workloads
    for suite in sorted(set(workloads["suite"]) - set(workloads["suite"][workloads["anchor"]])):
        hidden = workloads["suite"] == suite
        # The CPUs' programs lend their scaling, so the same programs are hidden there too.
        names = advisor.cpus.workloads["workload"].str.casefold()
        twins = relatives(advisor.cpus.workloads, names == suite.casefold())
        cpus = advisor.cpus.without(twins) if twins.any() and not twins.all() else advisor.cpus
        blind = market.without(hidden).with_programs(cpus)
        for column, workload in workloads[hidden].iterrows():
            machines = _with_results(market, blind, column).dropna(subset="price_usd_per_hour")
            machines = machines[~machines[list(SPECIAL)].any(axis="columns")]
            named = {**workload[["suite", "workload"]], "hidden": f"{suite} on instances"}
            rng = np.random.default_rng(derive_seed(seed, "trials", workload["workload"]))
            for trial in range(trials * max(1, 32 // hidden.sum()) * (len(machines) > 0)):
                size = machines["vcpus"].iloc[rng.integers(len(machines))]
                scopes = {"one size": machines[machines["vcpus"] == size], "all sizes": machines}
                for scope, pool in scopes.items():
                    key = named | {"trial": trial, "candidates": scope}
                    rows += [key | row for row in _cloud_trial(blind, pool, rng)]
    return pd.DataFrame(rows)


def summarise(trials: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """RANK_EVALUATION and PLAN_EVALUATION. Quartiles are of the workloads' mean errors."""
    is_plan = trials["candidates"] == "a third"
    named = trials[~is_plan].assign(workload=lambda t: t["suite"] + "/" + t["workload"])
    table = named.groupby(list(_KEYS)).agg(
        workloads=("workload", "nunique"),
        trials=("trial", "size"),
        median_regret=("regret", "median"),
        **{name: (name, "median" if name == "width" else "mean") for name in _SCORES},
    )
    errors = named.groupby([*_KEYS, "workload"])["error"].mean().groupby(list(_KEYS))
    table = table.assign(error_q1=errors.quantile(0.25), error_q3=errors.quantile(0.75))
    plans = trials[is_plan].assign(
        column=lambda t: "error_" + t["method"] + "_" + t["n_measured"].astype(str)
    )
    planned = plans.pivot_table("error", "hidden", "column").reindex(
        columns=list(PLAN_EVALUATION)[2:]
    )
    planned["ratio_to_10"] = planned["error_planned_5"] / planned["error_random_10"]
    planned["trials"] = plans[plans["method"] == "planned"].groupby("hidden").size()
    return table.reset_index(), planned.rename_axis("hidden").reset_index()


def _program_of(workload: str) -> str:
    """One name for a program's speed, rate, single-core and multi-core variants."""
    return re.sub(
        r"^\d+\.|_[sr]$|\W*(single|multi)\W?core\W*|_speed|_rate", "", workload.casefold()
    )


def _with_results(market: Market, blind: Market, column: int) -> pd.DataFrame:
    """The machines that have this workload's `log_speed` and the scores that the baselines need."""
    results = market.results[market.results["column"] == column]
    machines = market.machines(results["row"].to_numpy(), results)
    machines = machines.assign(log_speed=results["log_speed"].to_numpy())
    machines = baselines.with_anchor_scores(blind, machines.drop_duplicates("configuration"))
    return machines.reset_index(drop=True)


def _cpu_trial(
    market: CpuMarket, machines: pd.DataFrame, rng: np.random.Generator
) -> Iterator[dict[str, Any]]:
    machines = machines.iloc[rng.permutation(len(machines))].reset_index(drop=True)
    for count in SIZES:
        given, rest = machines[:count], machines[count:]
        key = {"candidates": "all", "n_measured": count}
        yield key | {"method": "rank"} | _ranked(market, given, rest, 0, rng)
        for method, guess in baselines.FOR_CPUS.items():
            yield key | {"method": method} | _judged(rest, guess(given, rest), 0)
    test, available = machines[: len(machines) // 3], machines[len(machines) // 3 :]
    picks = plan_cpus(market, _PLANNED, available, None, Filters(), [])
    planned = available.merge(picks[["cpu", "sockets"]]).drop_duplicates("cpu")
    for method, given in [
        ("planned", planned),
        ("random", available[:5]),
        ("random", available[:10]),
    ]:
        key = {"candidates": "a third", "n_measured": len(given), "method": method}
        yield key | _ranked(market, given, test, 0)


def _like_trials(
    market: CpuMarket, machines: pd.DataFrame, workload: pd.Series, rng: np.random.Generator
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
                compare(market, some, None, likeness, [])[["relative_speed", "low", "high"]]
            )
            answer["score"] = some[score] - some[score][0]
            found.append(answer.sub(some["log_speed"] - some["log_speed"][0], axis="index")[1:])
        misses, key = pd.concat(found), {"candidates": f"all, told {told}", "n_measured": 0}
        guess = mean_log_speed(market, likeness, market.profiles(machines))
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


def _cloud_trial(
    market: Market, machines: pd.DataFrame, rng: np.random.Generator
) -> Iterator[dict[str, Any]]:
    if len(machines) < 2 * _CLOUD_MEASURED:
        return
    machines = machines.iloc[rng.permutation(len(machines))].reset_index(drop=True)
    given, rest = machines[:_CLOUD_MEASURED], machines[_CLOUD_MEASURED:]
    key, log_price = {"n_measured": _CLOUD_MEASURED}, np.log(rest["price_usd_per_hour"].to_numpy())
    yield key | {"method": "rank"} | _ranked(market, given, rest, log_price, rng)
    for method, guess in baselines.FOR_INSTANCES.items():
        yield key | {"method": method} | _judged(rest, guess(given, rest), log_price)


def _ranked(
    market: Market,
    given: pd.DataFrame,
    rest: pd.DataFrame,
    log_cost: np.ndarray | float,
    rng: np.random.Generator | None = None,
) -> dict[str, Any]:
    y, truth, profiles = (
        given["log_speed"].to_numpy(),
        rest["log_speed"].to_numpy(),
        market.profiles(given),
    )
    noise = average_repeats(given["configuration"], y)["noise"].to_numpy()
    workload = UserWorkload(market, profiles, y, noise)
    log_speed = workload.posterior.quantiles(market.profiles(rest))
    middle, low, high = log_speed.T
    first = order_of(
        log_speed - np.reshape(log_cost, (-1, 1)), market.benchmarked(rest["row"]), middle
    )[0]
    scores = _judged(rest, middle, log_cost, first) | {
        "width": np.exp(np.median(high - low)),
        "coverage": ((low <= truth) & (truth <= high)).mean(),
        "supported": not workload.objection,
    }
    if rng is not None:
        random = UserWorkload(market, profiles, rng.normal(0, _RANDOM_SD, len(y)), noise)
        scores["random_supported"] = not random.objection
    return scores


def _judged(
    machines: pd.DataFrame,
    guess: np.ndarray,
    log_cost: np.ndarray | float,
    first: int | None = None,
) -> dict[str, Any]:
    truth = machines["log_speed"].to_numpy()
    value, both = truth - log_cost, (ranks(truth), ranks(guess))
    first = int((guess - log_cost).argmax()) if first is None else first
    return {
        "machines": len(truth),
        "error": np.median(np.abs(guess - truth)),
        "regret": np.expm1(value.max() - value[first]),
        "spearman": np.corrcoef(*both)[0, 1] if min(np.ptp(both, axis=1)) else 0.0,
    }
