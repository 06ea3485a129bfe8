"""Score every model's predictions for one task: errors and rankings by split."""

from pathlib import Path

from corecast.cpu.study import BY_WORKLOAD
from corecast.cpu.study.accuracy import ACCURACY, PREDICTIONS, accuracy
from corecast.cpu.study.ranking import BY_SPLIT, WEIGHT_SWEEP, contests, judge_splits, weight_sweep
from corecast.cpu.study.splits import splits_from_table
from corecast.jobs.job import Job, run
from corecast.tables import read_table, read_tables, stack, write_table


def main(job: Job) -> None:
    suite, task = read_table(job.input.suite), dict(job.wildcards.items())
    files: dict[str, list[str]] = {}
    for path in job.input.predictions:
        files.setdefault(Path(path).name.partition(".")[0], []).append(path)
    models = {model: read_tables(paths, PREDICTIONS) for model, paths in files.items()}
    errors = (accuracy(rows, suite).assign(**task, model=model) for model, rows in models.items())
    write_table(stack(errors, ACCURACY), job.output.accuracy, ACCURACY)

    splits = splits_from_table(read_table(job.input.splits))
    held = contests(suite, splits, per_workload=task["case"] in BY_WORKLOAD)
    write_table(judge_splits(held, models).assign(**task), job.output.ranking, BY_SPLIT)
    write_table(weight_sweep(held).assign(**task), job.output.sweep, WEIGHT_SWEEP)


run(main)
