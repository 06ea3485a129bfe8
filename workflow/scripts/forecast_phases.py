"""Score the predictors on every classifier's labels of one trace, and draw the trace."""

from pathlib import Path

from corecast.jobs.job import Job, run

from corecast.phases import schemas
from corecast.phases.predictors.base import Protocol
from corecast.phases.study.cpi import cpi_scores
from corecast.phases.study.forecast import Forecaster
from corecast.report.style import save_figures
from corecast.report.trace_figures import trace_figures
from corecast.tables import read_table, stack, write_table


def main(job: Job) -> None:
    samples, scores, figures = read_table(job.input.samples), [], []
    if len(samples):
        quality, phases, signatures = (
            read_table(job.input[name]) for name in ("quality", "phases", "signatures")
        )
        folder, protocol = Path(job.input.samples).parent, Protocol(**job.settings["protocol"])
        labels = {
            name: read_table(folder / name / "labels.parquet") for name in quality["classifier"]
        }
        for classifier, own in labels.items():
            rows = Forecaster(samples, own, protocol).scores(job.settings["predictors"])
            scores.append(rows.assign(classifier=classifier))
        scores.append(cpi_scores(samples, protocol.horizon))
        figures = trace_figures(samples, labels, quality, phases, signatures)
    table = stack(scores, schemas.SCORES).assign(trace=job.settings["trace"])
    write_table(table, job.output.scores, schemas.SCORES)
    with job.filling(job.output.figures) as new:
        save_figures(figures, new, job.settings["synthetic"])


run(main, snakemake)  # type: ignore[name-defined]
