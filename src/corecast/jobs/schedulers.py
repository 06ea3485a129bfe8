"""What PBS, SGE, LSF and Slurm say of a job.

Only a closed list of answers means that it has ended, or that the scheduler does not know it.
Each is a line of its own, and names this job if the scheduler's wording does. Anything else is no
answer.
"""

import os
import re
import subprocess
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from corecast.jobs.job_ids import LSF, PBS, SGE, SLURM, Submitted

RUNNING, SUCCESS, FAILED, UNKNOWN = "running", "success", "failed", "unknown"
_TIMEOUT_S = 60
_LSF_STATES = {
    **dict.fromkeys(["PEND", "PROV", "PSUSP", "RUN", "USUSP", "SSUSP", "UNKWN", "WAIT"], RUNNING),
    **{"DONE": SUCCESS, "EXIT": FAILED, "ZOMBI": FAILED},
}
_SLURM_FAILED = "BOOT_FAIL CANCELLED DEADLINE FAILED NODE_FAIL OUT_OF_MEMORY PREEMPTED TIMEOUT"
_SLURM_TROUBLE = r"(\S+ )?(error|fatal):|.*try again"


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

    def field(self, name: str) -> str | None:
        """The value in the answer's line `name = value` or `name: value`."""
        found = re.search(rf"(?im)^[ \t]*{name}[ \t]*[=:][ \t]*(\S*)", self.answer)
        return found[1] if found else None

    def says(self, start_of_line: str) -> bool:
        return bool(re.search(rf"(?im)^[ \t]*(?:{start_of_line})", self.text))

    def unknown_if(self, start_of_line: str) -> str:
        if self.says(start_of_line):
            return UNKNOWN
        said = " ".join(self.text.split())[-200:] or f"nothing, with exit code {self.code}"
        raise NoAnswerError(f"{self._command} said: {said}")


def _pbs(job: Submitted) -> str:
    reply = _Reply("qstat", "-f", job.id)
    if not reply.field("job_state"):
        this = rf"{job.number}\b\S*"
        reply.unknown_if(rf"(qstat: )?(Unknown Job Id( Error)?:? {this}|{this} Job has finished)")
        # It has ended. PBS Professional may still say how, but only with -x.
        with suppress(NoAnswerError):
            reply = _Reply("qstat", "-x", "-f", job.id)
    if (state := reply.field("job_state")) not in ("C", "F"):
        return RUNNING if state else UNKNOWN
    return SUCCESS if reply.field("exit_status") in (None, "0") else FAILED


def _sge(job: Submitted) -> str:
    reply = _Reply("qstat", "-j", job.id)
    if reply.field("job_number") != job.id:
        return reply.unknown_if(rf"Following jobs do not exist[^:\n]*:\s*{job.number}\b")
    if state := reply.field(r"job_state *\d*"):
        return FAILED if "E" in state else RUNNING
    # Older versions give no state. A cleared error keeps its reason, and a started job has a usage.
    is_stuck = reply.field(r"error reason *\d*") and not reply.field(r"usage *\d*")
    return FAILED if is_stuck else RUNNING


def _lsf(job: Submitted) -> str:
    reply = _Reply("bjobs", "-noheader", "-o", "stat", job.id)
    if states := [_LSF_STATES[line] for line in reply.lines if line in _LSF_STATES]:
        return RUNNING if RUNNING in states else states[-1]
    return reply.unknown_if(f"Job <{job.number}> is not found")


def _slurm(job: Submitted) -> str:
    options = ["--noheader", "--states=all", f"--jobs={job.id}", "--format=%T"]
    reply = _Reply("squeue", *options, *([f"--clusters={job.cluster}"] if job.cluster else []))
    if states := [line for line in reply.lines if re.fullmatch("[A-Z_]+", line)]:
        ended = {"COMPLETED": SUCCESS} | dict.fromkeys(_SLURM_FAILED.split(), FAILED)
        return ended.get(states[-1], RUNNING)
    is_an_empty_list = not reply.code and re.fullmatch(r"(CLUSTER: \S+)?", reply.answer.strip())
    if is_an_empty_list and not reply.says(_SLURM_TROUBLE):
        return UNKNOWN
    return reply.unknown_if(r"(\S+ error: )?Invalid job id specified")


SCHEDULERS = {
    PBS: Scheduler("qstat", "qdel", _pbs),
    SGE: Scheduler("qstat", "qdel", _sge),
    LSF: Scheduler("bjobs", "bkill", _lsf),
    SLURM: Scheduler("squeue", "scancel", _slurm),
}
