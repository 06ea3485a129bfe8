"""The status and cancel commands of the generic cluster profile, for PBS, SGE, LSF and Slurm.

Users choose their scheduler by the submit command alone, so each that is installed is asked.
"""

import os
import re
import shutil
import signal
import subprocess
import sys

RUNNING, SUCCESS, FAILED = "running", "success", "failed"
_UNREACHABLE = re.compile(
    r"(?i)unable to (contact|send)|cannot connect|connection refused|timed out|not responding"
    r"|is down"
)
_SLURM_FAILED = "BOOT_FAIL CANCELLED DEADLINE FAILED NODE_FAIL OUT_OF_MEMORY PREEMPTED TIMEOUT"
_TIMEOUT_S = 60


def status_of(submission: str) -> str:
    """`submission` is the first line that the submit command printed.

    A job that no scheduler remembers has ended. Snakemake then judges it by its files.
    """
    job = _job_id(submission)
    try:
        return _pbs(job) or _lsf(job) or _slurm(job) or SUCCESS
    except subprocess.TimeoutExpired:
        return RUNNING


def status() -> None:
    # Snakemake loses track of its jobs if Ctrl-C ends this command.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    print(status_of(sys.argv[1]))


def cancel() -> None:
    jobs = [_job_id(submission) for submission in sys.argv[1:]]
    for command in filter(shutil.which, ("qdel", "bkill", "scancel")):
        if subprocess.run([command, *jobs], capture_output=True).returncode == 0:
            return


def _job_id(submission: str) -> str:
    """Out of `12.server`, `Your job 12 (...)`, `Job <12> is ...` or `Submitted batch job 12`."""
    found = re.search(r"\d+(\.[\w.-]+)?", submission)
    return found[0] if found else sys.exit(f"The submit command gave no job id: {submission!r}")


def _ask(*command: str) -> str:
    """The answer, or nothing if this scheduler is absent or does not know the job."""
    if not shutil.which(command[0]):
        return ""
    done = subprocess.run(command, capture_output=True, text=True, timeout=_TIMEOUT_S)
    if done.returncode and _UNREACHABLE.search(done.stdout + done.stderr):
        raise subprocess.TimeoutExpired(command, _TIMEOUT_S)
    return "" if done.returncode else done.stdout.strip()


def _pbs(job: str) -> str | None:
    if "SGE_ROOT" in os.environ:
        answer = _ask("qstat", "-j", job)
        return answer and (FAILED if "error reason" in answer else RUNNING)
    # PBS Professional shows finished jobs only with -x.
    answer = _ask("qstat", "-f", job) or _ask("qstat", "-x", "-f", job)
    if not (state := re.search(r"job_state = (\w)", answer)):
        return None
    if state[1] not in "CF":
        return RUNNING
    return FAILED if re.search(r"(?i)exit_status = (?!0\b)", answer) else SUCCESS


def _lsf(job: str) -> str | None:
    state = _ask("bjobs", "-noheader", "-o", "stat", job)
    return state and {"DONE": SUCCESS, "EXIT": FAILED, "ZOMBI": FAILED}.get(state, RUNNING)


def _slurm(job: str) -> str | None:
    state = _ask("squeue", "--noheader", "--states=all", f"--jobs={job}", "--format=%T")
    if state in _SLURM_FAILED.split():
        return FAILED
    return state and (SUCCESS if state == "COMPLETED" else RUNNING)
