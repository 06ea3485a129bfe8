"""Crawl one source into the page store, and list its pages in a manifest."""

from dataclasses import fields

from corecast.jobs.job import Job, run

from corecast.sources.crawl import Crawler
from corecast.sources.manifest import cache_folder, describe, write_manifest
from corecast.sources.spec_index import Filter


def main(job: Job) -> None:
    source = job.settings["source"]
    with cache_folder(job.settings["cache"]) as cache:
        crawler = Crawler(cache, source["delay_s"], job.say)
        if "spec_org" in source:
            wanted = Filter(**{field.name: source[field.name] for field in fields(Filter)})
            urls = crawler.spec_org(source["spec_org"], wanted)
        else:
            urls = crawler.pages(source["pages"])
    entries = (describe(crawler.store.path(url), url, source["credit"]) for url in urls)
    write_manifest(entries, job.output[0])


run(main, snakemake)  # type: ignore[name-defined]
