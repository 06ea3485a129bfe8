"""Train one model on its share of a task's splits, and store its predictions."""

from math import inf

from corecast.cpu.models.base import make_model
from corecast.cpu.study import BY_WORKLOAD
from corecast.cpu.study.accuracy import PREDICTIONS
from corecast.cpu.study.cases import held_out_cpus, held_out_workloads, share_of
from corecast.cpu.study.splits import splits_from_table
from corecast.cpu.study.tasks import on_reference_of
from corecast.jobs.job import Job, run
from corecast.tables import read_table, stack, write_table


def main(job: Job) -> None:
    settings, case = job.settings, job.wildcards.case
    suite, model = (
        read_table(job.input.suite),
        make_model(job.wildcards.model, settings["arguments"]),
    )
    splits = [
        split
        for split in splits_from_table(read_table(job.input.splits))
        if split.repetition < (settings["repetitions"] or inf)
        and split.test_set < (settings["test_sets"] or inf)
    ]
    mine = share_of(splits, case in BY_WORKLOAD, int(job.wildcards.part), settings["jobs"])
    if case in BY_WORKLOAD:
        across = case == "cross_suite"
        other = on_reference_of(suite, read_table(job.input.trained_on)) if across else None
        parts = held_out_workloads(model, suite, mine, settings["seed"], other)
    else:
        parts = held_out_cpus(model, suite, mine, settings["seed"])
    write_table(stack(parts, PREDICTIONS), job.output[0], PREDICTIONS)


run(main)
