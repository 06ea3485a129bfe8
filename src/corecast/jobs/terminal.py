"""What a run shows: one progress bar, remarks and errors. The detail stays in the logs."""

import logging
import signal
import threading
import time
from collections.abc import Callable
from pathlib import Path
from types import FrameType
from typing import Any

from rich.console import Console
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table

from corecast.jobs.job_log import ERROR, LogFollower
from corecast.jobs.messages import without_traceback
from corecast.jobs.progress import PlannedJob, Progress
from corecast.outputs import WriteError, check_writable

_ECHOES = (
    *("CalledProcessError", "At least one job did not", "Exiting because a job"),
    "were not present when the DAG was created",
)
"""Parts of Snakemake's messages that only repeat a job's own error or remark."""
_ROOM_BYTES = 1 << 20
"""More than a failed job gives back when its files are removed."""
_TICK_S = 0.5
_LINES, _LONGEST_SILENCE_S = 10, 600
"""Where there is no terminal, the bar becomes about this many lines."""


class Terminal(logging.Handler):
    """Takes the records of Snakemake's logger from the first job on.

    A plugin would get them late, when a job that is tried again may have lost its first log.
    """

    def __init__(self, results: Path) -> None:
        super().__init__()
        self._results = results
        self.console = Console(stderr=True, markup=False, emoji=False, highlight=False)
        self.progress = Progress({})
        self.interrupted = False
        self.when_finished: dict[int, Callable[[], None]] = {}
        self._logs: dict[int, LogFollower] = {}
        self._local: set[int] = set()
        self._errors: dict[int, list[str]] = {}
        self._shown: set[str] = set()
        self._live = Live(console=self.console, auto_refresh=False, transient=True)
        self._stopped = threading.Event()
        self._printed_share, self._printed_at = 0.0, time.monotonic()

    def start(self, jobs: dict[int, PlannedJob], bar: bool) -> None:
        self.progress, self._bar = Progress(jobs), bar
        logging.raiseExceptions = False  # Snakemake's own log may lie on a disk that is full
        self._note_interrupts()
        if bar:
            self.say(f"Running {len(jobs):,} job{'s' * (len(jobs) != 1)}.")
        if bar and self.console.is_interactive:
            self._live.start()
        threading.Thread(target=self._tick, daemon=True).start()

    def stop(self) -> None:
        with self.lock:  # type: ignore[union-attr]
            self._stopped.set()
            for job in self._logs:
                self._relay(job)
            if self._live.is_started:
                self._live.stop()

    def say(self, text: str, style: str | None = None) -> None:
        # An escape sequence in a file's name must not reach the terminal.
        plain = "".join(c if c.isprintable() or c == "\n" else " " for c in text)
        self.console.print(plain, style=style, soft_wrap=True)

    def remark(self, *remarks: str) -> None:
        for remark in remarks:
            self._once(remark)

    def emit(self, record: Any) -> None:
        event, message = getattr(record, "event", None), without_traceback(record).strip()
        if event == "job_info":
            self.progress.start(record.jobid)
            self._errors.pop(record.jobid, None)
            if record.log:
                self._logs[record.jobid] = LogFollower(record.log[0])
                self._local |= {record.jobid} if record.local else set()
        elif event == "job_finished":
            self._relay(record.job_id)
            self._logs.pop(record.job_id, None)
            self.progress.finish(record.job_id)
            if record.job_id in self.when_finished:
                self.when_finished[record.job_id]()
        elif message.startswith("Terminating processes"):
            self.interrupted = True
            self.say("Stopping. The same command resumes the run.")
        elif self.interrupted:  # the jobs that fail now have only been stopped
            pass
        elif "died with <Signals.SIGINT" in message:
            time.sleep(_TICK_S)  # this is the job's thread, and the main one has yet to note Ctrl-C
        elif event == "job_error":
            self._relay(record.jobid)
            # Older versions of Snakemake report it again at the end, without the cluster's words.
            if record.jobid not in self._errors:
                self._errors[record.jobid] = [self._why(record)]
            self._once("\n".join(self._errors[record.jobid]), "red")
        elif message.startswith("Trying to restart"):
            self.say("Trying that job again, with twice the memory and time.")
        elif record.levelno >= logging.WARNING and not any(echo in message for echo in _ECHOES):
            self._once(message, "red" if message.startswith(ERROR) else "yellow")

    def _note_interrupts(self) -> None:
        """Ctrl-C reaches the jobs too, and they may have ended before Snakemake says so."""

        def note(number: int, frame: FrameType | None) -> None:
            self.interrupted = True
            earlier(number, frame)

        earlier: Any = signal.getsignal(signal.SIGINT)
        if callable(earlier) and threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGINT, note)

    def _why(self, record: Any) -> str:
        """For a job that failed without a word."""
        try:
            check_writable(self._results, _ROOM_BYTES)
        except WriteError as error:
            return f"{ERROR} {error}"
        if said := (record.rule_msg or "").strip():
            return f"{ERROR} a job of {record.rule_name} failed. {said}"
        return (
            f"{ERROR} a job of {record.rule_name} ended without a message, as when it is killed "
            f"for its memory or time. Its log is {', '.join(record.log)}."
        )

    def _relay(self, job: int) -> None:
        """Show a job's remarks at once, and keep its error for when it has failed."""
        for line in self._logs[job].news() if job in self._logs else []:
            if line.startswith(ERROR) or job in self._errors:
                self._errors.setdefault(job, []).append(line)
            else:
                self.say(line)

    def _once(self, message: str, style: str | None = None) -> None:
        if message not in self._shown:
            self._shown.add(message)
            self.say(message, style)

    def _tick(self) -> None:
        while not self._stopped.wait(_TICK_S):
            with self.lock:  # type: ignore[union-attr]
                for job in self._local & set(self._logs):
                    self._relay(job)
                if self._bar and self.progress.stage and not self._stopped.is_set():
                    self._draw()

    def _draw(self) -> None:
        progress, (share, seconds) = self.progress, self.progress.estimate()
        text = f"{progress.done:,} of {progress.total:,} jobs"
        text += "" if seconds is None else f", {_about(seconds)} left"
        if self._live.is_started:
            row = Table.grid(padding=(0, 2))
            row.add_row(f"{progress.stage:<18}", ProgressBar(1, share, width=24), text)
            self._live.update(row, refresh=True)
        elif (
            share >= self._printed_share + 1 / _LINES
            or time.monotonic() > self._printed_at + _LONGEST_SILENCE_S
        ):
            self._printed_share, self._printed_at = share, time.monotonic()
            self.say(f"[{share:4.0%}] {progress.stage}: {text}")


def _about(seconds: float) -> str:
    if seconds < 55:
        return f"about {max(10, round(seconds, -1)):.0f} s"
    minutes = seconds / 60
    return f"about {minutes:.0f} min" if minutes < 120 else f"about {minutes / 60:.1f} h"
