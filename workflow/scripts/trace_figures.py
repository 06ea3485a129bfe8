"""Draw one trace's timeline and phase signatures. A skipped trace gets an empty folder."""

from corecast.jobs.job import Job, run
from corecast.phases.study import schemas
from corecast.report.phase_timeline import trace_figures
from corecast.report.style import save_figures
from corecast.tables import read_table, read_tables


def main(job: Job) -> None:
    samples, figures = read_table(job.input.samples), []
    if len(samples):
        figures = trace_figures(
            samples,
            [read_table(path)["phase"].to_numpy() for path in job.input.labels],
            read_tables(job.input.quality, schemas.CLASSIFIERS),
            read_tables(job.input.phases, schemas.PHASES),
            read_tables(job.input.signatures, schemas.SIGNATURES),
        )
    save_figures(figures, job.output[0], job.settings["synthetic"])


run(main)
