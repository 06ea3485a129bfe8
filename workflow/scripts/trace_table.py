"""List every trace, with what was kept of it or why it was skipped."""

from corecast.phases.schemas import TRACES
from corecast.tables import read_tables, write_table
from corecast.workflow.job import Job, run


def main(job: Job) -> None:
    write_table(read_tables(job.input, TRACES), job.output[0], TRACES, csv=True)


run(main)
