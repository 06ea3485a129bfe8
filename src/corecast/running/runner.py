"""The program that runs and times commands, on this machine and on others.

`link` sends it to a bare Python, so it keeps to the standard library of Python 3.6. It answers each
line of JSON on its input with one on its output. When its input ends, so does all that it started.
Bytes travel as Latin-1, so that no locale can change them.
"""

import ctypes
import json
import os
import queue
import resource
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

READY = "corecast runner ready"
_PR_SET_CHILD_SUBREAPER = 36
_GENERATIONS = 8
"""Of other processes, that are told apart before any clock runs."""
_KEPT_BYTES = 8000
_GRACE_SECONDS = 2
"""For a command to remove its half-written files, before it is killed."""
_LEAST_PAUSE, _PAUSES_PER_LOOK = 0.02, 100
"""Looking at the memory takes at most a hundredth of one CPU."""
_COMMANDS: "list[int]" = []
"""The one that runs, which leads a group of processes."""


class Tree:
    """This process's descendants. It adopts orphans, so a daemon cannot slip away."""

    def __init__(self) -> None:
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
        self._strangers: set[int] = set()
        for _ in range(_GENERATIONS):
            self.pids()

    def pids(self) -> "list[int]":
        alive = {int(name) for name in os.listdir("/proc") if name.isdigit()}  # noqa: PTH208
        parents = {pid: _parent(pid) for pid in alive - self._strangers}
        found = [os.getpid()]
        for pid in found:
            found += [child for child, parent in parents.items() if parent == pid]
        # Others need not be read again. One whose parent has just ended is not yet known as such.
        settled = {pid for pid in parents if parents[pid] == 0 or parents[pid] in self._strangers}
        self._strangers = (self._strangers & alive) | (settled - {os.getpid()})
        return found[1:]

    def memory(self) -> int:
        """In bytes, with shared pages counted once. The kernel knows a lone process's peak."""
        pids, total = self.pids(), 0
        for pid in pids * (len(pids) > 1):
            with suppress(OSError, IndexError):
                total += int(
                    Path(f"/proc/{pid}/smaps_rollup").read_bytes().split(b"Pss:")[1].split()[0]
                )
        return 1024 * total

    def end(self) -> int:
        """Returns how many were still running."""
        _reap()
        count, deadline = len(self._signal(signal.SIGTERM)), time.monotonic() + _GRACE_SECONDS
        while _reap() and time.monotonic() < deadline + _GRACE_SECONDS:
            if time.monotonic() > deadline:
                self._signal(signal.SIGKILL)
            time.sleep(0.005)
        return count

    def _signal(self, number: int) -> "list[int]":
        pids = self.pids()
        for pid in pids:
            with suppress(OSError):
                os.kill(pid, number)
        return pids


def _parent(pid: int) -> "int | None":
    with suppress(OSError, IndexError):
        return int(Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()[1])
    return None


def _reap() -> bool:
    """Whether any child is left."""
    with suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
        return True
    return False


def _cpu_seconds(who: int) -> float:
    return sum(resource.getrusage(who)[:2])


def _busy_ticks() -> "dict[int, int]":
    """By CPU. What the hypervisor gave to other guests counts."""
    rows = [line.split() for line in Path("/proc/stat").read_text().splitlines()]
    rows = [row for row in rows if row[0].startswith("cpu") and row[0][3:]]
    return {int(row[0][3:]): sum(map(int, row[1:4] + row[6:9])) for row in rows}


def _start(
    argv: "list[str]", cpus: "list[int]", keep_stdout: bool, streams: "list[int]"
) -> "tuple[Any, IO[bytes]]":
    # Python may have changed its own environment, to suit its locale.
    pairs = Path("/proc/self/environ").read_bytes().split(b"\0")
    reading, writing = os.pipe()
    output = writing if keep_stdout else subprocess.DEVNULL
    stdin, stdout, stderr = streams or (subprocess.DEVNULL, output, writing)
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, cpus)
    try:
        return subprocess.Popen(
            [word.encode("latin-1") for word in argv],
            stdin=stdin,
            stdout=stdout,
            stderr=stderr,
            env=dict(pair.partition(b"=")[::2] for pair in pairs if pair),
            start_new_session=True,
        ), os.fdopen(reading, "rb", 0)
    finally:
        os.close(writing)
        os.sched_setaffinity(0, allowed)


