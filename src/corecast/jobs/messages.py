"""The messages of Snakemake that corecast acts on, or words anew."""

import errno
import logging
import re
import shlex
from collections.abc import Callable

from corecast.jobs.job_log import ERROR
from corecast.outputs import NO_FOLDER, NO_ROOM, NOT_ALLOWED, WriteError

NOTHING_TO_DO = re.compile("Nothing to be done")
DELETING = re.compile("(Deleting|Would delete) (results/.+)")
_PROTECTED = re.compile(r"(?s)Write-protected output files.*affected files:\s+(\S+)")


class OnMessage(logging.Handler):
    """Calls `action` with the groups of each message that matches, before Snakemake goes on."""

    def __init__(self, pattern: re.Pattern[str], action: Callable[..., None]) -> None:
        super().__init__()
        self._pattern, self._action = pattern, action

    def emit(self, record: logging.LogRecord) -> None:
        if found := self._pattern.match(str(record.msg)):
            self._action(*found.groups())


def without_traceback(record: logging.LogRecord) -> str:
    """Snakemake adds one to the Snakefile's errors, and to a file or disk that it cannot use."""
    message = str(record.msg)
    if record.levelno < logging.ERROR:
        return message
    if ERROR in message:
        return message[message.index(ERROR) :].partition('\n  File "')[0]
    if found := _PROTECTED.search(message):
        return (
            f"{ERROR} {found[1]}: is write-protected, and this run has to make it again. "
            f"Allow that with `chmod -R u+w {shlex.quote(found[1])}`, or move it away."
        )
    found = re.search(r"\[Errno (\d+)\][^:\n]*(: '(.*)')?", message)
    if not found or int(found[1]) not in (*NO_ROOM, *NOT_ALLOWED, *NO_FOLDER):
        return message
    place, number = found[3] or "the run's output", int(found[1])
    if number == errno.EACCES:  # it may have been reading
        return f"{ERROR} {place}: cannot be used (Permission denied). Check its permissions."
    return f"{ERROR} {WriteError(place, OSError(number, ''))}"
