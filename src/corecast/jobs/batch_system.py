"""The commands of the generic cluster profile. Users choose a scheduler by the submit command."""

import os
import shlex
import shutil
import signal
import subprocess
import sys
import time
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import Any

from corecast.jobs.job_ids import ANY, PBS, SGE, Submitted, schedulers_of, submitted
from corecast.jobs.job_log import ERROR
from corecast.jobs.schedulers import FAILED, RUNNING, SCHEDULERS, SUCCESS, UNKNOWN, NoAnswerError

_STATUS = "corecast-job-status"
_SUBMIT_COMMAND = "CORECAST_SUBMIT_COMMAND"
"""The variable that tells the status and cancel commands whose ids they are given."""
_LAST_WARNING = Path(".snakemake/scheduler-did-not-answer")
_WARNING_EVERY_S = 600


def adapt(settings: Any) -> list[str]:
    """Fit the settings of Snakemake's cluster-generic plugin to this host. Returns remarks."""
    if getattr(settings, "status_cmd", None) != _STATUS:
        return []
    os.environ[_SUBMIT_COMMAND] = command = settings.submit_cmd
    _LAST_WARNING.unlink(missing_ok=True)
    # The plugin takes the first line of the output for the id, and that may be a site's banner.
    # It formats this text, so braces are doubled, and it appends the job's script.
    python = shlex.quote(sys.executable).replace("{", "{{").replace("}", "}}")
    settings.submit_cmd = (
        f'submit() {{{{ said=$({command.strip()} "$1"\n) || {{{{ code=$?; printf "%s\\n" "$said"; '
        f'exit $code; }}}}; printf %s "$said" | {python} -m {__name__}; }}}}; submit'
    )
    if _installed(schedulers := schedulers_of(command)):
        return []
    settings.status_cmd = None  # Snakemake then waits for a file that each job leaves at its end
    missing = " or ".join(dict.fromkeys(SCHEDULERS[name].status_command for name in schedulers))
    return [
        f"There is no {missing} on the PATH, so this run would wait for ever for a job that the "
        "scheduler kills. If one is killed, press Ctrl-C and run the same command again."
    ]


def print_id() -> None:
    """Reduce the submit command's output to the words with the id."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    output = sys.stdin.buffer.read().decode(errors="replace")
    if job := submitted(output):
        print(job.words)
    else:
        # To fail here would submit the job again, beside the one that may be running.
        print(f"The submit command printed: {output.strip()[-500:]!r}", file=sys.stderr)
        print("no id")


def status() -> None:
    # Snakemake loses track of its jobs if Ctrl-C ends this command.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    print(status_of("\n".join(sys.argv[1:])))


def status_of(submission: str) -> str:
    """A job that its scheduler does not know has ended. Snakemake then judges it by its files."""
    if not (job := submitted(submission)):
        sys.exit(
            f"{ERROR} the submit command gave no job id in a format of PBS, SGE, LSF or Slurm, "
            "or two that differ. Cancel its jobs by hand, and let it print only the id."
        )
    if not (candidates := _candidates(job)):
        sys.exit(
            f"{ERROR} none of qstat, bjobs and squeue is on the PATH, so the state of job "
            f"{job.id} is unknown. Add your scheduler's, or give --cluster-generic-status-cmd."
        )
    states, failures = _ask(job, candidates)
    for state in (RUNNING, FAILED, SUCCESS):
        if state in states.values():
            return state
    if failures:
        _warn(
            f"The scheduler does not say how job {job.id} is doing ({'; '.join(failures)}). It "
            "counts as running, and the run keeps asking. Ctrl-C stops that."
        )
    return RUNNING if failures else SUCCESS


def cancel() -> None:
    commands = defaultdict(list)
    for job in filter(None, map(submitted, sys.argv[1:])):
        names = _candidates(job, "cancel_command")
        # Another scheduler may have given the same number to another job of this user's.
        if len({SCHEDULERS[name].cancel_command for name in names}) > 1:
            names = [name for name, state in _ask(job, names)[0].items() if state == RUNNING]
        for name in names[:1]:
            cluster = [f"--clusters={job.cluster}"] if job.cluster else []
            commands[SCHEDULERS[name].cancel_command, *cluster].append(job.id)
    for command, ids in commands.items():
        subprocess.run([*command, *ids], capture_output=True)


def _installed(names: tuple[str, ...], command: str = "status_command") -> list[str]:
    return [name for name in names if shutil.which(getattr(SCHEDULERS[name], command))]


def _candidates(job: Submitted, command: str = "status_command") -> list[str]:
    """The schedulers that may hold the job: by its id, else by the submit command, else all."""
    names = job.schedulers
    if names == ANY:
        names = schedulers_of(os.environ.get(_SUBMIT_COMMAND, ""))
    return _installed(names, command) or _installed(ANY, command)


def _ask(job: Submitted, names: list[str]) -> tuple[dict[str, str], list[str]]:
    """The state that each scheduler gives, and what those did that gave none."""
    states, failures = dict[str, str](), dict[str, str]()
    # PBS and SGE have commands of one name, so the answer of one stands for both.
    order = (SGE, PBS) if "SGE_ROOT" in os.environ else (PBS, SGE)
    for name in sorted(names, key=lambda name: name == order[1]):
        command = SCHEDULERS[name].status_command
        if all(SCHEDULERS[other].status_command != command for other in states):
            try:
                states[name] = SCHEDULERS[name].state_of(job)
                failures.pop(command, None)
            except NoAnswerError as error:
                failures.setdefault(command, str(error))
    return {n: state for n, state in states.items() if state != UNKNOWN}, list(failures.values())


def _warn(message: str) -> None:
    """Now and then, as every job is asked after every few seconds."""
    with suppress(OSError):
        if time.time() - _LAST_WARNING.stat().st_mtime < _WARNING_EVERY_S:
            return
    with suppress(OSError):
        _LAST_WARNING.touch()
    print("".join(filter(str.isprintable, message)), file=sys.stderr)


if __name__ == "__main__":
    print_id()
