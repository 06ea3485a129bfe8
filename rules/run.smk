# The start and the end of a run. This is the only file that reaches into Snakemake's internals,
# for which pyproject.toml pins its version. tests/workflow/ has a test of each use.

import sys
from pathlib import Path

from snakemake.io import _IOFile
from snakemake.jobs import Job
from snakemake.script import PythonScript
from snakemake_interface_executor_plugins.executors.base import SubmittedJobInfo

from corecast.jobs import batch_system
from corecast.jobs.progress import PlannedJob
from corecast.jobs.receipts import Receipt
from corecast.jobs.terminal import Terminal
from corecast.jobs.unanswered import keep_asking
from corecast.outputs import check_writable, remove_own_files

STAGES = {
    "sources": "Fetching",
    "datasets": "Reading CPU data",
    "cloud": "Reading cloud data",
    "cpu": "CPU study",
    "selection": "Model selection",
    "advice": "Advisor",
    "phases": "Phase study",
}
TERMINAL = Terminal(FOLDER.path)
SHOWN = workflow.output_settings


async def outputs_without_a_receipt(job):
    if job.rule.script and not Receipt.of_log(job.log[0]).matches(
        job.params.spec, job.input, job.output
    ):
        for path in job.output:
            yield path


async def remove_only_what_is_ours(output, remove=_IOFile.remove, **options):
    """Before a job and after a failed one, Snakemake deletes a directory() with all that is in it."""
    if not (output.is_directory and output.startswith(f"{OUT}/")):
        return await remove(output, **options)
    if os.path.isdir(output):
        Path(output, ".snakemake_timestamp").unlink(missing_ok=True)
        remove_own_files(Path(output))


def write_script_that_ends_quietly(script, preamble, file, write=PythonScript.write_script):
    """Until a job's output goes to its log, Ctrl-C would print a traceback on the terminal."""
    quietly = "s.getsignal(s.SIGINT) == s.SIG_IGN or s.signal(s.SIGINT, s.SIG_DFL)"
    write(script, f"import signal as s; {quietly}; del s\n{preamble}", file)


def output_files(job):
    return [path for path in job.output if not (path.is_directory and os.path.isdir(path))]


def lift_rate_limit():
    """With a submission rate limit, the scheduler gains a once-a-second poll for every finished
    job, and a long run loses half a core to them. A limit that the user sets stays."""
    limit = workflow.scheduling_settings.max_jobs_per_timespan
    if limit and (limit.max_jobs, limit.timespan) == (100, 1):
        workflow.scheduler.job_rate_limiter = None


def cancel_running_jobs():
    """On Ctrl-C, Snakemake misses the cluster jobs whose status it is just asking for."""
    for_cluster = [job for job in workflow.scheduler.running if not job.is_local]
    if for_cluster and not workflow.local_exec:
        ids = [(job, id) for job in for_cluster for id in workflow.persistence.external_jobids(job)]
        executor = workflow.scheduler.get_executor(for_cluster[0])
        executor.cancel_jobs([SubmittedJobInfo(job, id, aux={}) for job, id in ids])


def planned(job):
    kind = job.rule.name + job.wildcards.get("model", "")
    seconds = job.resources.get("expected_seconds", 1)
    return PlannedJob(STAGES.get(Path(job.rule.snakefile).stem, "Report"), kind, seconds)


def show_results(succeeded):
    TERMINAL.stop()
    TERMINAL.remark(*FOLDER.remember())
    findings = FOLDER.path / "findings.txt"
    reports = [job for job in workflow.dag.jobs if job.rule.name == "report_page"]
    marked = " (synthetic data)" * CONFIG.synthetic
    if reports and (succeeded or workflow.dag.finished(reports[0])):
        TERMINAL.say(f"\n{findings.read_text(encoding='utf-8')}")
        TERMINAL.say(f"The report is {OUT}/report.html{marked}", "bold")
    elif succeeded:
        TERMINAL.say(f"The results are in {OUT}{marked}.", "bold")
    if succeeded and (changed := GROUPS.changed_since_planning()):
        TERMINAL.say(
            f"{changed[0]} changed during the run, so these results are older than their data. "
            "Run the same command again.",
            "yellow",
        )


# In place of comparing timestamps with the script's, which a new clone or install would change.
assert Job.outputs_older_than_script_or_notebook
Job.outputs_older_than_script_or_notebook = outputs_without_a_receipt
_IOFile.remove = remove_only_what_is_ours
PythonScript.write_script = write_script_that_ends_quietly

if workflow.is_main_process:
    if not (SHOWN.dryrun or SHOWN.verbose or SHOWN.printshellcmds):
        for handler in logger.handlers:
            if handler.name == "DefaultStreamHandler":
                handler.addFilter(TERMINAL.leaves_to_snakemake)
    if CONFIG.synthetic:
        TERMINAL.say(
            "This is the example: all its data is SYNTHETIC. For real data, add "
            "`--configfile config/public.yaml`, or run `corecast run --preset public`."
        )
    # Here too, since a run with nothing to do has neither a start nor an end.
    if not SHOWN.dryrun:
        TERMINAL.remark(*FOLDER.remember())


onstart:
    jobs = list(workflow.dag.needrun_jobs())
    with plain_errors():
        check_writable(FOLDER.path)
        TERMINAL.remark(*FOLDER.claim({str(path) for path in STUDY_TARGETS}))
        scripts = (job for job in jobs if job.rule.script)
        TERMINAL.remark(
            *FOLDER.clear_the_way({job.log[0]: output_files(job) for job in scripts})
        )
    lift_rate_limit()
    # For the status and cancel commands of the generic cluster profile.
    os.environ.update(
        PATH=os.pathsep.join([*os.get_exec_path(), os.path.dirname(sys.executable)])
    )
    TERMINAL.remark(*batch_system.adapt(workflow.executor_settings))
    if workflow.executor_plugin.name == "slurm":
        keep_asking(workflow.scheduler._executor, TERMINAL.remark)
    # glibc would hand every large array back to the system, and then fault its pages in again.
    for threshold in ("MALLOC_MMAP_THRESHOLD_", "MALLOC_TRIM_THRESHOLD_"):
        os.environ.setdefault(threshold, str(64 << 20))
    if not os.access(os.path.expanduser("~"), os.W_OK):
        os.environ.setdefault("MPLCONFIGDIR", os.path.abspath(".snakemake/matplotlib"))
    # Only a job that ends well writes this file, so old outputs never pass for a killed job's.
    for job in jobs:
        if job.benchmark:
            Path(job.benchmark).unlink(missing_ok=True)
    logger.addHandler(TERMINAL)
    TERMINAL.start({job.jobid: planned(job) for job in jobs}, bar=not SHOWN.quiet)


onsuccess:
    show_results(succeeded=True)


onerror:
    cancel_running_jobs()
    show_results(succeeded=False)
    if not TERMINAL.interrupted:
        TERMINAL.say(f"The run did not finish. The details are in {log[0]}")
