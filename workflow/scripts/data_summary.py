"""Collect the audits, and describe each suite in one row."""

from corecast.jobs.job import Job, run

import pandas as pd

from corecast.cpu.data.dataset import summary
from corecast.cpu.data.schemas import AUDIT, SUITES
from corecast.tables import read_table, read_tables, write_table


def main(job: Job) -> None:
    suites = pd.DataFrame(summary(read_table(path)) for path in job.input.measurements)
    write_table(suites, job.output.suites[0], SUITES, csv=True)
    write_table(read_tables(job.input.audits, AUDIT), job.output.audit[0], AUDIT, csv=True)


run(main, snakemake)  # type: ignore[name-defined]
