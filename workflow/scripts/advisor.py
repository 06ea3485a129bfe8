"""Fit the model behind `predict`, `plan` and `rank` to all suites, and store it."""

from pathlib import Path

from corecast.cpu.advice.advisor import Advisor
from corecast.cpu.advice.store import save_advisor
from corecast.jobs.job import Job, run
from corecast.tables import read_table


def main(job: Job) -> None:
    suites = [read_table(path) for path in job.input.suites]
    advisor = Advisor.fit(read_table(job.input.catalog), suites, **job.settings)
    save_advisor(advisor, Path(job.output[0]))


run(main)
