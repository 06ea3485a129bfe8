"""CPU time and printed lines of the workflow, against those of another checkout.

uv run python benchmarks/workflow_cost.py CHECKOUT FOLDER [example] [slice] [dry-run]

Each side's slice takes some minutes. A run that has finished in FOLDER is not repeated, so
the benchmark resumes after an interruption.
"""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import pandas as pd
import yaml

from corecast.example import write_example

HERE = Path(__file__).resolve().parents[1]
SUITE, OTHER_SUITE = "spec2017-rate", "geekbench6"
TRACES = ("600.perlbench_s1", "625.x264_s1", "facesim", "vips")
TASKS = [f"{case}/{SUITE}/{SUITE}" for case in ("new_cpu", "new_workload", "next_generation")]
TASKS += [f"cross_suite/{SUITE}/{OTHER_SUITE}"]
DRY_RUN_TRACES = 500


def example(checkout: Path, folder: Path) -> list[str]:
    return []


def public_slice(checkout: Path, folder: Path) -> list[str]:
    """The checkout's own public preset, cut down to one suite in all cases and four traces."""
    config = yaml.safe_load((checkout / "config/public.yaml").read_text())
    cpu = config["cpu"]
    cpu.pop("cloud", None)
    cpu["suites"] = [suite for suite in cpu["suites"] if suite["name"] in (SUITE, OTHER_SUITE)]
    for suite in cpu["suites"]:
        suite.pop("withdrawals_from", None)
    cpu["cross_suite_pairs"] = [{"suite": SUITE, "trained_on": OTHER_SUITE}]
    pins = (checkout / "resources/sources/traces.txt").read_text().splitlines()[1:]
    config["phases"]["traces"] = [
        {"url": url, "sha256": sha256}
        for url, sha256 in map(str.split, pins)
        if Path(url).stem in TRACES
    ]
    (folder / "slice.yaml").write_text(yaml.safe_dump(config))
    scores = [f"results/public/cpu/tasks/{task}/accuracy.parquet" for task in TASKS]
    return [*scores, "phases", "--configfile", "slice.yaml"]


def dry_run(checkout: Path, folder: Path) -> list[str]:
    write_example("traces/solver.csv", first := folder / "traces/run-0.csv")
    for number in range(1, DRY_RUN_TRACES):
        shutil.copy(first, first.with_stem(f"run-{number}"))
    (folder / "many.yaml").write_text("phases: {traces: [traces]}")
    return ["--dry-run", "--configfile", "many.yaml"]


PARTS = {"example": example, "slice": public_slice, "dry-run": dry_run}


def measure(checkout: Path, folder: Path, part: Callable[[Path, Path], list[str]]) -> pd.Series:
    if not (record := folder / "cost.json").is_file():
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        start = [sys.executable, "-m", "snakemake", "-s", str(checkout / "Snakefile"), "-c", "2"]
        env = os.environ | {"PYTHONPATH": str(checkout / "src"), "XDG_STATE_HOME": str(folder)}
        with (printed := folder / "printed.txt").open("w") as file:
            command = [*start, *part(checkout, folder)]
            child = subprocess.Popen(command, cwd=folder, env=env, stdout=file, stderr=file)
            _, status, used = os.wait4(child.pid, 0)
        if status:
            sys.exit(f"The workflow failed; see {printed}")
        lines = len(printed.read_text().splitlines())
        record.write_text(json.dumps({"CPU s": used.ru_utime + used.ru_stime, "lines": lines}))
    return pd.Series(json.loads(record.read_text()))


def of_tasks(folder: Path, table: str) -> pd.DataFrame:
    tasks = folder / "results/public/cpu/tasks"
    return pd.concat(pd.read_parquet(tasks / task / f"{table}.parquet") for task in TASKS)


def mean_errors(baseline: Path, own: Path) -> pd.DataFrame:
    """By case and model, and by phase predictor on the cells that both sides scored."""
    splits = pd.concat([of_tasks(baseline, "splits"), of_tasks(own, "splits")])
    if not splits.duplicated(keep=False).all():
        sys.exit("The two checkouts drew different splits, so their errors do not compare.")
    folders = {"baseline": baseline, "own": own}
    cpu = {
        side: of_tasks(folder, "accuracy").groupby(["case", "model"])["mae"].mean()
        for side, folder in folders.items()
    }
    phases = {
        side: pd.read_parquet(folder / "results/public/phases/predictors.parquet")
        .query("classifier != 'jump'")  # it is no longer the baseline's classifier
        .set_index(["kind", "predictor", "trace", "classifier"])["cpi_error"]
        for side, folder in folders.items()
    }
    by_predictor = pd.DataFrame(phases).dropna().groupby(["kind", "predictor"]).mean()
    return pd.concat([pd.DataFrame(cpu), by_predictor])


def with_ratio(table: pd.DataFrame) -> str:
    return table.assign(ratio=table["own"] / table["baseline"]).round(4).to_string()


if __name__ == "__main__":
    other, work = (Path(argument).resolve() for argument in sys.argv[1:3])
    for name in sys.argv[3:] or PARTS:
        sides = {"baseline": other, "own": HERE}
        costs = {side: measure(at, work / name / side, PARTS[name]) for side, at in sides.items()}
        print(name, with_ratio(pd.DataFrame(costs)), sep="\n", flush=True)
        if name == "slice":
            print(with_ratio(mean_errors(*(work / name / side for side in sides))), flush=True)
