"""Why the paper's network misses its published case 2 error here: one reading changed at a time.

uv run python benchmarks/dnn_case_2.py results/spec2006-case-2 [VARIANT...]

Every variant trains anew for 300 epochs, on the first draw of 10 CPUs for every second workload.
"""

import sys
from dataclasses import replace
from pathlib import Path

import pandas as pd

from corecast.cpu.models.dnn import DeepNetwork
from corecast.cpu.study.accuracy import accuracy
from corecast.cpu.study.cases import held_out_workloads
from corecast.cpu.study.splits import Split, Splitter
from corecast.tables import read_table

PAPER = DeepNetwork()
VARIANTS = ("as read", "scaled by workload", "half the workloads", "all CPUs measured", "decay")


def error(variant: str, suite: pd.DataFrame, split: Split) -> float:
    model, seen, truth = replace(PAPER, decay=variant == "decay"), suite, suite["relative_runtime"]
    scale, others = 1.0, suite["workload"][suite["workload"] != split.group].unique()
    if variant == "scaled by workload":
        # By all of a workload's rows, as a careless reading would. That leaks, so it is a bound.
        scales = truth.groupby(suite["workload"]).transform("std")
        seen = suite.assign(relative_runtime=truth / scales)
        scale = scales[suite["workload"] == split.group].iloc[0]
    elif variant == "half the workloads":
        seen = suite[~suite["workload"].isin(sorted(others)[::2])]
    elif variant == "all CPUs measured":
        split = replace(split, given=tuple(set(suite["cpu"]) - set(split.test)))
    found = next(held_out_workloads(model, seen, [split], 0))
    return accuracy(found.assign(estimate=found["estimate"] * scale), suite)["mae"][0]


if __name__ == "__main__":
    rows = read_table(next(Path(sys.argv[1]).glob("data/suites/*/measurements.parquet")))
    splits = [one for one in Splitter(rows).new_workload(1, [10]) if isinstance(one, Split)][::2]
    for name in sys.argv[2:] or VARIANTS:
        errors = pd.Series([error(name, rows, split) for split in splits])
        print(f"{name}: mean {errors.mean():.3f}, median {errors.median():.3f}", flush=True)
