"""Testing `plan`: a new workload measured on the CPUs that it picks, instead of random ones."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby

import numpy as np
import pandas as pd

from corecast.cpu.models.gaussian.planning import choose_machines
from corecast.cpu.models.gp import GaussianProcess
from corecast.cpu.study.accuracy import accuracy
from corecast.cpu.study.cases import INPUTS, known, predict_new_workload, seeded
from corecast.cpu.study.splits import Split
from corecast.tables import Schema

PLANNED: Schema = {"suite": str, "group": str, "test_set": int, "n_measured": int, "mae": float}
PLAN_EVALUATION: Schema = {"suite": str, "n_measured": int, "test_sets": int}
PLAN_EVALUATION |= {"mae_planned": float, "mae_random": float, "ratio": float}


def planned_errors(
    model: GaussianProcess, suite: pd.DataFrame, splits: Iterable[Split], seed: int
) -> Iterator[pd.DataFrame]:
    """Case 2 on the same test sets. The picks see the other workloads alone, as a user's would."""
    for workload, draws in groupby((s for s in splits if s.repetition == 0), lambda s: s.group):
        rows = suite[suite["workload"] == workload]
        base = seeded(model, seed, workload).fit(*known(suite.drop(rows.index)))
        machines, everyone = base.known_.profiles(rows[INPUTS]), np.arange(len(rows))
        for split in draws:
            offered = np.flatnonzero(~rows["cpu"].isin(split.test) & ~rows["reference_cpu"])
            reference = np.flatnonzero(rows["reference"])
            picks = choose_machines(
                base.known_.components, machines, offered, reference, everyone, split.n_measured
            )
            planned = replace(split, given=tuple(rows["cpu"].iloc[[row for row, _ in picks]]))
            yield accuracy(predict_new_workload(base, rows, planned), suite)


def against_random(planned: pd.DataFrame, errors: pd.DataFrame) -> pd.DataFrame:
    keys = ["suite", "group", "test_set", "n_measured"]
    own = errors[(errors["case"] == "new_workload") & (errors["model"] == "gp")]
    both = planned.merge(own.groupby(keys)["mae"].mean().rename("random").reset_index())
    table = both.groupby(["suite", "n_measured"], as_index=False).agg(
        test_sets=("mae", "size"), mae_planned=("mae", "mean"), mae_random=("random", "mean")
    )
    return table.assign(ratio=table["mae_planned"] / table["mae_random"])
