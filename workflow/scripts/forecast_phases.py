"""Score a batch of predictors on every classifier's labels of one trace."""

from corecast.jobs.job import Job, run
from corecast.phases.schemas import SCORES
from corecast.tables import read_table, stack, write_table


def main(job: Job) -> None:
    samples, scores = read_table(job.input.samples), []
    if len(samples):
        # A skipped trace is done without loading scikit-learn.
        from corecast.phases.predictors.base import Protocol
        from corecast.phases.study.forecast import Forecaster

        protocol = Protocol(**job.settings["protocol"])
        for classifier, labels in zip(job.settings["classifiers"], job.input.labels, strict=True):
            rows = Forecaster(samples, read_table(labels), protocol).scores(
                job.settings["predictors"]
            )
            scores.append(rows.assign(trace=job.settings["trace"], classifier=classifier))
    write_table(stack(scores, SCORES), job.output[0], SCORES)


run(main)
