"""Draw the CPU figures."""

from pathlib import Path

from corecast.jobs.job import Job, run

from corecast.report.cpu_figures import cpu_figures
from corecast.report.style import save_figures


def main(job: Job) -> None:
    with job.filling(job.output[0]) as new:
        save_figures(cpu_figures(Path(job.input[0]).parent), new, job.settings["synthetic"])


run(main, snakemake)  # type: ignore[name-defined]
