"""Score a batch of predictors on every classifier's labels of one trace.

The batch without TensorFlow also scores the forecast of CPI itself.
"""

from corecast.jobs.job import Job, run

from corecast.phases.schemas import SCORES
from corecast.tables import read_table, stack, write_table


def main(job: Job) -> None:
    samples, scores = read_table(job.input.samples), []
    if len(samples):
        # A skipped trace is done without loading scikit-learn.
        from corecast.phases.predictors.base import Protocol
        from corecast.phases.study.cpi import cpi_scores
        from corecast.phases.study.forecast import Forecaster

        protocol = Protocol(**job.settings["protocol"])
        for classifier, labels in zip(job.settings["classifiers"], job.input.labels, strict=True):
            rows = Forecaster(samples, read_table(labels), protocol).scores(
                job.settings["predictors"]
            )
            scores.append(rows.assign(trace=job.settings["trace"], classifier=classifier))
        if job.wildcards.batch == "others":
            scores.append(cpi_scores(samples, protocol.horizon).assign(trace=job.settings["trace"]))
    write_table(stack(scores, SCORES), job.output[0], SCORES)


run(main, snakemake)  # type: ignore[name-defined]
