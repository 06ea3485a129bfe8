"""Read one trace and keep its busy, counted intervals. A skipped trace keeps none."""

from corecast.jobs.job import Job, run

import pandas as pd

from corecast.errors import InputError
from corecast.phases import schemas
from corecast.phases.samples import read_samples, refused
from corecast.sources.manifest import describe, write_manifest
from corecast.tables import write_table


def main(job: Job) -> None:
    trace, item = job.settings["trace"], job.settings["item"]
    if "url" in item:
        (file,) = job.reads.listed_in(job.input[0])
    elif "example" in item:
        file = describe(job.input[0], item["example"], synthetic=True)
    else:
        file = describe(job.reads.planned(item["path"], item["sha256"]), item["path"])
    try:
        selection = read_samples(file.path, file.origin)
    except InputError as error:
        selection = refused(error)
    if selection.status["status"] == schemas.SKIPPED:
        job.say(f"Skipping the trace {trace}. {selection.status['reason']}")
    write_table(selection.samples, job.output.samples, schemas.samples(selection.samples.columns))
    status = pd.DataFrame([{"trace": trace, **selection.status}])
    write_table(status, job.output.status, schemas.TRACES)
    write_manifest([file], job.output.manifest)


run(main, snakemake)  # type: ignore[name-defined]
