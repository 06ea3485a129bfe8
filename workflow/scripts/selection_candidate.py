"""Train the network with one candidate's settings."""

from corecast.jobs.job import Job, run

import pandas as pd

from corecast.cpu.models.dnn import DeepNetwork
from corecast.cpu.study.selection import SWEEP, candidates, try_candidate
from corecast.tables import read_table, write_table


def main(job: Job) -> None:
    number, current, seed = int(job.wildcards.part), job.settings["current"], job.settings["seed"]
    rows = []
    # A grid may have fewer points than there are jobs.
    for point in candidates(job.settings["grid"], current, seed)[number : number + 1]:
        errors = try_candidate(DeepNetwork(**current | point), read_table(job.input[0]), seed)
        rows.append({"candidate": number, **point, **errors})
    write_table(pd.DataFrame(rows), job.output[0], SWEEP)


run(main, snakemake)  # type: ignore[name-defined]
