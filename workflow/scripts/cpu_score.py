"""For each case on a suite, store its splits, and score every model's errors and rankings."""

from pathlib import Path

from corecast.jobs.job import Job, run

import pandas as pd

from corecast.cpu.study import BY_WORKLOAD
from corecast.cpu.study.accuracy import ACCURACY, PREDICTIONS, accuracy
from corecast.cpu.study.ranking import (
    BY_SPLIT,
    WEIGHT_SWEEP,
    candidates_of,
    score_splits,
    weight_sweep,
)
from corecast.cpu.study.splits import SPLITS, splits_to_table
from corecast.cpu.study.tasks import SKIPPED, draw_splits
from corecast.tables import read_table, read_tables, stack, write_table


def main(job: Job) -> None:
    suite, source = (read_table(job.input.get(k, job.input.suite)) for k in ("suite", "trained_on"))
    for number, case in enumerate(job.settings["cases"]):
        task = {"case": case, "suite": job.wildcards.suite, "trained_on": source["suite"].iloc[0]}
        splits, skips = draw_splits(case, suite, source, **job.settings["splits"])
        models = _by_model(job.input.predictions, Path(job.output.splits[number]).parent)
        errors = [accuracy(rows, suite).assign(**task, model=name) for name, rows in models.items()]
        by_split = candidates_of(suite, splits, per_workload=case in BY_WORKLOAD)
        tables = {
            "splits": (splits_to_table(splits), SPLITS),
            "skipped": (pd.DataFrame(map(vars, skips)), SKIPPED),
            "accuracy": (stack(errors, ACCURACY), ACCURACY),
            "ranking": (score_splits(by_split, models), BY_SPLIT),
            "sweep": (weight_sweep(by_split), WEIGHT_SWEEP),
        }
        for name, (table, schema) in tables.items():
            write_table(table.assign(**task), job.output[name][number], schema)


def _by_model(paths: list[str], task: Path) -> dict[str, pd.DataFrame]:
    files: dict[str, list[Path]] = {}
    for path in map(Path, paths):
        if task in path.parents:
            files.setdefault(path.name.partition(".")[0], []).append(path)
    return {model: read_tables(own, PREDICTIONS) for model, own in files.items()}


run(main, snakemake)  # type: ignore[name-defined]
