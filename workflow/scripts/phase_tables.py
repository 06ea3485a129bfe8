"""Gather every trace's results into the summary tables of the phase study."""

from corecast.jobs.job import Job, run

import pandas as pd

from corecast.phases import schemas
from corecast.phases.study.best import best_pairs
from corecast.tables import conform, read_tables, stack, write_table


def main(job: Job) -> None:
    quality = read_tables(job.input.quality, schemas.CLASSIFIERS)
    order = quality[["trace", "classifier"]].merge(
        pd.DataFrame({"predictor": job.settings["predictors"]}), how="cross"
    )
    scores = read_tables(job.input.scores, schemas.SCORES)
    scores = stack([order.merge(scores), scores[scores["kind"] == "cpi"]], schemas.SCORES)
    tables = {
        "classifiers": (quality, schemas.CLASSIFIERS),
        "phases": (read_tables(job.input.phases, schemas.PHASES), schemas.PHASES),
        "signatures": (read_tables(job.input.signatures, schemas.SIGNATURES), schemas.SIGNATURES),
        "predictors": (scores, schemas.PREDICTORS),
        "timing": (scores.dropna(subset="prediction_ms"), schemas.TIMING),
        "best": (conform(best_pairs(scores), schemas.BEST), schemas.BEST),
    }
    for name, (table, schema) in tables.items():
        write_table(table, job.output[name][0], schema, csv=True)


run(main, snakemake)  # type: ignore[name-defined]
