"""Write one file of the synthetic example."""

from corecast.example import write_example
from corecast.jobs.job import Job, run


def main(job: Job) -> None:
    write_example(job.wildcards.file, job.output[0])


run(main)
