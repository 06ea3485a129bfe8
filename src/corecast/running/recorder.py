"""One recording: `perf stat` counts and `perf record` samples the same processes, on one clock."""

import gzip
import mmap
import os
import re
import select
import shutil
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, TypeVar

from corecast.errors import InputError
from corecast.running import perf
from corecast.running.exec_maps import tell_programs_apart

CALL_GRAPHS = ("dwarf", "fp", "lbr")
"""The first needs no frame pointers, but copies 8 kB of the stack for each sample."""
_INTERVAL_MS = 10
_CLOCKS = ((173, 139, 113), (37, 31), (11,))
"""Samples a second. A single clock could fall in step with a program's loop, and see only one part
of it. Whenever perf has written `_STEP_BYTES` more, a group stops, so that no disk fills up."""
_STEP_BYTES = 1 << 30
_WAITS, _WAITS_A_SECOND = "context-switches", 4000
"""Each wait, unless the program switches more often. They stop with the first group of clocks."""
_STOPS_ONE_EVENT = (5, 12)
_SECONDS_TO_START, _ATTEMPTS, _CLOCK_READINGS = 30, 5, 3
_T = TypeVar("_T")


@dataclass(frozen=True)
class Recorded:
    """Times are seconds on the monotonic clock, as those of the samples are."""

    start: float
    end: float
    counters_start: float
    exit_code: int
    user_only: bool
    runner: int | None
    """The process that started the command, and is recorded with it."""
    rates: list[tuple[float, int]]
    """From which time on a busy CPU had how many samples a second."""


def files_of(folder: Path, run: int) -> tuple[Path, Path]:
    return folder / f"{run}-counters.csv", folder / f"{run}-stacks.txt.gz"


def call_graph_for(command: Sequence[str]) -> str:
    """perf's DWARF unwinding ends at the first function that was compiled at run time. So frame
    pointers are better for a runtime that names such functions and keeps those pointers. They are
    also all there is for Go, whose unwinding tables perf does not read."""
    text = " ".join([*command, os.environ.get("JAVA_TOOL_OPTIONS", "")])
    if re.search(r"\+PreserveFramePointer|--perf[-_]basic[-_]prof", text):
        return "fp"
    has_maps = re.search(r" -X ?perf\b", text) or os.environ.get("PYTHONPERFSUPPORT")
    if has_maps and re.fullmatch(r"python[\d.]*", Path(command[0]).name):
        with suppress(OSError, subprocess.SubprocessError):
            flags = "import sysconfig; print(sysconfig.get_config_var('CFLAGS'))"
            said = subprocess.check_output([command[0], "-Ic", flags], stdin=subprocess.DEVNULL)
            return "fp" if b"no-omit-frame-pointer" in said else "dwarf"
    with suppress(OSError, ValueError), Path(shutil.which(command[0]) or "").open("rb") as file:
        content = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        if content[:4] == b"\x7fELF" and content.rfind(b".gopclntab") > 0:
            return "fp"
    return "dwarf"


def record(
    pids: Callable[[], Sequence[int]],
    meanwhile: Callable[[], tuple[float, float, int]],
    files: tuple[Path, Path],
    able: perf.Abilities,
    call_graph: str,
    runner: int | None,
) -> Recorded:
    """Record these processes and their later children during `meanwhile`, which returns its start,
    its end and an exit code."""
    counters, stacks = files
    data = stacks.with_suffix(".data")

    def attached(start: Callable[[list[str]], AbstractContextManager[_T]]) -> _T:
        """perf gives up if one of the processes ends while it attaches."""
        for _ in range(_ATTEMPTS - 1):
            with suppress(InputError):
                return both.enter_context(start(["-p", ",".join(map(str, pids()))]))
        return both.enter_context(start(["-p", ",".join(map(str, pids()))]))

    with ExitStack() as running:
        running.callback(data.unlink, missing_ok=True)  # it holds copies of the program's memory
        with ExitStack() as both:
            rates = attached(lambda target: _sampling(target, data, able, call_graph))
            counters_start = attached(lambda target: _counting(target, counters, able))
            start, end, exit_code = meanwhile()
        if call_graph == "dwarf":
            tell_programs_apart(data)
        # As text, the stacks keep their names when the program is rebuilt or the folder moves.
        with (
            perf.script(data, "The recording", "-F", "+pid") as text,
            gzip.open(stacks, "wb", 1) as stored,
        ):
            shutil.copyfileobj(text, stored)
    return Recorded(start, end, counters_start, exit_code, able.user_only, runner, rates)


