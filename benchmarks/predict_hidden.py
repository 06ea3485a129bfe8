"""`predict` against `gp` on SPEC CPU2017, for CPUs that neither has seen.

    python benchmarks/predict_hidden.py results/public [SEED] [FOLDS]

Each fold hides an eighth of the CPUs, and builds two advisors: one that keeps their scores in the
charts, and one without any of their results. The second is also asked by specifications alone.
`gp` runs twice: told each test machine's memory size, as in the study, and not told, as `predict`.
An error is one CPU's median absolute log error over its whole machines and workloads.
"""

import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

from corecast import api
from corecast.cpu.advice.advisor import Advisor
from corecast.cpu.advice.building import market_of
from corecast.cpu.advice.store import save_advisor
from corecast.cpu.models.gp import GaussianProcess
from corecast.cpu.study.cases import INPUTS, known
from corecast.tables import read_table

SHARE, PREFIX = 8, "spec2017"
DESCRIBED = ["vendor", "microarchitecture", "segment", "launch_year", "cores", "threads"]
DESCRIBED += ["base_ghz", "turbo_ghz", "l3_mb", "memory_channels", "memory_bandwidth_gbs"]
DESCRIBED += ["isa_level", "tdp_w", "max_sockets"]
BOUNDS = ["estimate", "low", "high"]


def by_gp(train: pd.DataFrame, test: pd.DataFrame) -> Iterator[pd.DataFrame]:
    model = GaussianProcess().fit(*known(train))
    reference = (test["runtime"] / (1 + test["relative_runtime"])).to_numpy()[:, None]
    for method, rows in (("gp", test), ("gp, no memory size", test.assign(memory_gb=np.nan))):
        runtime = (1 + model.predict_interval(rows[INPUTS])) * reference
        yield test.assign(method=method, **dict(zip(BOUNDS, runtime.T, strict=True)))


def by_predict(results: Path, test: pd.DataFrame, specs: pd.DataFrame | None) -> pd.DataFrame:
    parts = []
    for sockets, rows in test.groupby("sockets"):
        asked: dict[str, Any] = {"cpus": list(rows["cpu"].unique())}
        if specs is not None:
            own = specs.loc[asked["cpus"], DESCRIBED]
            names = {cpu: f"Unreleased {number}" for number, cpu in enumerate(own.index)}
            asked = {"specs": own.rename(names).reset_index()}
        table = api.predict(**asked, sockets=int(sockets), results=results)
        if specs is not None:
            table["cpu"] = table["cpu"].map({new: cpu for cpu, new in names.items()})
        scores = table["unit"] == "score"
        table.loc[scores, BOUNDS] = 1 / table.loc[scores, ["estimate", "high", "low"]].to_numpy()
        parts.append(rows.merge(table[["cpu", "suite", "workload", *BOUNDS]]))
    return pd.concat(parts)


def fold(
    data: Path, suites: dict[str, pd.DataFrame], hidden: np.ndarray, folder: Path
) -> Iterator[pd.DataFrame]:
    spec = {name: rows for name, rows in suites.items() if name.startswith(PREFIX)}
    test = pd.concat(spec.values(), ignore_index=True)
    whole = (test["enabled_threads"] == test["threads"] * test["sockets"]) | ~test["parallel"]
    test = test[test["cpu"].isin(hidden) & whole]
    for name, rows in test.groupby("suite"):
        yield from by_gp(spec[name][~spec[name]["cpu"].isin(hidden)], rows)
    catalog = read_table(data / "catalogs/listed.parquet")
    cloud = [read_table(data / f"{name}.parquet") for name in ("instances", "instance_results")]
    for method, without in (("predict, with charts", spec), ("predict, no results", suites)):
        kept = [
            rows[~rows["cpu"].isin(hidden)] if name in without else rows
            for name, rows in suites.items()
        ]
        market = market_of(catalog, kept, *cloud)
        save_advisor(Advisor(market), folder / "advisor")
        specs = market.table[~market.is_instance].set_index("cpu")
        asked = test[test["sockets"] <= test["cpu"].map(specs["max_sockets"])]
        yield by_predict(folder, asked, None).assign(method=method)
    yield by_predict(folder, asked, specs).assign(method="predict --specs")


def main(results: Path, seed: int = 0, folds: int = 3) -> None:
    paths = sorted(results.glob("data/suites/*/measurements.parquet"))
    suites = {path.parent.name: read_table(path) for path in paths}
    spec = pd.concat(rows for name, rows in suites.items() if name.startswith(PREFIX))
    cpus = np.unique(spec["cpu"][spec["in_catalog"] & ~spec["reference_cpu"]])
    cpus = np.random.default_rng(seed).permutation(cpus)
    with TemporaryDirectory() as folder:
        rows = pd.concat(
            part
            for number in range(folds)
            for part in fold(results / "data", suites, cpus[number::SHARE], Path(folder))
        ).reset_index(drop=True)
    # Only what every method answered.
    methods = rows.groupby(["suite", "configuration", "workload"])["method"].transform("nunique")
    rows = rows[methods == rows["method"].nunique()].assign(
        error=100 * np.log(rows["estimate"] / rows["runtime"]).abs(),
        coverage=100 * rows["runtime"].between(rows["low"], rows["high"]),
    )
    for keys in (["suite", "method"], ["method"]):
        errors = rows.groupby([*keys, "cpu"])["error"].median().groupby(keys).describe()
        pooled = rows.groupby(keys).agg(
            median_of_rows=("error", "median"),
            mean_of_rows=("error", "mean"),
            coverage=("coverage", "mean"),
        )
        print(errors[["count", "50%", "25%", "75%"]].join(pooled).round(2).to_string())


if __name__ == "__main__":
    main(Path(sys.argv[1]), *map(int, sys.argv[2:]))
