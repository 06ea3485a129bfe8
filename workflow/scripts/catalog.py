"""Merge the catalogs into one."""

from corecast.jobs.job import Job, run

from corecast.cpu.data.audit import CATALOGS, Audit
from corecast.cpu.data.catalog import build_catalog
from corecast.cpu.data.schemas import AUDIT, CATALOG
from corecast.tables import write_table


def main(job: Job) -> None:
    audit = Audit(CATALOGS)
    listed, catalog = build_catalog(job.reads.listed_in(job.input[0]), audit, **job.settings)
    audit.summarise(job.say)
    write_table(catalog, job.output.catalog, CATALOG, csv=True)
    write_table(listed, job.output.listed, CATALOG)
    write_table(audit.table(), job.output.audit, AUDIT)


run(main, snakemake)  # type: ignore[name-defined]
