"""The four cases: what a model is trained on, and what it must then predict."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby

import numpy as np
import pandas as pd

from corecast.cpu.data.schemas import MACHINE, SPECIFICATIONS
from corecast.cpu.models.base import RuntimeModel
from corecast.cpu.study.splits import Split
from corecast.seeds import derive_seed

# All that a model is shown of a row: nothing here is derived from its runtime.
INPUTS = ["configuration", "workload", "parallel", "submissions", *MACHINE, *SPECIFICATIONS]


def known(rows: pd.DataFrame) -> tuple[pd.DataFrame, np.ndarray]:
    """The arguments of `fit` and `extended`."""
    return rows[INPUTS], rows["relative_runtime"].to_numpy()


def held_out_cpus(
    model: RuntimeModel, suite: pd.DataFrame, splits: Iterable[Split], seed: int
) -> Iterator[pd.DataFrame]:
    """`new_cpu` and `next_generation`: predict CPUs of which training has no row."""
    for split in splits:
        train = suite[suite["cpu"].isin(split.given)]
        test = suite[suite["cpu"].isin(split.test) & suite["workload"].isin(train["workload"])]
        if len(test):
            fitted = seeded(model, seed, split.group, split.repetition).fit(*known(train))
            yield predictions(fitted, test[INPUTS], split)


def held_out_workloads(
    model: RuntimeModel,
    suite: pd.DataFrame,
    splits: Iterable[Split],
    seed: int,
    other_suite: pd.DataFrame | None = None,
) -> Iterator[pd.DataFrame]:
    """`new_workload` and, given `other_suite` to learn from, `cross_suite`."""
    base = None
    for workload, draws in groupby(splits, key=lambda split: split.group):
        is_new = suite["workload"] == workload
        if other_suite is None:
            base = seeded(model, seed, workload).prepare(*known(suite[~is_new]))
        elif base is None:
            base = seeded(model, seed).prepare(*known(other_suite))
        rows, runtimes = known(suite[is_new])
        # Relative runtime presumes a run on the reference machine, so every model gets that row.
        reference, tests = suite.loc[is_new, "reference"].to_numpy(), {}
        for split in draws:
            given = np.flatnonzero(rows["cpu"].isin(split.given).to_numpy() | reference)
            if split.test not in tests:
                tests[split.test] = rows[rows["cpu"].isin(split.test)]
            extended = base.extended(rows.take(given), runtimes[given])
            yield predictions(extended, tests[split.test], split)


def share_of(splits: list[Split], by_group: bool, job: int, jobs: int) -> list[Split]:
    """The splits of one job out of `jobs`; with `by_group`, a group's splits stay together."""
    if not by_group:
        return splits[job::jobs]
    mine = set(sorted({split.group for split in splits})[job::jobs])
    return [split for split in splits if split.group in mine]


def seeded(model: RuntimeModel, *purpose: object) -> RuntimeModel:
    return replace(model, random_state=derive_seed(*purpose))


def predictions(model: RuntimeModel, test: pd.DataFrame, split: Split) -> pd.DataFrame:
    estimates = dict(zip(("estimate", "low", "high"), model.predict_interval(test).T, strict=True))
    cells = {"configuration": test["configuration"], "workload": test["workload"]}
    return pd.DataFrame(cells | split.key | estimates)