@contextmanager
def _sampling(
    target: list[str], data: Path, able: perf.Abilities, call_graph: str
) -> Iterator[list[tuple[float, int]]]:
    """Yields the `Recorded.rates`, which grow as it goes on."""
    scope, rates = "u" * able.user_only, [(0.0, sum(map(sum, _CLOCKS)))]
    events = [f"cpu-clock/freq={hz},name=cpu-clock.{hz}/{scope}" for of in _CLOCKS for hz in of]
    options = ["--call-graph", call_graph, "-k", "CLOCK_MONOTONIC", "--no-buildid", "-o", str(data)]
    if able.user_only:
        options.append("--user-callchains")  # recent kernels refuse to be asked for their own
    else:
        events.append(f"{_WAITS}/freq={_WAITS_A_SECOND},name={_WAITS}/")
    data.unlink(missing_ok=True)  # or perf would keep it under another name
    with ExitStack() as stack:
        orders, ordering, answers, answering = (
            stack.enter_context(open(end, mode, 0))  # noqa: PTH123
            for _ in range(2)
            for end, mode in zip(os.pipe(), ("rb", "wb"), strict=True)
        )
        ends = [orders.fileno(), answering.fileno()]
        options += ["--control", "fd:{},{}".format(*ends)]
        process = stack.enter_context(
            _perf(["record", "-e", ",".join(events), *options, *target], ends)
        )
        ordering.write(b"enable\n")  # which they are, but the answer shows that perf is ready
        _until(lambda: bool(select.select([answers], [], [], 0)[0]), process)
        done = threading.Event()
        if able.version >= _STOPS_ONE_EVENT:
            thinning = threading.Thread(target=_thin, args=(data, ordering, rates, done))
            thinning.start()
            stack.callback(thinning.join)
        stack.callback(done.set)
        yield rates


def _thin(
    data: Path, ordering: IO[bytes], rates: list[tuple[float, int]], done: threading.Event
) -> None:
    for step, clocks in enumerate(_CLOCKS[:-1], start=1):
        while data.stat().st_size < step * _STEP_BYTES:
            if done.wait(0.25):
                return
        for event in (*(f"cpu-clock.{hz}" for hz in clocks), _WAITS):
            ordering.write(f"disable {event}\n".encode())
        rates.append((time.monotonic(), rates[-1][1] - sum(clocks)))


@contextmanager
def _counting(target: list[str], path: Path, able: perf.Abilities) -> Iterator[float]:
    """Yields the time from which perf counts its own, as the arrival of its lines shows."""
    options = ["-I", str(_INTERVAL_MS), "-x,", "-o", str(path), *able.counters]
    path.unlink(missing_ok=True)
    with _perf(["stat", *options, *target]) as process:
        starts: dict[bytes, float] = {}

        def has_read_the_clock() -> bool:
            with suppress(FileNotFoundError):
                for printed in re.findall(rb"(?m)^ *(\d+\.\d{9}),", path.read_bytes()):
                    starts.setdefault(printed, time.monotonic() - float(printed))
            return len(starts) >= _CLOCK_READINGS

        _until(has_read_the_clock, process)
        yield min(starts.values())
        time.sleep(2 * _INTERVAL_MS / 1000)  # for the interval in which the run ended


@contextmanager
def _perf(arguments: list[str], fds: Sequence[int] = ()) -> Iterator[subprocess.Popen[bytes]]:
    """It ends with its input, and so with corecast. Its own session keeps Ctrl-C from it."""
    with TemporaryFile() as errors:
        process = subprocess.Popen(
            ["perf", *arguments, "--", "cat"],
            stdin=subprocess.PIPE,
            stdout=errors,
            stderr=errors,
            env=perf.environment(),
            pass_fds=fds,
            start_new_session=True,
        )
        try:
            yield process
        finally:
            process.communicate()
            if process.returncode not in (0, -signal.SIGTERM):  # as when its targets have ended
                errors.seek(0)
                said = perf.complaint(errors.read())
                if said.startswith("Access to performance"):
                    raise InputError(perf.why_forbidden())
                raise InputError(f"perf {arguments[0]} failed: {said}")


def _until(is_ready: Callable[[], bool], process: subprocess.Popen[bytes]) -> None:
    deadline = time.monotonic() + _SECONDS_TO_START
    while not is_ready():
        if process.poll() is not None or time.monotonic() > deadline:
            raise InputError("perf ended or hung before it began. Check that the process runs.")
        time.sleep(0.0002)
