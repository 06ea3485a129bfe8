"""One recording: `perf stat` counts and `perf record` samples the same processes, on one clock."""

import gzip
import os
import re
import select
import shutil
import subprocess
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from corecast.errors import InputError
from corecast.running import perf
from corecast.running.exec_maps import tell_programs_apart

CALL_GRAPHS = ("dwarf", "fp", "lbr")
"""The first needs no frame pointers, but copies 8 kB of the stack for each sample."""
_INTERVAL_MS = 10
_CLOCKS = {"cpu-clock.fine": 499, "cpu-clock.medium": 61, "cpu-clock.coarse": 7}
"""Samples a second: primes, which fall in with no timer. Whenever perf has written `_STEP_BYTES`
more, the finest clock that is left stops, so that a long run fills no disk."""
_STEP_BYTES = 1 << 30
_WAITS = "context-switches/freq=500/"
"""Each rare wait, and few of a program that switches all the time."""
_STOPS_ONE_EVENT = (5, 12)
_SECONDS_TO_START, _CLOCK_READINGS = 30, 3


@dataclass(frozen=True)
class Recorded:
    """Times are seconds on the monotonic clock, as those of the samples are."""

    start: float
    end: float
    counters_start: float
    exit_code: int
    user_only: bool


def files_of(folder: Path, run: int) -> tuple[Path, Path]:
    return folder / f"{run}-counters.csv", folder / f"{run}-stacks.txt.gz"


def call_graph_for(command: Sequence[str]) -> str:
    """perf's DWARF unwinding ends at the first function that was compiled at run time. So frame
    pointers are better for a runtime that names such functions, if it keeps those pointers."""
    text = " ".join([*command, os.environ.get("JAVA_TOOL_OPTIONS", "")])
    if re.search(r"\+PreserveFramePointer|--perf[-_]basic[-_]prof", text):
        return "fp"
    has_maps = re.search(r" -X ?perf\b", text) or os.environ.get("PYTHONPERFSUPPORT")
    if has_maps and re.fullmatch(r"python[\d.]*", Path(command[0]).name):
        with suppress(OSError, subprocess.SubprocessError):
            flags = "import sysconfig; print(sysconfig.get_config_var('CFLAGS'))"
            said = subprocess.check_output([command[0], "-Ic", flags], stdin=subprocess.DEVNULL)
            return "fp" if b"no-omit-frame-pointer" in said else "dwarf"
    return "dwarf"


def record(
    pids: Sequence[int],
    meanwhile: Callable[[], tuple[float, float, int]],
    files: tuple[Path, Path],
    able: perf.Abilities,
    call_graph: str,
) -> Recorded:
    """Record these processes and their later children during `meanwhile`, which returns its start,
    its end and an exit code."""
    counters, stacks = files
    data, target = stacks.with_suffix(".data"), ["-p", ",".join(map(str, pids))]
    with ExitStack() as running:
        running.callback(data.unlink, missing_ok=True)  # it holds copies of the program's memory
        with ExitStack() as both:
            both.enter_context(_sampling(target, data, able, call_graph))
            counters_start = both.enter_context(_counting(target, counters, able))
            start, end, exit_code = meanwhile()
        if call_graph == "dwarf":
            tell_programs_apart(data)
        # As text, the stacks keep their names when the program is rebuilt or the folder moves.
        with perf.script(data, "The recording") as text, gzip.open(stacks, "wb", 1) as stored:
            shutil.copyfileobj(text, stored)
    return Recorded(start, end, counters_start, exit_code, able.user_only)


@contextmanager
def _sampling(
    target: list[str], data: Path, able: perf.Abilities, call_graph: str
) -> Iterator[None]:
    scope, can_thin = ":u" * able.user_only, able.version >= _STOPS_ONE_EVENT
    clocks = [*_CLOCKS] if can_thin else [*_CLOCKS][:1]
    events = [f"cpu-clock/freq={_CLOCKS[name]},name={name}/{scope[1:]}" for name in clocks]
    events += [_WAITS] * (not able.user_only)
    options = ["--call-graph", call_graph, "-k", "CLOCK_MONOTONIC", "--no-buildid", "-o", str(data)]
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
        thinning = threading.Thread(target=_thin, args=(data, clocks, ordering, done))
        thinning.start()
        stack.callback(thinning.join)
        stack.callback(done.set)
        yield


def _thin(data: Path, clocks: list[str], ordering: IO[bytes], done: threading.Event) -> None:
    for step, clock in enumerate(clocks[:-1], start=1):
        while data.stat().st_size < step * _STEP_BYTES:
            if done.wait(0.25):
                return
        ordering.write(f"disable {clock}\n".encode())


@contextmanager
def _counting(target: list[str], path: Path, able: perf.Abilities) -> Iterator[float]:
    """Yields the time from which perf counts its own, as the arrival of its lines shows."""
    options = ["-I", str(_INTERVAL_MS), "-x,", "-o", str(path), *able.counters]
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
            if process.returncode:
                errors.seek(0)
                raise InputError(f"perf {arguments[0]} failed: {perf.complaint(errors.read())}")


def _until(is_ready: Callable[[], bool], process: subprocess.Popen[bytes]) -> None:
    deadline = time.monotonic() + _SECONDS_TO_START
    while not is_ready():
        if process.poll() is not None or time.monotonic() > deadline:
            raise InputError("perf ended or hung before it began. Check that the process runs.")
        time.sleep(0.0002)
