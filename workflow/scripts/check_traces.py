"""Fail if a trace could not be read. This runs last, so that the others' results are there."""

from corecast.jobs.job import Job, run

import pyarrow.parquet as pq

from corecast.errors import InputError

_NAMED = 20


def main(job: Job) -> None:
    traces = pq.ParquetFile(job.input.traces).read().to_pylist()
    if reasons := [trace["reason"] for trace in traces if trace["status"] == "unreadable"]:
        more = ["phases/traces.csv has the others."] * (len(reasons) > _NAMED)
        head = (
            f"{len(reasons):,} of {len(traces):,} traces could not be read, and the results are "
            "without them. Mend or remove them, and run again."
        )
        raise InputError("\n  ".join([head, *reasons[:_NAMED], *more]))


run(main, snakemake)  # type: ignore[name-defined]
