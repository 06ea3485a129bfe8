"""Score the forecast of CPI itself on one trace."""

from corecast.jobs.job import Job, run
from corecast.phases.schemas import SCORES
from corecast.phases.study.cpi import cpi_scores
from corecast.tables import read_table, stack, write_table


def main(job: Job) -> None:
    samples, scores = read_table(job.input[0]), []
    if len(samples):
        row = cpi_scores(samples, job.settings["horizon"])
        scores.append(row.assign(trace=job.settings["trace"]))
    write_table(stack(scores, SCORES), job.output[0], SCORES)


run(main)
