"""Try `plan` on the case 2 test sets of one suite."""

from corecast.cpu.models.gp import GaussianProcess
from corecast.cpu.study.plan_evaluation import PLANNED, planned_errors
from corecast.cpu.study.splits import splits_from_table
from corecast.jobs.job import Job, run
from corecast.tables import read_table, stack, write_table


def main(job: Job) -> None:
    suite, splits = read_table(job.input.suite), splits_from_table(read_table(job.input.splits))
    errors = planned_errors(
        GaussianProcess(**job.settings["gp"]), suite, splits, job.settings["seed"]
    )
    write_table(stack(errors, PLANNED).assign(**job.wildcards), job.output[0], PLANNED)


run(main)
