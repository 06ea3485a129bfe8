"""Analyse one suite's data, and fit the linear model to all of it for its weights."""

from corecast.jobs.job import Job, run

from corecast.cpu.study import analysis
from corecast.cpu.study.workload_map import workloads
from corecast.tables import read_table, write_table


def main(job: Job) -> None:
    suite = read_table(job.input[0])
    tables = {
        "composition": analysis.composition(suite),
        "generations": analysis.generations(suite),
        "workloads": workloads(suite, job.settings["seed"]),
        "linear_weights": analysis.linear_weights(suite, job.settings["l1"]),
    }
    for name, table in tables.items():
        write_table(table.assign(**job.wildcards), job.output[name], analysis.BY_SUITE[name])


run(main, snakemake)  # type: ignore[name-defined]
