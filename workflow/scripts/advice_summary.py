"""Summarise the trials of `rank` and `plan`."""

from corecast.jobs.job import Job, run

from corecast.cpu.advice.evaluation import PLAN_EVALUATION, RANK_EVALUATION, TRIALS, summarise
from corecast.tables import read_tables, write_table


def main(job: Job) -> None:
    ranked, planned = summarise(read_tables(job.input, TRIALS))
    write_table(ranked, job.output.rank[0], RANK_EVALUATION, csv=True)
    write_table(planned, job.output.plan[0], PLAN_EVALUATION, csv=True)


run(main, snakemake)  # type: ignore[name-defined]
