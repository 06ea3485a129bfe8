"""Pick the candidate with the lowest validation error, and write it as a config overlay."""

from corecast.jobs.job import Job, run

import yaml

from corecast.cpu.study.selection import SELECTION, SWEEP, choose, winning_config
from corecast.outputs import write_text
from corecast.tables import read_table, read_tables, write_table


def main(job: Job) -> None:
    table = choose(read_tables(job.input.candidates, SWEEP))
    write_table(table, job.output.table[0], SELECTION, csv=True)
    overlay = winning_config(table, read_table(job.input.suite), job.settings["seed"])
    write_text(job.output.overlay, yaml.safe_dump(overlay, sort_keys=False))
    job.say(f"To use the winner, add {job.output.overlay} after your own --configfile.")


run(main, snakemake)  # type: ignore[name-defined]
