"""Linux perf: whether it may run, what it can count here, and its reading of its own files."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from io import BufferedReader
from pathlib import Path
from tempfile import TemporaryFile

from corecast.errors import InputError
from corecast.facts import facts

_INSTALL = {
    "ubuntu": "sudo apt install linux-tools-generic linux-tools-$(uname -r)",
    "debian": "sudo apt install linux-perf",
    "fedora|rhel|amzn": "sudo dnf install perf",
    "suse": "sudo zypper install perf",
    "arch": "sudo pacman -S perf",
    "alpine": "sudo apk add perf",
}
_PARANOID = Path("/proc/sys/kernel/perf_event_paranoid")
_SOFTWARE = "task-clock,page-faults,context-switches"
_CORE = "{cycles,instructions}"
"""A group, so that both count at the same moments when the counters take turns."""


@dataclass(frozen=True)
class Abilities:
    counters: list[str]
    """The options of `perf stat`."""
    user_only: bool
    """Whether the kernel is out of bounds."""
    version: tuple[int, ...]


def environment() -> dict[str, str]:
    """Numbers come out in one way, and no pager waits."""
    return os.environ | {"LC_ALL": "C", "PERF_PAGER": "cat"}


def version(need: str) -> tuple[int, ...]:
    """Ubuntu has a program named perf that only says which package is missing."""
    if shutil.which("perf") and (found := re.search(r"version (\d+)\.(\d+)", _said("version")[1])):
        return tuple(map(int, found.groups()))
    step = "Install your system's package of it."
    with suppress(OSError):
        names = " ".join(re.findall(r"(?m)^ID\w*=(.*)", Path("/etc/os-release").read_text()))
        known = (how for system, how in _INSTALL.items() if re.search(system, names))
        step = next((f"Install it with: {how}" for how in known), step)
    raise InputError(f"{need} needs Linux perf, which is not installed. {step}")


def abilities() -> Abilities:
    """Each set of events is tried on a program that does nothing."""
    found = version("Recording")
    user_only = not _counts("-e", "cpu-clock:k")
    if user_only and not _counts("-e", "cpu-clock:u"):
        raise InputError(why_forbidden())
    counters = ["-e", _SOFTWARE]
    if _counts("-e", _CORE):
        counters += ["-e", _CORE]
        chosen: dict[str, list[str]] = {}
        for row in facts("counter_sets.csv"):
            if row["purpose"] not in chosen and _counts(row["option"], row["events"]):
                chosen[row["purpose"]] = [row["option"], row["events"]]
        counters += [word for words in chosen.values() for word in words]
    return Abilities(counters, user_only, found)


@contextmanager
def script(path: Path, label: str, *more: str) -> Iterator[BufferedReader]:
    """What `perf script` prints. Resolving inlined functions can take it hours, so it does not."""
    version(f"{label}: reading it")
    options = ["--no-inline", "--show-task-events", "--show-lost-events", "--force", *more]
    with (
        TemporaryFile() as errors,
        subprocess.Popen(
            ["perf", "script", *options, "-i", path.absolute()],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=errors,
            env=environment(),
            bufsize=1 << 20,
        ) as process,
    ):
        assert isinstance(process.stdout, BufferedReader)
        try:
            yield process.stdout
        finally:
            # perf's own complaint explains an empty or partial text better than the reader's.
            if process.stdout.closed or not process.stdout.peek(1):
                if process.wait():
                    errors.seek(0)
                    raise InputError(
                        f"{label}: perf cannot read it ({complaint(errors.read())}). If it is from "
                        "another machine, run `perf script > stacks.txt` there, and give that text."
                    )
            else:
                process.kill()


def complaint(errors: bytes) -> str:
    """perf's message, as one short line."""
    lines = errors.decode(errors="replace").splitlines()
    said = " ".join(line for line in lines if not re.match(r"\[ perf|Error:$|Events ", line))
    return " ".join(said.split())[:300] or "it gives no reason"


def _counts(option: str, events: str) -> bool:
    code, said = _said("stat", "-x,", option, events, "--", "true")
    return not code and "<not supported>" not in said


def _said(*arguments: str) -> tuple[int, str]:
    done = subprocess.run(
        ["perf", *arguments], stdin=subprocess.DEVNULL, capture_output=True, env=environment()
    )
    return done.returncode, (done.stdout + done.stderr).decode(errors="replace")


def why_forbidden() -> str:
    if not _PARANOID.exists():
        return "This kernel has no perf events, as under gVisor or WSL 1. Record on another."
    if (level := int(_PARANOID.read_text())) > 1 and os.geteuid() and not _is_filtered():
        return (
            f"perf is not permitted, since kernel.perf_event_paranoid is {level}. To permit it "
            "until the next boot, run: sudo sysctl kernel.perf_event_paranoid=1"
        )
    return (
        "perf is not permitted here, most likely by a container's filter of system calls. Start "
        "the container with: --cap-add PERFMON"
    )


def _is_filtered() -> bool:
    """Whether seccomp is on, although the kernel's own setting would allow user code."""
    return int(_PARANOID.read_text()) < 3 and "Seccomp:\t2" in Path("/proc/self/status").read_text()
