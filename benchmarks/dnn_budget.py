"""What public.yaml's short DNN training costs in error, against training anew for 300 epochs.

uv run python benchmarks/dnn_budget.py results/public [CASE ...]
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from corecast.config.root import load_config
from corecast.cpu.models.dnn import DeepNetwork
from corecast.cpu.study.accuracy import accuracy
from corecast.cpu.study.cases import held_out_cpus, held_out_workloads
from corecast.cpu.study.splits import Split, Splitter
from corecast.cpu.study.tasks import on_reference_of
from corecast.paths import WORKFLOW_ROOT
from corecast.tables import read_table

SUITES, SPLITS_EACH = ("spec2017-speed", "geekbench6"), 5


def error(
    model: DeepNetwork, case: str, suite: pd.DataFrame, other: pd.DataFrame, split: Split
) -> float:
    if case == "new_cpu":
        return accuracy(next(held_out_cpus(model, suite, [split], 0)), suite)["mae"][0]
    source = on_reference_of(suite, other) if case == "cross_suite" else None
    return accuracy(next(held_out_workloads(model, suite, [split], 0, source)), suite)["mae"][0]


def main(results: Path, cases: list[str]) -> None:
    config = load_config(yaml.safe_load((WORKFLOW_ROOT / "config/public.yaml").read_bytes()))
    models = DeepNetwork(**config.cpu.dnn.arguments()), DeepNetwork()
    tables = [read_table(results / f"data/suites/{name}/measurements.parquet") for name in SUITES]
    for case in cases or ("new_cpu", "new_workload", "cross_suite"):
        errors = []
        for suite, other in (tables, tables[::-1]):
            splitter = Splitter(suite)
            drawn = splitter.new_cpu(1) if case == "new_cpu" else splitter.new_workload(1, [10])
            splits = [split for split in drawn if isinstance(split, Split)]
            for at in np.random.default_rng(0).permutation(len(splits))[:SPLITS_EACH]:
                errors.append([error(model, case, suite, other, splits[at]) for model in models])
        short, full = np.mean(errors, axis=0)
        print(
            f"{case}: mae {short:.3f} against {full:.3f}, ratio {short / full:.2f}",
            flush=True,
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
