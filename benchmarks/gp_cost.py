"""The Gaussian process against the compiled DNN in case 2, and its cost at ten times the data.

uv run python benchmarks/gp_cost.py results/spec2006/data/suites/spec2006/measurements.parquet
"""

import sys
import time
from collections.abc import Callable

import numpy as np
import pandas as pd

from corecast.cpu.models.dnn import DeepNetwork
from corecast.cpu.models.gp import GaussianProcess
from corecast.cpu.study.cases import INPUTS, held_out_workloads, known
from corecast.cpu.study.splits import Split, Splitter
from corecast.tables import read_table


def seconds(work: Callable[[], object]) -> float:
    began = time.process_time()
    work()
    return time.process_time() - began


def case_2(suite: pd.DataFrame) -> None:
    """One workload under the paper's protocol: four sizes, twenty draws each."""
    drawn = [s for s in Splitter(suite).new_workload(20, [1, 5, 10, 50]) if isinstance(s, Split)]
    splits = [split for split in drawn if split.group == drawn[0].group]
    gp = seconds(lambda: list(held_out_workloads(GaussianProcess(), suite, splits, 0))) / len(
        splits
    )
    rest = known(suite[suite["workload"] != splits[0].group])
    DeepNetwork(epochs=1).fit(*rest)  # compiling is not charged
    anew = seconds(lambda: DeepNetwork().fit(*rest))
    tuned = DeepNetwork(fine_tune_steps=500)
    tuning = seconds(lambda: list(held_out_workloads(tuned, suite, splits, 0))) / len(splits)
    print(f"a draw, with its share of the first fit: gp {gp:.3f} s")
    print(f"dnn trained anew {anew:.1f} s, {anew / gp:.0f} times as long")
    print(f"dnn fine-tuned {tuning:.2f} s, {tuning / gp:.0f} times as long")


def growth(suite: pd.DataFrame) -> None:
    """Synthetic copies of the suite, each with other CPU names and slightly other values."""
    rng, costs = np.random.default_rng(0), []
    for copies in (1, 10):
        rows = pd.concat(
            suite.assign(
                cpu=suite["cpu"] + f" #{copy}",
                configuration=suite["configuration"] + f" #{copy}",
                tdp_w=suite["tdp_w"] + copy,
                relative_runtime=suite["relative_runtime"] + rng.normal(0, 0.002, len(suite)),
            )
            for copy in range(copies)
        ).reset_index(drop=True)
        began = time.process_time()
        GaussianProcess().fit(*known(rows)).predict(rows[INPUTS].sample(1000, random_state=0))
        costs.append(time.process_time() - began)
        print(f"{rows['configuration'].nunique():,} configurations: {costs[-1]:.1f} s")
    print(f"ten times the configurations cost {costs[1] / costs[0]:.1f} times as much")


if __name__ == "__main__":
    measurements = read_table(sys.argv[1])
    case_2(measurements)
    growth(measurements)
