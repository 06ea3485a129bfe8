"""`--logger corecast`: Snakemake's usual output, less what corecast's terminal says better."""

import logging
import sys
import threading
from contextlib import suppress

from snakemake.logging import ColorizingTextHandler
from snakemake_interface_logger_plugins.base import LogHandlerBase
from snakemake_interface_logger_plugins.common import LogEvent

_DETAIL = (LogEvent.WORKFLOW_STARTED, LogEvent.RUN_INFO, LogEvent.RESOURCES_INFO)
"""Snakemake's events before the first job."""


class LogHandler(LogHandlerBase):
    writes_to_stream = True
    writes_to_file = has_filter = has_formatter = needs_rulegraph = False
    in_use = False

    def __post_init__(self) -> None:
        LogHandler.in_use = True
        asked = self.common_settings
        self._shows_all = asked.dryrun or asked.verbose or asked.printshellcmds
        self._usual = ColorizingTextHandler(
            asked.nocolor, sys.stdout if asked.stdout else sys.stderr
        )
        self._bar_follows = False

    def handle(self, record: logging.LogRecord) -> bool:
        if caught_up := getattr(record, "caught_up", None):
            self._bar_follows = getattr(record, "bar_follows", False)
            caught_up.set()
            return False
        return super().handle(record)

    def emit(self, record: logging.LogRecord) -> None:
        # Not at the top: Snakemake imports every installed plugin, whatever workflow it runs.
        from corecast.jobs.messages import DELETING, without_traceback

        is_detail = self._bar_follows or getattr(record, "event", None) in _DETAIL
        if (self._shows_all or not is_detail) and not DELETING.match(record.msg):
            record.msg = without_traceback(record)
            self._usual.setFormatter(self.formatter)
            with suppress(BrokenPipeError):  # as in `snakemake --dry-run | head`
                self._usual.emit(record)


def catch_up(logger: logging.Logger, bar_follows: bool = False) -> None:
    """Plugins get their records through a queue. Wait until this one has shown all so far."""
    if LogHandler.in_use:
        caught_up = threading.Event()
        logger.info("", extra={"caught_up": caught_up, "bar_follows": bar_follows})
        caught_up.wait(timeout=5)  # a blocked terminal must not hold up the run
