"""Draw the CPU figures."""

from pathlib import Path

from corecast.jobs.job import Job, run

from corecast.report.cpu_figures import cpu_figures
from corecast.report.style import save_figures


def main(job: Job) -> None:
    save_figures(
        cpu_figures(Path(job.input[0]).parent), Path(job.output[0]), job.settings["synthetic"]
    )


run(main, snakemake)  # type: ignore[name-defined]
