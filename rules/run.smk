# The start and the end of a run. This is the only file that reaches into Snakemake's internals,
# for which pyproject.toml pins its version. tests/workflow/ has a test of each use.

import sys
from pathlib import Path

from snakemake.jobs import Job
from snakemake_interface_executor_plugins.executors.base import SubmittedJobInfo

from corecast.jobs.progress import PlannedJob
from corecast.jobs.receipts import Receipt
from corecast.jobs.terminal import Terminal

STAGES = {
    "sources": "Fetching",
    "datasets": "Reading CPU data",
    "cloud": "Reading cloud data",
    "cpu": "CPU study",
    "selection": "Model selection",
    "advice": "Advisor",
    "phases": "Phase study",
}
TERMINAL = Terminal()
SHOWN = workflow.output_settings


async def outputs_without_a_receipt(job):
    if job.rule.script and not Receipt(job.log[0]).matches(job.params.spec, job.input, job.output):
        for path in job.output:
            yield path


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
    findings = FOLDER.path / "findings.txt"
    reports = [job for job in workflow.dag.jobs if job.rule.name == "report_page"]
    marked = " (synthetic data)" * CONFIG.synthetic
    if reports and (succeeded or workflow.dag.finished(reports[0])):
        TERMINAL.say(f"\n{findings.read_text(encoding='utf-8')}")
        TERMINAL.say(f"The report is {OUT}/report.html{marked}", "bold")
    elif succeeded:
        TERMINAL.say(f"The results are in {OUT}{marked}.", "bold")


# In place of comparing timestamps with the script's, which a new clone or install would change.
assert Job.outputs_older_than_script_or_notebook
Job.outputs_older_than_script_or_notebook = outputs_without_a_receipt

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


onstart:
    with plain_errors():
        for remark in FOLDER.claim({str(path) for path in STUDY_TARGETS}):
            TERMINAL.say(remark)
    lift_rate_limit()
    # For the status and cancel commands of the generic cluster profile.
    os.environ.update(
        PATH=os.pathsep.join([*os.get_exec_path(), os.path.dirname(sys.executable)])
    )
    # glibc would hand every large array back to the system, and then fault its pages in again.
    for threshold in ("MALLOC_MMAP_THRESHOLD_", "MALLOC_TRIM_THRESHOLD_"):
        os.environ.setdefault(threshold, str(64 << 20))
    if not os.access(os.path.expanduser("~"), os.W_OK):
        os.environ.setdefault("MPLCONFIGDIR", os.path.abspath(".snakemake/matplotlib"))
    jobs = list(workflow.dag.needrun_jobs())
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
    TERMINAL.say(f"The run did not finish. The details are in {log[0]}")
