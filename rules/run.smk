# The start and the end of a run.

import sys
from pathlib import Path

from corecast.jobs.messages import DELETING, NOTHING_TO_DO, OnMessage
from corecast.jobs.progress import PlannedJob
from corecast.jobs.terminal import Terminal
from corecast.outputs import check_writable
from snakemake_logger_plugin_corecast import catch_up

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


def say_what_is_deleted(verb, path):
    """For --delete-all-output, where Snakemake says that it deletes even the files that stay."""
    catch_up(logger)
    if is_anothers(path):
        TERMINAL.say(f"Keeping {path}, in case it holds work of yours.")
    else:
        TERMINAL.say(f"{verb} " + "corecast's files in " * is_own_folder(path) + path)


def note_advisor_once_current():
    """Now, or as its job ends. The rest of the run may take hours, or be killed."""

    def note():
        TERMINAL.remark(*FOLDER.note_current_advisor())

    job = makers().get(f"{OUT}/advisor")
    if job and not workflow.dag.needrun(job):
        note()
    elif job and not workflow.touch:
        TERMINAL.when_finished[job.jobid] = note


def tidy_with_nothing_to_do():
    """Such a run has neither `onstart` nor `onsuccess`."""
    catch_up(logger)
    with plain_errors():
        TERMINAL.remark(*FOLDER.claim_with_nothing_to_do(STUDY_TARGETS))
    note_advisor_once_current()


def output_files(job):
    return [path for path in map(str, job.output) if not is_own_folder(path)]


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


if workflow.is_main_process:
    logger.addHandler(OnMessage(DELETING, say_what_is_deleted))
    if not SHOWN.dryrun:
        logger.addHandler(OnMessage(NOTHING_TO_DO, tidy_with_nothing_to_do))
    if CONFIG.synthetic:
        TERMINAL.say(
            "This is the example: all its data is SYNTHETIC. For real data, add "
            "`--configfile config/public.yaml`, or run `corecast run --preset public`."
        )


onstart:
    catch_up(logger)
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
    adapt_executor(TERMINAL.remark)
    # glibc would hand every large array back to the system, and then fault its pages in again.
    for threshold in ("MALLOC_MMAP_THRESHOLD_", "MALLOC_TRIM_THRESHOLD_"):
        os.environ.setdefault(threshold, str(64 << 20))
    if not os.access(os.path.expanduser("~"), os.W_OK):
        os.environ.setdefault("MPLCONFIGDIR", os.path.abspath(".snakemake/matplotlib"))
    # Only a job that ends well writes this file, so old outputs never pass for a killed job's.
    for job in jobs:
        if job.benchmark:
            Path(job.benchmark).unlink(missing_ok=True)
    catch_up(logger, bar_follows=True)
    logger.addHandler(TERMINAL)
    TERMINAL.start({job.jobid: planned(job) for job in jobs}, bar=not SHOWN.quiet)


onsuccess:
    show_results(succeeded=True)


onerror:
    cancel_running_jobs()
    show_results(succeeded=False)
    if not TERMINAL.interrupted:
        TERMINAL.say(f"The run did not finish. The details are in {log[0]}")
