"""Timing a command on one machine: on which sizes, how often, and when a run is no measurement."""

import re
import shlex
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from math import log, sqrt
from statistics import median
from time import monotonic

from corecast.cpu.measuring.machine import Machine
from corecast.running.link import Link, Run
from corecast.tables import as_text

PLACEHOLDER = "{cores}"
_PLAIN = re.compile(r"[\w@%+=:,./{}-]+")
NOISE = 0.01
"""The standard error of a size's median at which its repeats end."""
_FEWEST_RUNS, _MOST_RUNS = 3, 50
_SHORT_RUNS, _SHORT_SECONDS = 10, 3
"""A short command runs so often, or for so long, since three runs may agree by chance."""
_MOST_POWERS = 4
_MUCH_OUTPUT = 2**20
"""Reading more bytes than this from a pipe would slow the command down."""
_CACHED, _CACHED_SECONDS = 3, 0.1
"""A run so many times quicker than the first, and by so much CPU time, did not do the same work."""
_TICK = 0.01
"""The kernel counts a CPU's busy time in such steps."""


@dataclass(frozen=True)
class Job:
    command: Sequence[str]
    prepare: str | None
    cores: Sequence[int]
    """By default, sizes that suit the machine and the time."""
    runs: int | None
    max_time: float

    @property
    def name(self) -> str:
        """On one line, and with no bracket that a table's reader could take for a unit."""
        line = " ".join(
            word if _PLAIN.fullmatch(word) else shlex.quote(word) for word in self.command
        )
        line = " ".join("".join(c if c.isprintable() else " " for c in line).split())
        return as_text(re.sub(r" (?=[(\[])", "", line))


def usual_sizes(machine: Machine) -> list[int]:
    """All threads, all large cores of one socket, and some powers of two below. Largest first."""
    first, usable = machine.cpus[0], machine.cpus[: machine.threads]
    cores = len(
        {
            cpu.core
            for cpu in usable
            if cpu.socket == first.socket and cpu.is_small == first.is_small
        }
    )
    powers = [2**power for power in range((cores - 1).bit_length())]
    return sorted(
        {machine.threads, cores, *powers[:: 1 + (len(powers) > _MOST_POWERS)]}, reverse=True
    )