def run(
    tree: Tree, argv: "list[str]", cpus: "list[int]", keep_stdout: bool, streams: "list[int]"
) -> "dict[str, Any]":
    """The fields of `link.Run`. A command with the user's `streams` is not watched."""
    found: dict[str, Any] = {"peak_bytes": 0, "output_bytes": 0, "output": ""}
    done = threading.Event()

    def watch_memory() -> None:
        pause = _LEAST_PAUSE
        while not streams and not done.wait(pause):
            before = time.clock_gettime(time.CLOCK_THREAD_CPUTIME_ID)
            found["peak_bytes"] = max(found["peak_bytes"], tree.memory())
            spent = time.clock_gettime(time.CLOCK_THREAD_CPUTIME_ID) - before
            pause = max(_LEAST_PAUSE, _PAUSES_PER_LOOK * spent)

    def keep_the_end(stream: IO[bytes]) -> None:
        with stream:
            for chunk in iter(lambda: stream.read(1 << 16), b""):
                found["output_bytes"] += len(chunk)
                found["output"] = (found["output"] + chunk.decode("latin-1"))[-_KEPT_BYTES:]

    watcher = _in_the_background(watch_memory)
    ticks, used = _busy_ticks(), _cpu_seconds(resource.RUSAGE_CHILDREN)
    start = time.monotonic()
    try:
        process, stream = _start(argv, cpus, keep_stdout, streams)
        _COMMANDS[:] = [process.pid]
        reader = _in_the_background(keep_the_end, stream)
        _, status, usage = os.wait4(process.pid, 0)
        seconds, busy = time.monotonic() - start, _busy_ticks()
    finally:
        _COMMANDS.clear()
        done.set()
        watcher.join()
    process.returncode, left_running = 0, tree.end()
    reader.join(_GRACE_SECONDS)
    tick = 1 / os.sysconf("SC_CLK_TCK")
    return dict(
        found,
        start=start,
        seconds=seconds,
        cpu_seconds=_cpu_seconds(resource.RUSAGE_CHILDREN) - used,
        peak_bytes=max(found["peak_bytes"], 1024 * usage.ru_maxrss),
        exit_code=os.WEXITSTATUS(status) if os.WIFEXITED(status) else 128 + os.WTERMSIG(status),
        left_running=left_running,
        busy_seconds=[[cpu, tick * (busy[cpu] - ticks[cpu])] for cpu in busy if cpu in ticks],
    )


def read(patterns: "list[str]") -> "dict[str, str]":
    """The readable files that match these absolute patterns."""
    found = {}
    for path in (path for pattern in patterns for path in Path("/").glob(pattern[1:])):
        with suppress(OSError):
            found[str(path)] = path.read_text("latin-1")
    return found


def _in_the_background(work: Any, *arguments: Any) -> threading.Thread:
    thread = threading.Thread(target=work, args=arguments, daemon=True)
    thread.start()
    return thread


def serve() -> None:
    if sys.platform != "linux":
        sys.exit("Measuring needs Linux.")
    tree, main = Tree(), threading.get_ident()
    requests: queue.Queue[Any] = queue.Queue()

    def listen() -> None:
        for line in sys.stdin:
            requests.put(json.loads(line))
        signal.pthread_kill(main, signal.SIGTERM)

    def leave(*_: Any) -> None:
        for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
            signal.signal(number, signal.SIG_IGN)
        tree.end()
        os._exit(0)

    def interrupt(*_: Any) -> None:
        for group in _COMMANDS:
            with suppress(OSError):
                os.killpg(group, signal.SIGINT)

    for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
        signal.signal(number, leave)
    signal.signal(signal.SIGUSR1, interrupt)
    _in_the_background(listen)
    print("\n" + READY, flush=True)
    while True:
        request = requests.get()
        try:
            reply = read(request["read"]) if "read" in request else run(tree, **request)
        except OSError as error:
            reply = {"error": error.strerror}
        print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    serve()
