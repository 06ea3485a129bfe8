"""List every trace, with what was kept of it or why it was skipped."""

from corecast.jobs.job import Job, run

from corecast.phases.schemas import TRACES
from corecast.tables import read_tables, write_table


def main(job: Job) -> None:
    write_table(read_tables(job.input, TRACES), job.output[0], TRACES, csv=True)


run(main, snakemake)  # type: ignore[name-defined]
