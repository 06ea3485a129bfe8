"""Put the suites' analyses together, and compare the suites' rankings."""

from corecast.jobs.job import Job, run

from corecast.cpu.study import analysis
from corecast.cpu.study.suite_agreement import (
    FOOTRULE,
    SUITE_RANKS,
    compare_broadly,
    compare_suites,
)
from corecast.tables import read_table, read_tables, stack, write_table


def main(job: Job) -> None:
    suites = {suite["suite"].iloc[0]: suite for suite in map(read_table, job.input.suites)}
    studied, seed = job.settings["studied"], job.settings["seed"]
    distances, ranks = compare_suites({name: suites[name] for name in studied}, seed)
    distances = stack([distances, compare_broadly(suites, studied, seed)], FOOTRULE)
    tables = {
        "footrule": (distances, FOOTRULE),
        "suite_ranks": (ranks, SUITE_RANKS),
        "releases": (analysis.releases(read_table(job.input.catalog)), analysis.RELEASES),
    }
    for name, schema in analysis.BY_SUITE.items():
        tables[name] = read_tables(job.input[name], schema), schema
    for name, (table, schema) in tables.items():
        write_table(table, job.output[name][0], schema, csv=True)


run(main, snakemake)  # type: ignore[name-defined]
