"""Counter traces of two programs that do not exist, with planted phases and their labels."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from corecast.seeds import derive_seed

NOTICE = "Synthetic data from corecast's example. This program does not exist."
INTERVAL_S = 0.01
CLOCK_HZ = 3e9
IDLE = "idle"

Schedule = Iterator[tuple[str, float]]
"""Phases with their lengths in samples."""


@dataclass(frozen=True)
class Program:
    name: str
    phases: dict[str, tuple[float, ...]]
    """CPI, then cache misses and branch misses per 1,000 instructions."""
    schedule: Callable[[np.random.Generator], Schedule]

    def planted(self) -> np.ndarray:
        """The phase of each interval."""
        rng = np.random.default_rng(derive_seed(self.name, "schedule"))
        names, lengths = zip(*self.schedule(rng), strict=True)
        return np.repeat(names, np.round(lengths).astype(int))

    def counts(self) -> np.ndarray:
        """Cycles, instructions, cache misses and branch misses in each interval."""
        rng, planted = np.random.default_rng(derive_seed(self.name, "counts")), self.planted()
        rates = np.array([self.phases.get(phase, (2.0, 20, 10)) for phase in planted])
        rates *= rng.lognormal(0, [0.05, 0.1, 0.1], rates.shape)
        load = np.where(planted == IDLE, rng.uniform(0.002, 0.03, len(planted)), 1)
        cycles = CLOCK_HZ * INTERVAL_S * load * rng.normal(1, 0.003, len(planted))
        instructions = cycles / rates[:, 0]
        misses = rates[:, 1:] * instructions[:, None] / 1000
        return np.column_stack([cycles, instructions, misses]).round().astype(int)

    def labels(self) -> str:
        planted = self.planted()
        starts = np.flatnonzero(np.r_[True, planted[1:] != planted[:-1]])
        rows = [f"{start},{planted[start]}" for start in starts]
        return "\n".join([f"# {NOTICE}", "interval,phase", *rows, ""])


def _solver_schedule(rng: np.random.Generator) -> Schedule:
    """Time steps that slowly lengthen, and a checkpoint after every third."""
    yield IDLE, 60
    for step in range(24):
        yield "assemble", rng.normal(48, 1)
        yield "solve", rng.normal(70 + step / 2, 2)
        yield "update", rng.normal(30, 1)
        if step % 3 == 2:
            yield "checkpoint", rng.normal(36, 1.5)


def _encoder_schedule(rng: np.random.Generator) -> Schedule:
    """Frames of two kinds, some filtered at random, and a wait for input halfway."""
    for frame in range(30):
        yield "search", rng.normal(72 if frame % 2 else 40, 2)
        yield "code", rng.normal(36, 1.5)
        if rng.random() < 0.6:
            yield "filter", rng.normal(30, 1.5)
        if frame == 14:
            yield IDLE, 80


SOLVER = Program(
    "solver",
    {
        "assemble": (0.9, 4, 6),
        "solve": (1.7, 18, 1),
        "update": (0.45, 1.5, 0.4),
        "checkpoint": (2.6, 30, 3),
    },
    _solver_schedule,
)
ENCODER = Program(
    "encoder",
    {"search": (0.4, 1, 3), "code": (0.8, 0.5, 14), "filter": (1.3, 8, 2)},
    _encoder_schedule,
)


def _as_perf_csv(program: Program) -> str:
    """As `perf stat -I 10 -x,` writes it, with an event that now and then gets no counter."""
    events = ("cycles", "instructions", "cache-misses", "branch-misses")
    lines = [f"# {NOTICE}", ""]
    for interval, counts in enumerate(program.counts(), start=1):
        for event, count in zip(events, counts, strict=True):
            missed = event == "branch-misses" and interval % 97 == 0
            value, running = ("<not counted>", "0,0.00") if missed else (count, "10000000,100.00")
            lines.append(f"{interval * INTERVAL_S:16.9f},{value},,{event},{running},,")
    return "\n".join([*lines, ""])


def _as_emon(program: Program) -> str:
    """As EMON writes two CPUs. The program moves to the other halfway, and the free one idles."""
    events = (
        *("CPU_CLK_UNHALTED.THREAD", "INST_RETIRED.ANY"),
        *("L2_RQSTS.MISS", "BR_MISP_RETIRED.ALL_BRANCHES"),
    )
    lines = [
        "EMON Version .............. V11.41",
        f"Note: {NOTICE}",
        f"TSC Freq .................. {CLOCK_HZ / 1e6:.2f} MHz",
        "",
        "Version Info: synthetic V11.41 (no build) Fictional processor M:0 S:0",
        "",
    ]
    samples, ticks = program.counts(), round(CLOCK_HZ * INTERVAL_S)
    for interval, counts in enumerate(samples):
        for event, count, idle in zip(events, counts, (9000, 2500, 60, 20), strict=True):
            first, second = (count, idle) if 2 * interval < len(samples) else (idle, count)
            lines.append(f"{event}\t{ticks:,}\t{first:,}\t{second:,}\t")
        lines.append("==========")
    return "\n".join([*lines, ""])


FILES: dict[str, Callable[[], str]] = {
    "traces/solver.csv": lambda: _as_perf_csv(SOLVER),
    "traces/encoder.dat": lambda: _as_emon(ENCODER),
    "traces/solver-labels.csv": SOLVER.labels,
    "traces/encoder-labels.csv": ENCODER.labels,
}
