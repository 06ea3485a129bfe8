"""What PBS, SGE, LSF and Slurm say of a job.

Only a closed list of answers means that it has ended, or that the scheduler does not know it.
Anything else is no answer.
"""

import os
import re
import subprocess
from collections.abc import Callable
from dataclasses import dataclass

from corecast.jobs.job_ids import LSF, PBS, SGE, SLURM, Submitted

RUNNING, SUCCESS, FAILED, UNKNOWN = "running", "success", "failed", "unknown"
_TIMEOUT_S = 60
_LSF_STATES = {
    **dict.fromkeys(["PEND", "PROV", "PSUSP", "RUN", "USUSP", "SSUSP", "UNKWN", "WAIT"], RUNNING),
    **{"DONE": SUCCESS, "EXIT": FAILED, "ZOMBI": FAILED},
}
_SLURM_FAILED = "BOOT_FAIL CANCELLED DEADLINE FAILED NODE_FAIL OUT_OF_MEMORY PREEMPTED TIMEOUT"


class NoAnswerError(Exception):
    """Says what the status command did instead."""


@dataclass(frozen=True)
class Scheduler:
    status_command: str
    cancel_command: str
    state_of: Callable[[Submitted], str]


class _Reply:
    def __init__(self, *command: str) -> None:
        self._command = command[0]
        try:
            done = subprocess.run(
                command,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                errors="replace",
                timeout=_TIMEOUT_S,
                env=os.environ | {"LC_ALL": "C"},
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise NoAnswerError(f"{command[0]}: {error}") from error
        self.code, self.text = done.returncode, f"{done.stdout}\n{done.stderr}".strip()
        self.answer = "" if done.returncode else done.stdout
        self.lines = [line.strip() for line in self.answer.splitlines()]

    def unknown_if(self, pattern: str) -> str:
        if re.search(pattern, self.text, re.IGNORECASE):
            return UNKNOWN
        said = " ".join(self.text.split())[-200:] or f"nothing, with exit code {self.code}"
        raise NoAnswerError(f"{self._command} said: {said}")


def _pbs(job: Submitted) -> str:
    reply = _Reply("qstat", "-f", job.id)
    if "job_state" not in reply.answer:
        reply.unknown_if("Unknown Job Id|Job has finished")
        # PBS Professional shows finished jobs only with -x.
        is_finished = "has finished" in reply.text
        if "job_state =" not in (reply := _Reply("qstat", "-x", "-f", job.id)).answer:
            return reply.unknown_if("Unknown Job Id") if is_finished else UNKNOWN
    if not re.search(r"job_state = [CF]\b", reply.answer):
        return RUNNING
    return FAILED if re.search(r"(?i)exit_status = (?!0\b)", reply.answer) else SUCCESS


def _sge(job: Submitted) -> str:
    reply = _Reply("qstat", "-j", job.id)
    if "error reason" in reply.answer:
        return FAILED
    if "job_number" in reply.answer:
        return RUNNING
    return reply.unknown_if("Following jobs do not exist")


def _lsf(job: Submitted) -> str:
    reply = _Reply("bjobs", "-noheader", "-o", "stat", job.id)
    states = [_LSF_STATES[line] for line in reply.lines if line in _LSF_STATES]
    return states[-1] if states else reply.unknown_if(r"Job <\d+> is not found")


def _slurm(job: Submitted) -> str:
    options = ["--noheader", "--states=all", f"--jobs={job.id}", "--format=%T"]
    reply = _Reply("squeue", *options, *([f"--clusters={job.cluster}"] if job.cluster else []))
    if states := [line for line in reply.lines if re.fullmatch("[A-Z_]+", line)]:
        ended = {"COMPLETED": SUCCESS} | dict.fromkeys(_SLURM_FAILED.split(), FAILED)
        return ended.get(states[-1], RUNNING)
    if not reply.code and re.fullmatch(r"(CLUSTER: \S+)?", reply.text):  # an empty list
        return UNKNOWN
    return reply.unknown_if("Invalid job id specified")


SCHEDULERS = {
    PBS: Scheduler("qstat", "qdel", _pbs),
    SGE: Scheduler("qstat", "qdel", _sge),
    LSF: Scheduler("bjobs", "bkill", _lsf),
    SLURM: Scheduler("squeue", "scancel", _slurm),
}
