"""Summarise the trials of `rank` and `plan`."""

from corecast.cpu.advice.evaluation import RANK_EVALUATION, TRIALS, summarise
from corecast.cpu.study.plan_evaluation import PLAN_EVALUATION, PLANNED, against_random
from corecast.jobs.job import Job, run
from corecast.tables import read_table, read_tables, write_table


def main(job: Job) -> None:
    ranked = summarise(read_tables(job.input.ranked, TRIALS))
    write_table(ranked, job.output.rank[0], RANK_EVALUATION, csv=True)
    planned = against_random(
        read_tables(job.input.planned, PLANNED), read_table(job.input.accuracy)
    )
    write_table(planned, job.output.plan[0], PLAN_EVALUATION, csv=True)


run(main)
