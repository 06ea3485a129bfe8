"""Turn one suite's files into its data set."""

from corecast.jobs.job import Job, run

from corecast.cpu.data.audit import Audit
from corecast.cpu.data.dataset import Recipe, build_dataset
from corecast.cpu.data.runs import read_runs, without_withdrawn
from corecast.cpu.data.schemas import AUDIT, MEASUREMENTS
from corecast.tables import read_table, write_table


def main(job: Job) -> None:
    recipe = Recipe(**job.settings["recipe"], since_year=job.settings["since_year"])
    audit = Audit(recipe.name)
    rows, withdrawn = read_runs(job.reads.listed_in(job.input.files), audit, job.settings["named"])
    for manifest in job.input.withdrawals:
        withdrawn |= read_runs(job.reads.listed_in(manifest), Audit(manifest))[1]
    rows = without_withdrawn(rows, withdrawn, audit)
    measurements = build_dataset(rows, read_table(job.input.listed), recipe, audit)
    audit.summarise(job.say)
    write_table(measurements, job.output.measurements, MEASUREMENTS)
    write_table(audit.table(), job.output.audit, AUDIT)


run(main, snakemake)  # type: ignore[name-defined]
