"""Recording a command, or a process that runs, for `phases`."""

import os
import re
import select
import signal
import stat
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import Path

from corecast.api.arguments import checked
from corecast.api.traces import phases
from corecast.errors import InputError
from corecast.outputs import check_own, replacing_own_files
from corecast.readers.input_file import InputFile
from corecast.readers.traces.stacks.recorded import INTERRUPTED, RUNS, counters_of, write_index
from corecast.report.phase_result import FILES, Phases
from corecast.running import perf, recorder
from corecast.running.link import Link

_MOST_RUNS = 100


@checked
def record(
    command: Sequence[str] = (),
    *,
    pid: int | None = None,
    seconds: float | None = None,
    runs: int = 1,
    out: str | Path | None = None,
    call_graph: str | None = None,
) -> Phases:
    """Record a program's counters and call stacks with Linux perf, and find its phases.

    Args:
        command: A program and its arguments. It gets this process's input and output.
        pid: A process that runs already, instead. It is recorded with its children until it ends.
        seconds: Stop recording that process after this time.
        runs: How often to run the command, so that a comparison knows the noise.
        out: The folder for the recording and its report; by default a new one that is named after
            the program.
        call_graph: How perf finds the callers: `dwarf`, `fp` or `lbr`. By default it is `dwarf`,
            unless the command is of a runtime for which `fp` is better.

    Returns:
        What `phases` returns, with its `folder`. Ctrl-C ends the recording, which is kept.

    Raises:
        InputError: If perf is missing or not permitted, the command cannot be started, or it is on
            a CPU too briefly. A command's failure is no error: see the result's `exit_code`.
    """
    _check(command, pid, seconds, runs, call_graph)
    words = list(command) or _command_of(pid)
    folder = Path(out) if out is not None else _new_folder(Path(words[0]).name)
    check_own(folder, FILES)
    call_graph = call_graph or recorder.call_graph_for(words)
    able, done = perf.abilities(), list[recorder.Recorded]()
    with _tidied(folder), replacing_own_files(folder / RUNS) as new, ExitStack() as stack:
        stopped = threading.Event()
        if pid is None:
            link, rewind = stack.enter_context(_link(runs))
            runner, meanwhile = link.pid, lambda: _run(link, command, rewind, stopped)
        else:
            runner, meanwhile = None, lambda: _watch(pid, seconds, stopped)
        pids = partial(_family, pid or link.pid)
        while len(done) < runs and not stopped.is_set():
            files = recorder.files_of(new, len(done) + 1)
            done.append(recorder.record(pids, meanwhile, files, able, call_graph, runner))
            if len(done) == 1 or not stopped.is_set():
                counters_of(done[-1], InputFile(files[0]))  # before it replaces an earlier one
        if stopped.is_set() and len(done) > 1:  # a part of a run is no repeat of the whole ones
            for path in files:
                path.unlink()
            done.pop()
        write_index(new, words, done)
    found = replace(phases(folder), folder=folder)
    found.write(folder)
    return found


def _check(
    command: Sequence[str],
    pid: int | None,
    seconds: float | None,
    runs: int,
    call_graph: str | None,
) -> None:
    if sys.platform != "linux":
        raise InputError("Recording needs Linux.")
    if bool(command) == (pid is not None) or any("\0" in word for word in command):
        raise InputError("Give either a command or --pid, as in: corecast record -- ./program")
    if not 1 <= runs <= _MOST_RUNS or (runs > 1 and not command):
        raise InputError(f"--runs repeats a command, from 1 to {_MOST_RUNS} times.")
    if seconds is not None and (command or not 0 < seconds < 1e6):
        raise InputError("--seconds takes a time above 0, and goes with --pid.")
    if call_graph not in (None, *recorder.CALL_GRAPHS):
        raise InputError(f"--call-graph: use one of {', '.join(recorder.CALL_GRAPHS)}.")


