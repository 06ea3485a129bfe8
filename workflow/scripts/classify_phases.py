"""Label one trace with each classifier and any labels of the user's, and describe its phases."""

from pathlib import Path

from corecast.jobs.job import Job, run

import pandas as pd

from corecast.phases import schemas
from corecast.phases.classifiers import MANUAL
from corecast.phases.classify import Labelling, classify, label_table, manual
from corecast.phases.explain.describe import describe
from corecast.tables import read_table, stack, write_table

TABLES = {
    "quality": schemas.CLASSIFIERS,
    "phases": schemas.PHASES,
    "signatures": schemas.SIGNATURES,
}


def main(job: Job) -> None:
    samples, descriptions = read_table(job.input.samples), {}
    folder = Path(job.input.samples).parent
    for classifier in job.settings["classifiers"]:
        labels = pd.DataFrame()
        if len(samples):
            whole, online = _labellings(job, samples, classifier)
            labels = label_table(samples, whole, online)
            descriptions[classifier] = describe(samples, labels["phase"].to_numpy(), whole)
        write_table(labels, folder / classifier / "labels.parquet", schemas.LABELS)
    for name, schema in TABLES.items():
        parts = (
            getattr(description, name).assign(trace=job.settings["trace"], classifier=classifier)
            for classifier, description in descriptions.items()
        )
        write_table(stack(parts, schema), job.output[name], schema)


def _labellings(job: Job, samples: pd.DataFrame, classifier: str) -> tuple[Labelling, Labelling]:
    if classifier == MANUAL:
        own = job.settings["own_labels"]
        file = job.reads.planned(own["path"], own["sha256"]) if own else job.input.example[0]
        return manual(samples, file, read_table(job.input.status)["intervals"][0])
    return classify(samples, classifier, job.settings["phases"], job.settings["seed"])


run(main, snakemake)  # type: ignore[name-defined]
