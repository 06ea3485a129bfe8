"""Try `rank` on one fold of hidden workloads."""

from corecast.cpu.advice.evaluation import TRIALS, run_fold
from corecast.jobs.job import Job, run
from corecast.tables import read_table, write_table


def main(job: Job) -> None:
    suites = [read_table(path) for path in job.input]
    write_table(run_fold(suites, int(job.wildcards.part), **job.settings), job.output[0], TRIALS)


run(main)
