"""Fit the model behind the advice commands to all suites and instances, and store it."""

from pathlib import Path

from corecast.jobs.job import Job, run

from corecast.cpu.advice.advisor import Advisor
from corecast.cpu.advice.building import market_of
from corecast.cpu.advice.provenance import record
from corecast.cpu.advice.store import save_advisor
from corecast.cpu.data.catalog import too_old
from corecast.sources.manifest import read_manifest
from corecast.tables import read_table


def main(job: Job) -> None:
    listed, folder = read_table(job.input.listed), Path(job.output[0])
    # Users may have measured an old CPU, but are not offered one.
    listed["candidate"] &= ~too_old(listed, job.settings["since_year"])
    suites = [read_table(path) for path in job.input.suites]
    market = market_of(listed, suites, *map(read_table, job.input.cloud))
    tables = [job.input.listed, *job.input.suites, *job.input.cloud]
    entries = (entry for path in job.input.manifests for entry in read_manifest(path))
    built_from = record(folder.parent, tables, entries, job.settings["local_sources"])
    with job.filling(job.output[0]) as new:
        save_advisor(Advisor(market, job.settings["synthetic"], built_from=built_from), new)


run(main, snakemake)  # type: ignore[name-defined]
