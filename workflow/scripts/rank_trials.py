"""Try the advice on this job's share of the folds of hidden workloads."""

from pathlib import Path

from corecast.jobs.job import Job, run

from corecast.cpu.advice.evaluation import FOLDS, TRIALS, cloud_trials, cpu_trials
from corecast.cpu.advice.store import load_advisor
from corecast.tables import stack, write_table


def main(job: Job) -> None:
    advisor, draws = (
        load_advisor(Path(job.input[0])),
        (job.settings["trials"], job.settings["seed"]),
    )
    parts = (
        cpu_trials(advisor.cpus, fold, *draws) if fold < FOLDS else cloud_trials(advisor, *draws)
        for fold in range(int(job.wildcards.part), FOLDS + 1, job.settings["jobs"])
    )
    write_table(stack(parts, TRIALS), job.output[0], TRIALS)


run(main, snakemake)  # type: ignore[name-defined]
