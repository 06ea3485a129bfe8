"""Read one trace and keep its busy, counted intervals. A skipped trace keeps none."""

import pandas as pd

from corecast.errors import InputError
from corecast.jobs.job import Job, run
from corecast.phases import schemas
from corecast.phases.samples import read_samples, unreadable
from corecast.sources.manifest import files_of
from corecast.tables import write_table


def main(job: Job) -> None:
    (file,) = files_of(job.input[0])
    trace = job.settings["trace"]
    try:
        selection = read_samples(file.path, file.origin)
    except InputError as error:
        selection = unreadable(str(error))
    if reason := selection.status["reason"]:
        job.say(f"Skipping the trace {trace}. {reason}")
    write_table(selection.samples, job.output.samples, schemas.samples(selection.samples.columns))
    status = pd.DataFrame([{"trace": trace, **selection.status}])
    write_table(status, job.output.status, schemas.TRACES)


run(main)
