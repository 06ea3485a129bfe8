"""Draw the figures that compare classifiers and predictors over all traces."""

from corecast.jobs.job import Job, run

from corecast.report.phase_figures import comparison_figures
from corecast.report.style import save_figures
from corecast.tables import read_table


def main(job: Job) -> None:
    figures = comparison_figures(
        read_table(job.input.classifiers), read_table(job.input.predictors)
    )
    with job.filling(job.output[0]) as new:
        save_figures(figures, new, job.settings["synthetic"])


run(main, snakemake)  # type: ignore[name-defined]
