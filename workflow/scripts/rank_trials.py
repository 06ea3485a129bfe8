"""Try the advice on one fold of hidden programs, or on the instances' hidden suites."""

from pathlib import Path

from corecast.cpu.advice.evaluation import TRIALS, cloud_trials, cpu_trials
from corecast.cpu.advice.store import load_advisor
from corecast.jobs.job import Job, run
from corecast.tables import write_table


def main(job: Job) -> None:
    advisor, folds = load_advisor(Path(job.input[0])), job.settings.pop("folds")
    if job.wildcards.fold == "cloud":
        trials = cloud_trials(advisor, **job.settings)
    else:
        trials = cpu_trials(advisor.cpus, int(job.wildcards.fold), folds, **job.settings)
    write_table(trials, job.output[0], TRIALS)


run(main)
