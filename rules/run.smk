# The start and the end of a run. This is the only file that reaches into Snakemake's internals,
# for which pyproject.toml pins its version. tests/workflow/ has a test of each use.

import shlex
import signal
import sys
from functools import cache
from pathlib import Path

from snakemake.dag import DAG
from snakemake.io import _IOFile
from snakemake.jobs import Job
from snakemake.script import PythonScript
from snakemake_interface_executor_plugins.executors.base import SubmittedJobInfo

from corecast.jobs import batch_system
from corecast.jobs.progress import PlannedJob
from corecast.jobs.receipts import Receipt, spec_of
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
        spec_of(job.params), job.input, job.output
    ):
        for path in job.output:
            yield path


@cache
def makers():
    """The job of each output that gets a receipt."""
    return {str(path): job for job in workflow.dag.jobs if job.rule.script for path in job.output}


def is_anothers(output):
    job, is_a_folder = makers().get(str(output)), output.is_directory and os.path.isdir(output)
    return job and not is_a_folder and Receipt.of_log(job.log[0]).others_among([output])


async def remove_only_what_is_ours(output, remove=_IOFile.remove, **options):
    """Before a job and after a failed one, Snakemake deletes its outputs, whoever wrote them."""
    if str(output) not in makers():  # such as a log
        await remove(output, **options)
    elif output.is_directory and os.path.isdir(output):
        Path(output, ".snakemake_timestamp").unlink(missing_ok=True)
        remove_own_files(Path(output))
    elif not is_anothers(output):
        await remove(output, **options)


async def delete_all_output(dag, only_temp=False, dryrun=False):
    """Snakemake's own would say that it deletes the files that stay. No output is temporary."""
    outputs = [] if only_temp else [path for job in dag.jobs for path in job.output]
    for output in filter(os.path.lexists, outputs):
        if is_anothers(output):
            TERMINAL.say(f"Keeping {output}, in case it holds work of yours.")
        elif await output.protected():
            TERMINAL.say(f"Keeping {output}, which is write-protected.")
        else:
            part = "corecast's files in " * output.is_directory
            TERMINAL.say(f"{'Would delete' if dryrun else 'Deleting'} {part}{output}")
            if not dryrun:
                await output.remove()


async def refuse_protected_output(job):
    for output in job.output:
        if await output.protected():
            raise WorkflowError(
                f"corecast: error: {output}: is write-protected, and this run has to make it "
                f"again. Allow that with `chmod -R u+w {shlex.quote(output)}`, or move it away."
            )


def start_with_ctrl_c_held(script, *arguments, start=PythonScript.execute_script, **options):
    """Ctrl-C gives a traceback while Python starts up. The job inherits this thread's mask."""
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        start(script, *arguments, **options)
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def write_script_that_ends_quietly(script, preamble, file, write=PythonScript.write_script):
    """Until a job's output goes to its log, Ctrl-C would print a traceback on the terminal."""
    quietly = "s.getsignal(s.SIGINT) == s.SIG_IGN or s.signal(s.SIGINT, s.SIG_DFL)"
    release = "s.pthread_sigmask(s.SIG_UNBLOCK, [s.SIGINT])"
    write(script, f"import signal as s; {quietly}; {release}; del s\n{preamble}", file)


def note_advisor_once_current():
    """Now, or as its job ends. The rest of the run may take hours, or be killed."""

    def note():
        TERMINAL.remark(*FOLDER.note_current_advisor())

    job = makers().get(f"{OUT}/advisor")
    if job and not workflow.dag.needrun(job):
        note()
    elif job and not workflow.touch:
        TERMINAL.when_finished[job.jobid] = note


def execute_and_tidy(*arguments, execute=workflow.execute, **options):
    """A run with nothing to do has neither a start nor an end."""
    execute(*arguments, **options)
    if not (SHOWN.dryrun or any(workflow.dag.needrun_jobs(exclude_finished=False))):
        with plain_errors():
            TERMINAL.remark(*FOLDER.claim_with_nothing_to_do(STUDY_TARGETS))
        note_advisor_once_current()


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
Job.check_protected_output = refuse_protected_output
_IOFile.remove = remove_only_what_is_ours
DAG.clean = delete_all_output
PythonScript.execute_script = start_with_ctrl_c_held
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
    workflow.execute = execute_and_tidy


onstart:
    jobs = list(workflow.dag.needrun_jobs())
    with plain_errors():
        check_writable(FOLDER.path)
        TERMINAL.remark(*FOLDER.claim(STUDY_TARGETS))
        scripts = (job for job in jobs if job.rule.script)
        TERMINAL.remark(
            *FOLDER.clear_the_way({job.log[0]: output_files(job) for job in scripts})
        )
    note_advisor_once_current()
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
