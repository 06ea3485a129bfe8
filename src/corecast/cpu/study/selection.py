"""Choosing the network's hyperparameters on a train, validation and test split by CPU."""

from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from corecast.cpu.models.base import RuntimeModel
from corecast.cpu.study.cases import INPUTS, known, seeded
from corecast.errors import InputError
from corecast.seeds import derive_seed
from corecast.tables import Schema

SWEPT: Schema = {
    "layers": int,
    "width": int,
    "learning_rate": float,
    "epochs": int,
    "activation": str,
    "optimizer": str,
    "l1": float,
    "l1_layers": str,
}
SWEEP: Schema = {"candidate": int, **SWEPT, "validation_mae": float, "test_mae": float}
SELECTION: Schema = {**SWEEP, "winner": bool}

_HELD_OUT_SHARE = 0.2


def candidates(
    grid: dict[str, list[Any]], current: dict[str, Any], seed: int
) -> list[dict[str, Any]]:
    """The current settings, then other points of the grid in a seeded order."""
    first = {name: current[name] for name in SWEPT}
    points = [dict(zip(SWEPT, v, strict=True)) for v in product(*(grid[name] for name in SWEPT))]
    order = np.random.default_rng(derive_seed(seed, "candidates")).permutation(len(points))
    return [first, *(points[at] for at in order if points[at] != first)]


def roles(suite: pd.DataFrame, seed: int) -> pd.Series:
    """`train`, `validation` or `test` for each row, by whole CPUs; the reference CPU trains."""
    cpus = sorted(set(suite.loc[~suite["reference_cpu"], "cpu"]))
    size = round(_HELD_OUT_SHARE * len(cpus))
    if size < 2:
        raise InputError(
            f"Suite {suite['suite'].iloc[0]} has {len(cpus) + 1} CPUs, too few for model "
            "selection. Add results until it has 10."
        )
    drawn = np.random.default_rng(derive_seed(seed, "selection")).permutation(cpus)
    held_out = dict.fromkeys(drawn[:size], "test") | dict.fromkeys(
        drawn[size : 2 * size], "validation"
    )
    return suite["cpu"].map(held_out).fillna("train")


def try_candidate(model: RuntimeModel, suite: pd.DataFrame, seed: int) -> dict[str, float]:
    role = roles(suite, seed)
    train = suite[role == "train"]
    fitted = seeded(model, seed, "selection").fit(*known(train))
    errors = (suite["relative_runtime"] - fitted.predict(suite[INPUTS])).abs()
    errors = errors[suite["workload"].isin(train["workload"])]
    return {f"{name}_mae": errors[role == name].mean() for name in ("validation", "test")}


def choose(sweep: pd.DataFrame) -> pd.DataFrame:
    """Mark the lowest validation error. Only it and the current settings show a test error."""
    table = sweep.sort_values(["validation_mae", "candidate"]).reset_index(drop=True)
    winner = table.index == 0
    shown = winner | (table["candidate"] == 0)
    return table.assign(winner=winner, test_mae=table["test_mae"].where(shown))


def winning_config(table: pd.DataFrame, suite: pd.DataFrame, seed: int) -> dict[str, Any]:
    """A config overlay. The CPUs that chose the winner may no longer test it."""
    settings = table.loc[table["winner"], list(SWEPT)].to_dict("records")[0]
    seen = sorted(set(suite.loc[roles(suite, seed) != "test", "cpu"]))
    return {"cpu": {"dnn": settings, "never_test": seen}}
