"""Label one trace with one classifier, and describe its phases."""

import pandas as pd

from corecast.jobs.job import Job, run
from corecast.phases import schemas
from corecast.phases.classifiers import MANUAL
from corecast.phases.classify import classify, label_table, manual
from corecast.phases.explain.describe import describe
from corecast.tables import conform, read_table, write_table

OUTPUTS = {
    "labels": schemas.LABELS,
    "quality": schemas.CLASSIFIERS,
    "phases": schemas.PHASES,
    "signatures": schemas.SIGNATURES,
}


def main(job: Job) -> None:
    samples, classifier = read_table(job.input.samples), job.wildcards.classifier
    tables = dict.fromkeys(OUTPUTS, pd.DataFrame())
    if len(samples):
        if classifier == MANUAL:
            file = job.settings.get("file") or job.input.example_labels[0]
            whole, online = manual(samples, file, read_table(job.input.status)["intervals"][0])
        else:
            whole, online = classify(
                samples, classifier, job.settings["phases"], job.settings["seed"]
            )
        labels = label_table(samples, whole, online)
        tables = {"labels": labels, **vars(describe(samples, labels["phase"].to_numpy(), whole))}
    for name, schema in OUTPUTS.items():
        table = tables[name].assign(trace=job.settings["trace"], classifier=classifier)
        write_table(conform(table, schema), job.output[name], schema)


run(main)
