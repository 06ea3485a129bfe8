"""Snakemake's Slurm plugin forgets every job when squeue fails, and the run then never ends."""

from collections.abc import AsyncIterator, Callable
from typing import Any

_REMARK = (
    "Slurm does not say how the jobs are doing. They count as running, and the run keeps asking. "
    "Ctrl-C stops that."
)


def keep_asking(executor: Any, say: Callable[[str], None]) -> None:
    """Have the executor ask again after each job that it calls neither running nor ended."""
    check, answered = executor.check_active_jobs, set[int]()

    def noting(report: Callable[..., None]) -> Callable[..., None]:
        def note(job_info: Any, *arguments: Any, **options: Any) -> None:
            answered.add(id(job_info))
            report(job_info, *arguments, **options)

        return note

    async def check_all(active_jobs: list[Any]) -> AsyncIterator[Any]:
        answered.clear()
        async for job in check(active_jobs):
            answered.add(id(job))
            yield job
        for job in [job for job in active_jobs if id(job) not in answered]:
            say(_REMARK)
            yield job

    executor.report_job_success = noting(executor.report_job_success)
    executor.report_job_error = noting(executor.report_job_error)
    executor.check_active_jobs = check_all
