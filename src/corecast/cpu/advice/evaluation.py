"""Testing the advice on workloads that the model has never seen, beside what buyers do."""

import re

import numpy as np
import pandas as pd

from corecast.cpu.advice import baselines
from corecast.cpu.advice.building import without
from corecast.cpu.advice.instance_index import SPECIAL
from corecast.cpu.advice.market import Market
from corecast.cpu.advice.trials import cloud_trial, cpu_trial, like_trials
from corecast.cpu.data.programs import programs
from corecast.seeds import derive_seed
from corecast.tables import Schema

_KEYS: Schema = {"hidden": str, "candidates": str, "n_measured": int, "method": str}
_SCORES: Schema = {
    "error": float,  # a trial's median absolute log error
    "width": float,  # its median high / low
    "coverage": float,
    "regret": float,  # how much better the true best is than the first pick
    "in_time": float,  # whether the pick truly meets the deadline
    "spearman": float,
    "supported": float,  # whether `rank` said that the measurements support a ranking
    "random_supported": float,  # whether it said so of random numbers on the same machines
}
TRIALS: Schema = {"suite": str, "workload": str, "trial": int, **_KEYS, "machines": int, **_SCORES}
RANK_EVALUATION: Schema = {**_KEYS, "workloads": int, "trials": int, **_SCORES}
RANK_EVALUATION |= {
    "median_regret": float,
    "error_q1": float,
    "error_median": float,
    "error_q3": float,
}
PLAN_EVALUATION: Schema = {"hidden": str, "trials": int, "error_planned_5": float}
PLAN_EVALUATION |= {"error_random_5": float, "error_random_10": float, "ratio_to_10": float}

FOLDS = 4
_FEWEST_MACHINES, _FEWEST_OF_A_PROGRAM = 15, 40
_CLOUD_TRIALS = 16
"""A suite with fewer workloads has more trials of each."""
_RELATIVES_KNOWN = "held-out programs on instances, their relatives known"


def relatives(workloads: pd.DataFrame, hidden: pd.Series) -> pd.Series:
    """The hidden workloads, with their families and with benchmarks made of the same programs."""
    names = workloads["workload"].map(_program_of)
    families = workloads["family"].fillna(names)
    words = {*names[hidden], *families[hidden]}
    words |= {name.removeprefix("compress-").removeprefix("build-") for name in words}
    return families.isin(families[hidden]) | (workloads["kind"].isna() & names.isin(words))


def cpu_trials(market: Market, fold: int, trials: int, seed: int) -> pd.DataFrame:
    """Hide one fold of the real programs, or of the benchmarks where there are none."""
    workloads, real = market.workloads, market.real_programs()
    on_cpus = _counts(market, ~market.is_instance)
    tested = real & (on_cpus >= _FEWEST_OF_A_PROGRAM)
    tested = tested if tested.any() else ~workloads["marker"] & (on_cpus > 0)
    families = workloads["family"].fillna(workloads["workload"].map(_program_of))
    order = sorted(families[tested].unique(), key=lambda name: derive_seed(seed, "fold", name))
    tested = tested & families.isin(order[fold::FOLDS])
    if not tested.any() or (hidden := relatives(workloads, tested)).all():
        return pd.DataFrame()
    blind, rows = without(market, hidden), []
    held_out = set(programs()["program"][programs()["held_out"]])
    for column, workload in workloads[tested].iterrows():
        group = "held-out programs" if workload["workload"] in held_out else "other programs"
        named = {
            **workload[["suite", "workload"]],
            "hidden": group if real[column] else "benchmarks",
        }
        machines = _with_results(market, blind, column).query("instance.isna()")
        rng = np.random.default_rng(derive_seed(seed, "trials", workload["workload"]))
        for trial in range(trials * (len(machines) >= _FEWEST_MACHINES)):
            rows += [named | {"trial": trial} | row for row in cpu_trial(blind, machines, rng)]
        if (
            len(machines) >= _FEWEST_MACHINES
            and (blind.workloads["kind"] == workload["kind"]).any()
        ):
            rows += [
                named | {"trial": 0} | row for row in like_trials(blind, machines, workload, rng)
            ]
    return pd.DataFrame(rows)


def hidden_on_instances(market: Market) -> dict[str, pd.Series]:
    """What is tested there: each suite but the markers', and the programs that are held out."""
    workloads, rented = market.workloads, _counts(market, market.is_instance) > 0
    tools = workloads["suite"].str.replace(r"[\d-].*", "", regex=True)
    names = sorted(set(tools[rented]) - set(tools[workloads["marker"]]))
    held_out = rented & workloads["workload"].isin(programs()["program"][programs()["held_out"]])
    found = {f"{name} on instances": rented & (tools == name) for name in names}
    return found | ({_RELATIVES_KNOWN: held_out} if held_out.any() else {})


def cloud_trials(market: Market, name: str, trials: int, seed: int) -> pd.DataFrame:
    """A suite is hidden with all programs of its kinds, and with its results on CPUs."""
    rows, workloads = [], market.workloads
    hidden = tested = hidden_on_instances(market)[name]
    if name != _RELATIVES_KNOWN:
        kinds = set(workloads["kind"][tested].dropna()) - {"synthetic"}
        text = (workloads["suite"] + " " + workloads["workload"]).str.casefold()
        hidden = relatives(workloads, tested) | workloads["kind"].isin(kinds)
        hidden = (hidden | text.str.contains(name.split()[0], regex=False)) & ~workloads["marker"]
    blind = without(market, hidden)
    for column, workload in workloads[tested].iterrows():
        machines = _with_results(market, blind, column)
        is_special = machines[list(SPECIAL)].eq(True).any(axis="columns")
        machines = machines[machines["whole"] & ~is_special]
        named = {**workload[["suite", "workload"]], "hidden": name}
        rng = np.random.default_rng(derive_seed(seed, "trials", workload["workload"]))
        for trial in range(trials * max(1, _CLOUD_TRIALS // tested.sum())):
            found = cloud_trial(blind, machines, workload, rng)
            rows += [named | {"trial": trial} | row for row in found]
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
    table = table.assign(
        error_q1=errors.quantile(0.25), error_median=errors.median(), error_q3=errors.quantile(0.75)
    )
    plans = trials[is_plan].assign(
        column=lambda t: "error_" + t["method"] + "_" + t["n_measured"].astype(str)
    )
    planned = plans.pivot_table("error", "hidden", "column").reindex(
        columns=list(PLAN_EVALUATION)[2:]
    )
    planned["ratio_to_10"] = planned["error_planned_5"] / planned["error_random_10"]
    planned["trials"] = plans[plans["method"] == "planned"].groupby("hidden").size()
    return table.reset_index(), planned.rename_axis("hidden").reset_index()


def _counts(market: Market, offers: np.ndarray) -> pd.Series:
    """Each workload's results on these."""
    columns = market.results["column"][offers[market.results["row"]]]
    return pd.Series(np.bincount(columns, minlength=len(market.workloads)))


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
    machines = baselines.with_marker_scores(blind, machines.drop_duplicates("configuration"))
    return machines.reset_index(drop=True)
