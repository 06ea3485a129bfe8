"""Build the catalog of cloud instances and the tables of their results and prices."""

from corecast.jobs.job import Job, run

from corecast.cpu.data.audit import Audit
from corecast.cpu.data.instances import CLOUD, INSTANCE_RESULTS, INSTANCES, build_instances
from corecast.cpu.data.schemas import AUDIT
from corecast.readers.cloud.prices.table import PRICES
from corecast.tables import read_table, write_table


def main(job: Job) -> None:
    audit = Audit(CLOUD)
    files = job.reads.listed_in(job.input.results), job.reads.listed_in(job.input.prices)
    catalog = read_table(job.input.listed)
    instances, results, prices = build_instances(*files, catalog, audit, **job.settings)
    audit.summarise(job.say)
    if unpriced := instances.price_usd_per_hour.isna().sum():
        job.say(f"{CLOUD}: no price for {unpriced:,} of {len(instances):,} instances.")
    write_table(instances, job.output.instances, INSTANCES, csv=True)
    write_table(results, job.output.results, INSTANCE_RESULTS)
    write_table(prices, job.output.prices, PRICES, csv=True)
    write_table(audit.table(), job.output.audit, AUDIT)


run(main, snakemake)  # type: ignore[name-defined]
