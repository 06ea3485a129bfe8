"""Draw and store the splits of one task, and say which it cannot have."""

import pandas as pd

from corecast.cpu.study.splits import SPLITS, Skip, Split, Splitter, splits_to_table
from corecast.cpu.study.tasks import SKIPPED, draw_splits
from corecast.jobs.job import Job, run
from corecast.tables import read_table, write_table


def main(job: Job) -> None:
    suite, trained_on = read_table(job.input.suite), read_table(job.input.trained_on)
    splitter = Splitter(suite, job.settings["seed"], job.settings["never_test"])
    drawn = draw_splits(job.wildcards.case, splitter, trained_on, **job.settings["draws"])
    splits = [split for split in drawn if isinstance(split, Split)]
    skips = pd.DataFrame([vars(skip) for skip in drawn if isinstance(skip, Skip)])
    write_table(splits_to_table(splits), job.output.splits, SPLITS)
    write_table(skips.assign(**job.wildcards), job.output.skipped, SKIPPED)


run(main)