def noise(runs: Sequence[Run]) -> float:
    """The standard error of the median's log. With five runs, the one furthest off is no part."""
    logs = [log(run.seconds) for run in runs]
    apart = sorted(abs(value - median(logs)) for value in logs)
    kept = apart[: len(apart) - len(apart) // 5]
    return 1.25 * sqrt(sum(value**2 for value in kept) / max(len(kept) - 1, 1) / len(logs))


@dataclass
class Sweep:
    link: Link
    machine: Machine
    job: Job
    runs: dict[int, list[Run]] = field(init=False)
    """By threads. A size for which the time did not suffice has none."""

    def __post_init__(self) -> None:
        machine = self.machine
        if machine.quota < 1:
            raise self.link.error(
                f"This container may use only {machine.quota:g} of a CPU, so its times would show "
                "the limit and not the CPU. Give it one CPU or more."
            )
        if max(self.job.cores, default=1) > machine.threads:
            raise self.link.error(
                f"--cores asks for {max(self.job.cores)}, but only {machine.threads} can be used "
                "here. Ask for fewer."
            )
        self.runs = {
            size: [] for size in sorted(self.job.cores, reverse=True) or usual_sizes(machine)
        }

    def timed(self, progress: Callable[[int, float, float], None]) -> Iterator[tuple[int, Run]]:
        """Each finished run with its threads. The sizes take turns, so that drift hits all alike.

        Before a run, `progress` gets its threads, the seconds spent, and those expected in all.
        """
        start, has_run = monotonic(), True
        while has_run:
            has_run = False
            for size, own in self.runs.items():
                spent = monotonic() - start
                if self._is_due(size, self.job.max_time - spent):
                    progress(size, spent, spent + self._seconds_left(size, spent))
                    own.append(self._run(size))
                    has_run = True
                    yield size, own[-1]

    def other_load(self, size: int, run: Run) -> float:
        """The share that other work took of the run's CPUs, or of all that it could have had."""

        def share(count: int) -> float:
            busy = sum(run.busy_seconds.get(cpu.number, 0) for cpu in self.machine.cpus[:count])
            return (busy - run.cpu_seconds - _TICK * sqrt(count)) / (count * run.seconds)

        return min(max(share(size), share(self.machine.threads), 0), 1)

    def _is_due(self, size: int, seconds_left: float) -> bool:
        own = self.runs[size]
        if self.job.runs:
            return len(own) < self.job.runs
        # It takes two sizes to see how a program scales.
        if not own and (self.job.cores or size in list(self.runs)[:2]):
            return True
        return self._runs_left(size) > 0 and self._expected(size) <= seconds_left

    def _runs_left(self, size: int) -> float:
        own = self.runs[size]
        if self.job.runs:
            return self.job.runs - len(own)
        wanted = max(
            _FEWEST_RUNS, min(_SHORT_RUNS, _SHORT_SECONDS / max(self._expected(size), _TICK))
        )
        wanted = max(wanted, len(own) * (noise(own) / NOISE) ** 2) if own else wanted
        return max(min(wanted, _MOST_RUNS) - len(own), 0)

    def _seconds_left(self, size: int, spent: float) -> float:
        rest = sum(self._runs_left(one) * self._expected(one) for one in self.runs)
        rest = rest if self.job.runs else min(rest, self.job.max_time - spent)
        return max(rest, self._expected(size))

    def _expected(self, size: int) -> float:
        """The seconds of a run, by those of this size or of the smallest so far."""
        known = self.runs[size] or next(filter(None, reversed(self.runs.values())), [])
        return max(known[-1].seconds, known[-1].cpu_seconds / size) if known else 0

    def _run(self, size: int) -> Run:
        run, (largest, earlier) = self._once(size), next(iter(self.runs.items()))
        is_suspect = len(earlier) == 1 and _is_cached(earlier[0], run)
        # Some programs really are far quicker on fewer cores, so the first size is tried again.
        if is_suspect and (size == largest or _is_cached(earlier[0], self._once(largest))):
            raise self.link.error(
                f"The first run took {earlier[0].seconds:.3g} s and a later one only "
                f"{run.seconds:.3g} s, which is not recorded. If the command keeps its results, "
                "undo them before each run, as in --prepare 'make clean'. If it only had to warm "
                "up, measure again."
            )
        return run

    def _once(self, size: int) -> Run:
        numbers, earlier = [cpu.number for cpu in self.machine.cpus], next(iter(self.runs.values()))
        if self.job.prepare:
            script = self.job.prepare.replace(PLACEHOLDER, str(size))
            self._checked(self.link.run(["sh", "-c", script], numbers), "--prepare")
        argv = [word.replace(PLACEHOLDER, str(size)) for word in self.job.command]
        is_quiet = not earlier or earlier[0].output_bytes < _MUCH_OUTPUT
        run = self.link.run(argv, numbers[:size], keep_stdout=is_quiet)
        self._checked(run, f"On {size} of {self.machine.threads} CPUs, the command")
        return run

    def _checked(self, run: Run, what: str) -> None:
        if run.exit_code:
            output = "".join(c for c in run.output if c.isprintable() or c in "\n\t").strip("\n")
            raise self.link.error(
                f"{what} failed with exit code {run.exit_code}, so no time is recorded for it. "
                + (f"Its output ends:\n{output}" if output else "It printed nothing.")
            )


def _is_cached(first: Run, later: Run) -> bool:
    less_work = first.cpu_seconds > max(
        _CACHED * later.cpu_seconds, later.cpu_seconds + _CACHED_SECONDS
    )
    return less_work and first.seconds > _CACHED * later.seconds
