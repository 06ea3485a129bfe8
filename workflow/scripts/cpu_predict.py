"""Train one model on its share of a suite's splits, and store its predictions for each case."""

from corecast.jobs.job import Job, run

from corecast.cpu.models.base import make_model
from corecast.cpu.study import ACROSS, BY_WORKLOAD
from corecast.cpu.study.accuracy import PREDICTIONS
from corecast.cpu.study.cases import held_out_cpus, held_out_workloads, share_of
from corecast.cpu.study.tasks import draw_splits, on_reference_of
from corecast.tables import read_table, stack, write_table


def main(job: Job) -> None:
    settings, seed = job.settings, job.settings["splits"]["seed"]
    model = make_model(job.wildcards.model, settings["arguments"])
    suite, source = read_table(job.input.suite), read_table(job.input[-1])
    for case, path in zip(settings["cases"], job.output, strict=True):
        splits, _ = draw_splits(case, suite, source, **settings["splits"])
        mine = share_of(splits, case in BY_WORKLOAD, int(job.wildcards.part), settings["jobs"])
        if case in BY_WORKLOAD:
            other = on_reference_of(suite, source) if case == ACROSS and mine else None
            parts = held_out_workloads(model, suite, mine, seed, other)
        else:
            parts = held_out_cpus(model, suite, mine, seed)
        write_table(stack(parts, PREDICTIONS), path, PREDICTIONS)


run(main, snakemake)  # type: ignore[name-defined]