def _command_of(pid: int | None) -> list[str]:
    try:
        status = Path(f"/proc/{pid}/status").read_text(errors="replace")
        program = str(Path(f"/proc/{pid}/exe").readlink())
        _, *arguments, _ = os.fsdecode(Path(f"/proc/{pid}/cmdline").read_bytes() + b"\0").split(
            "\0"
        )
    except PermissionError as error:
        raise InputError(f"Process {pid} is not yours to record. Run this with sudo.") from error
    except OSError as error:
        raise InputError(f"No program runs as process {pid}. Look it up with pgrep.") from error
    fields = dict(re.findall(r"(\w+):\s*(.*)", status))
    if fields["Tgid"] != str(pid):
        raise InputError(f"{pid} is a thread. Give its process: --pid {fields['Tgid']}")
    return [program, *filter(None, arguments)]


def _new_folder(program: str) -> Path:
    """An earlier recording stays, to be compared with this one."""
    stem = re.sub(r"[^\w.+-]", "_", program).lstrip(".-")[:60] + "-recording"
    names = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
    return Path(next(name for name in names if not os.path.lexists(name)))


@contextmanager
def _tidied(folder: Path) -> Iterator[None]:
    is_new = not os.path.lexists(folder)
    try:
        yield
    finally:
        if is_new:
            with suppress(OSError):
                folder.rmdir()


@contextmanager
def _link(runs: int) -> Iterator[tuple[Link, Callable[[], object]]]:
    """With a function that gives the next run the same input."""
    with ExitStack() as stack:
        streams = [os.dup(number) for number in (0, 1, 2)]
        for stream in streams:
            stack.callback(os.close, stream)
        mode = os.fstat(streams[0]).st_mode
        place = os.lseek(streams[0], 0, os.SEEK_CUR) if stat.S_ISREG(mode) else None
        if runs > 1 and stat.S_ISFIFO(mode) and _holds_input(streams[0]):
            raise InputError("A pipe's input would reach only the first run. Give it from a file.")
        link = stack.enter_context(closing(Link(None, streams)))
        yield link, lambda: place is None or os.lseek(streams[0], place, os.SEEK_SET)


def _holds_input(pipe: int) -> bool:
    poll = select.poll()
    poll.register(pipe, select.POLLIN)
    return any(state & select.POLLIN for _, state in poll.poll(200))


def _run(
    link: Link, command: Sequence[str], rewind: Callable[[], object], stopped: threading.Event
) -> tuple[float, float, int]:
    rewind()
    with _on_interrupt(stopped, link.interrupt):
        run = link.run(command, sorted(os.sched_getaffinity(0)))
    return run.start, run.start + run.seconds, INTERRUPTED if stopped.is_set() else run.exit_code


def _watch(pid: int, seconds: float | None, stopped: threading.Event) -> tuple[float, float, int]:
    start = time.monotonic()
    deadline = start + (seconds or float("inf"))
    with _on_interrupt(stopped, lambda: None):
        while _is_alive(pid) and not stopped.is_set() and time.monotonic() < deadline:
            time.sleep(0.005)
    return start, time.monotonic(), 0


def _is_alive(pid: int) -> bool:
    with suppress(OSError):
        return Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()[0] != b"Z"
    return False


def _family(pid: int) -> list[int]:
    """perf follows only the children that come later."""
    found = [pid]
    for parent in found:
        for children in Path(f"/proc/{parent}/task").glob("*/children"):
            with suppress(OSError):
                others = set(map(int, children.read_text().split())) - {os.getpid()}
                found += filter(_is_alive, others)
    return found


@contextmanager
def _on_interrupt(stopped: threading.Event, pass_on: Callable[[], None]) -> Iterator[None]:
    """The first Ctrl-C ends the recording, and a second one corecast."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return

    def stop(*_: object) -> None:
        signal.signal(signal.SIGINT, usual)
        stopped.set()
        pass_on()

    usual = signal.signal(signal.SIGINT, stop)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)
