"""Testing `rank` on benchmark workloads that it has never seen."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from corecast.cpu.advice.knowledge import Knowledge
from corecast.cpu.advice.machines import as_measured, merged
from corecast.cpu.advice.user_workload import UserWorkload, average_repeats
from corecast.cpu.data.comparable import comparable
from corecast.cpu.metrics import ranks
from corecast.seeds import derive_seed
from corecast.tables import Schema

_KEYS: Schema = {"measured_on": str, "candidates": str, "n_measured": int, "method": str}
_SCORES: Schema = {
    "spearman": float,
    "regret": float,  # how much slower the first pick is than the true best
    "coverage": float,
    "supported": float,  # whether `rank` said that the measurements support a ranking
}
TRIALS: Schema = {"suite": str, "workload": str, "trial": int, **_KEYS, "cpus": int, **_SCORES}
RANK_EVALUATION: Schema = {**_KEYS, "workloads": int, "trials": int, **_SCORES}
RANK_EVALUATION |= {"median_regret": float}

SIZES = (3, 5, 10)
_FEWEST_CANDIDATES = 5


def program_of(workload: str) -> str:
    """One name for a program's speed, rate, single-core and multi-core variants."""
    return re.sub(r"^\d+\.|_[sr]$|\W*(single|multi)\W?core\W*|speed|rate", "", workload.casefold())


def run_fold(
    suites: Sequence[pd.DataFrame], fold: int, folds: int, trials: int, sample_size: int, seed: int
) -> pd.DataFrame:
    """Hide some programs from all suites, learn from the rest, and rank CPUs for each of them."""
    programs = sorted({program_of(name) for suite in suites for name in suite["workload"].unique()})
    programs.sort(key=lambda name: derive_seed(seed, "fold", name))
    hidden = [suite["workload"].map(program_of).isin(programs[fold::folds]) for suite in suites]
    rest = [suite[~gone] for suite, gone in zip(suites, hidden, strict=True) if not gone.all()]
    if not rest or len(programs) <= fold:
        return pd.DataFrame()
    knowledge, rows = Knowledge.fit(rest, sample_size, seed), []
    for suite, gone in zip(suites, hidden, strict=True):
        for name, own in suite[gone].groupby("workload"):
            rng = np.random.default_rng(derive_seed(seed, "trials", name))
            named = {"suite": own["suite"].iloc[0], "workload": name}
            rows += [named | row for row in _trials(knowledge, own, trials, rng)]
    return pd.DataFrame(rows)


def summarise(trials: pd.DataFrame) -> pd.DataFrame:
    named = trials.assign(workload=trials["suite"] + "/" + trials["workload"])
    return named.groupby(list(_KEYS), as_index=False).agg(
        workloads=("workload", "nunique"),
        trials=("trial", "size"),
        median_regret=("regret", "median"),
        **{name: (name, "mean") for name in _SCORES},
    )


def _trials(
    knowledge: Knowledge, rows: pd.DataFrame, trials: int, rng: np.random.Generator
) -> Iterator[dict[str, Any]]:
    """Any machine may be among the measured; the ranked ones are alike in size."""
    machines = merged(as_measured(rows))
    alike = machines["configuration"].isin(as_measured(comparable(rows).rows)["configuration"])
    machines = machines.assign(alike=alike).sort_values(["alike", "submissions"], kind="stable")
    machines = machines.drop_duplicates("cpu", keep="last").reset_index(drop=True)
    profiles = knowledge.profiles(machines, knowledge.estimates(machines))
    truth = machines["value"].to_numpy()
    guesses = {
        "clock": -machines["turbo_ghz"].fillna(machines["base_ghz"]).fillna(0).to_numpy(),
        "overall score": profiles.mean[:, _peers(knowledge, rows)].mean(axis=1),
    }
    recent, desktop = machines["launch_year"] >= 2021, machines["segment"] == "desktop"
    for trial, size, measured_on in np.ndindex(trials, len(SIZES), 2):
        count, order = SIZES[size], rng.permutation(len(machines))
        if measured_on:
            if not desktop.any():
                continue
            first = order[desktop.to_numpy()[order]][: -(-count // 2)]
            order = np.r_[first, order[~np.isin(order, first)]]
        given, rest = order[:count], np.sort(order[count:])
        rest = rest[machines["alike"].to_numpy()[rest]]
        if len(rest) < _FEWEST_CANDIDATES:
            continue
        noise = average_repeats(machines["configuration"][given], truth[given])["noise"]
        workload = UserWorkload(knowledge, profiles[given], truth[given], noise.to_numpy())
        estimate, low, high = workload.posterior.quantiles(profiles[rest]).T
        inside = (low <= truth[rest]) & (truth[rest] <= high)
        row = {"trial": trial, "n_measured": count, "measured_on": ("any", "desktop")[measured_on]}
        for label, among in (
            ("all", np.full(len(rest), True)),
            ("after 2020", recent.to_numpy()[rest]),
        ):
            if among.sum() >= _FEWEST_CANDIDATES:
                actual, key = truth[rest][among], row | {"candidates": label}
                own = {"coverage": inside[among].mean(), "supported": not workload.objection}
                yield key | {"method": "rank"} | _judge(actual, estimate[among]) | own
                for method, guess in guesses.items():
                    yield key | {"method": method} | _judge(actual, guess[rest][among])


def _peers(knowledge: Knowledge, rows: pd.DataFrame) -> np.ndarray:
    """The workloads of a kind overall score: the same suite's, single-thread or parallel alike."""
    kind = knowledge.workloads["parallel"] == rows["parallel"].iloc[0]
    suite = knowledge.workloads["suite"] == rows["suite"].iloc[0]
    return next(mask for mask in (kind & suite, kind, kind | ~kind) if mask.any()).to_numpy()


def _judge(truth: np.ndarray, guess: np.ndarray) -> dict[str, float]:
    both = ranks(truth), ranks(guess)
    return {
        "cpus": len(truth),
        "spearman": np.corrcoef(*both)[0, 1] if min(np.ptp(both, axis=1)) else 0.0,
        "regret": np.expm1(truth[guess == guess.min()] - truth.min()).mean(),
    }
