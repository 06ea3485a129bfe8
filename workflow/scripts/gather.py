"""Fetch one group's files and list them in its manifest."""

from pathlib import Path

from corecast.sources.manifest import describe, write_manifest
from corecast.sources.pinned import Pin, fetch
from corecast.workflow.job import Job, run


def main(job: Job) -> None:
    items, examples, entries = job.settings["items"], iter(job.input.examples), []
    for number, item in enumerate(items, start=1):
        if "example" in item:
            entries.append(describe(next(examples), item["example"], synthetic=True))
        elif "path" in item:
            entries.append(describe(item["path"], item["path"]))
        else:
            pin = Pin(item["url"], item["sha256"], item["git_blob"])
            path = fetch(pin, Path(job.settings["cache"]), job.say)
            entries.append(describe(path, pin.url, item["credit"]))
            if number % 50 == 0 or number == len(items):
                job.say(f"{job.wildcards.group}: {number} of {len(items)} files")
    write_manifest(entries, job.output[0])


run(main)
