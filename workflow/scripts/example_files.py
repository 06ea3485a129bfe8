"""Write the files of the synthetic example."""

from corecast.jobs.job import Job, run

from corecast.example import write_example


def main(job: Job) -> None:
    for name, path in zip(job.settings["files"], job.output, strict=True):
        write_example(name, path)


run(main, snakemake)  # type: ignore[name-defined]
