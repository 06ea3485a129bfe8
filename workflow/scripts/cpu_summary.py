"""Gather the tasks' scores into the summary tables."""

from corecast.jobs.job import Job, run

from corecast.cpu.study import accuracy, analysis, ranking
from corecast.cpu.study.tasks import SKIPPED
from corecast.tables import read_tables, write_table


def main(job: Job) -> None:
    errors = read_tables(job.input.accuracy, accuracy.ACCURACY)
    by_split = read_tables(job.input.ranking, ranking.BY_SPLIT)
    workloads = read_tables(job.input.workloads, analysis.WORKLOADS)
    tables = {
        "accuracy": (errors, accuracy.ACCURACY),
        "summary": (accuracy.summarise(errors), accuracy.SUMMARY),
        "ranking": (ranking.top_k_table(by_split), ranking.RANKING),
        "ranking_by_split": (by_split, ranking.BY_SPLIT),
        "agreement": (ranking.agreement_table(by_split, job.settings["seed"]), ranking.AGREEMENT),
        "weight_sweep": (read_tables(job.input.sweep, ranking.WEIGHT_SWEEP), ranking.WEIGHT_SWEEP),
        "outliers": (analysis.outliers(workloads, errors), analysis.OUTLIERS),
        "skipped": (read_tables(job.input.skipped, SKIPPED), SKIPPED),
    }
    for name, (table, schema) in tables.items():
        write_table(table, job.output[name][0], schema, csv=True)


run(main, snakemake)  # type: ignore[name-defined]
