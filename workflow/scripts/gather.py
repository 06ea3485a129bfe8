"""Fetch one group's files and list them in its manifest."""

from corecast.jobs.job import Job, run

from corecast.sources.git import Tree, entries_of
from corecast.sources.manifest import cache_folder, describe, write_manifest
from corecast.sources.pinned import Pin, fetch


def main(job: Job) -> None:
    items, entries = job.settings["sources"], []
    examples, crawls = (iter(job.input.get(name, [])) for name in ("examples", "crawls"))
    for item in items:
        if "example" in item:
            entries.append(describe(next(examples), item["example"], synthetic=True))
        elif "path" in item:
            entries.append(describe(job.reads.planned(item["path"], item["sha256"]), item["path"]))
        elif "crawl" in item:
            entries += job.reads.listed_in(next(crawls))
        elif "git" in item:
            tree = Tree(item["git"], item["commit"], item["paths"], item["sha256"])
            with cache_folder(job.settings["cache"]) as cache:
                entries += entries_of(tree, cache, item["only"], item["credit"], job.say)
        else:
            pin = Pin(item["url"], item["sha256"], item["git_blob"])
            with cache_folder(job.settings["cache"]) as cache:
                entries.append(describe(fetch(pin, cache, job.say), pin.url, item["credit"]))
            if len(entries) % 50 == 0:
                job.say(f"{job.wildcards.group}: {len(entries)} of {len(items)} files")
    # Two index pages can link to one result.
    once = {(entry.path, entry.member): entry for entry in entries}
    write_manifest(once.values(), job.output[0])


run(main, snakemake)  # type: ignore[name-defined]
