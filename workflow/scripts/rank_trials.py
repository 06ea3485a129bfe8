"""Try the advice on this job's share of the folds of hidden workloads."""

from functools import partial
from pathlib import Path

from corecast.jobs.job import Job, run

from corecast.cpu.advice.evaluation import (
    FOLDS,
    TRIALS,
    cloud_trials,
    cpu_trials,
    hidden_on_instances,
)
from corecast.cpu.advice.store import load_advisor
from corecast.tables import stack, write_table


def main(job: Job) -> None:
    market = load_advisor(Path(job.input[0])).market
    draws = job.settings["trials"], job.settings["seed"]
    folds = [partial(cpu_trials, market, fold) for fold in range(FOLDS)]
    folds += [partial(cloud_trials, market, name) for name in hidden_on_instances(market)]
    parts = (fold(*draws) for fold in folds[int(job.wildcards.part) :: job.settings["jobs"]])
    write_table(stack(parts, TRIALS), job.output[0], TRIALS)


run(main, snakemake)  # type: ignore[name-defined]
