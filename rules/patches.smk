# All that reaches into Snakemake's internals, each with the reason that no public way serves.
# tests/workflow/ has a test of each.

import signal
from functools import cache
from pathlib import Path

from snakemake.io import _IOFile
from snakemake.jobs import Job
from snakemake.script import PythonScript
from snakemake_interface_executor_plugins.executors.base import SubmittedJobInfo

from corecast.jobs import batch_system
from corecast.jobs.receipts import Receipt, spec_of
from corecast.jobs.unanswered import keep_asking
from corecast.outputs import remove_own_files


async def outputs_without_a_receipt(job):
    """In place of comparing timestamps with the script's, which a new install would change.

    Without .snakemake/ only timestamps start a job, and a newer input, as a flag, would miss
    outputs from a clock that is ahead.
    """
    if job.rule.script and not Receipt.of_log(job.log[0]).matches(
        spec_of(job.params), job.input, job.output
    ):
        for path in job.output:
            yield path


@cache
def makers():
    """The job of each output that gets a receipt."""
    return {str(path): job for job in workflow.dag.jobs if job.rule.script for path in job.output}


def is_own_folder(path):
    outputs = makers()[path].output if path in makers() and os.path.isdir(path) else []
    return any(output == path and output.is_directory for output in outputs)


def is_anothers(path):
    job = makers().get(path)
    return job and not is_own_folder(path) and Receipt.of_log(job.log[0]).others_among([path])


async def remove_only_what_is_ours(output, remove=_IOFile.remove, **options):
    """Before a job and after a failed one, Snakemake deletes its outputs, whoever wrote them.

    The flag `update()` spares them only before the job, and not from --delete-all-output.
    """
    if is_own_folder(str(output)):
        Path(output, ".snakemake_timestamp").unlink(missing_ok=True)
        remove_own_files(Path(output))
    elif not is_anothers(str(output)):
        await remove(output, **options)


def start_with_ctrl_c_held(script, *arguments, start=PythonScript.execute_script, **options):
    """Ctrl-C gives a traceback while Python starts, so it waits until corecast.jobs.job loads.

    A `shell.prefix` could only ignore the signal, and the job would then run on.
    """
    held = [signal.SIGINT] * ("from corecast.jobs.job import" in script.source)
    before = signal.pthread_sigmask(signal.SIG_BLOCK, held)
    try:
        start(script, *arguments, **options)
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def lift_rate_limit():
    """With a limit, each finished job adds a poll a second, and a long run loses half a core.

    --max-jobs-per-timespan has no value for no limit. One that the user sets stays.
    """
    limit = workflow.scheduling_settings.max_jobs_per_timespan
    if limit and (limit.max_jobs, limit.timespan) == (100, 1):
        workflow.scheduler.job_rate_limiter = None


def adapt_executor(say):
    """A subclass of either cluster plugin would be another plugin, with flags of other names."""
    for remark in batch_system.adapt(workflow.executor_settings):
        say(remark)
    if workflow.executor_plugin.name == "slurm":
        keep_asking(workflow.scheduler._executor, say)


def cancel_running_jobs():
    """On Ctrl-C, Snakemake misses the cluster jobs whose status it is just asking for.

    No hook or log event has their ids.
    """
    for_cluster = [job for job in workflow.scheduler.running if not job.is_local]
    if for_cluster and not workflow.local_exec:
        ids = [(job, id) for job in for_cluster for id in workflow.persistence.external_jobids(job)]
        executor = workflow.scheduler.get_executor(for_cluster[0])
        executor.cancel_jobs([SubmittedJobInfo(job, id, aux={}) for job, id in ids])


assert Job.outputs_older_than_script_or_notebook
Job.outputs_older_than_script_or_notebook = outputs_without_a_receipt
_IOFile.remove = remove_only_what_is_ours
PythonScript.execute_script = start_with_ctrl_c_held
