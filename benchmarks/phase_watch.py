"""The share of a core that `corecast watch` takes at 100 intervals a second, on a synthetic pipe.

uv run python benchmarks/phase_watch.py [SECONDS]

It also gives the peak memory after 10,000 and after 100,000 intervals.
"""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

RATE = 100
EVENTS = ("cycles", "instructions", "cache-misses", "branch-misses")


def intervals(count: int) -> Iterator[bytes]:
    rng = np.random.default_rng(0)
    for number in range(1, count + 1):
        work = 3e7 / (0.5, 1.7, 0.9)[number // 70 % 3]
        counts = np.array([3e7, work, 2e5, work / 300]) * rng.lognormal(0, 0.03, len(EVENTS))
        yield "".join(
            f"{number / RATE:.9f},{value:.0f},,{event},10000000,100.00,,\n"
            for event, value in zip(EVENTS, counts, strict=True)
        ).encode()


def measure(count: int, paced: bool) -> tuple[float, float]:
    """The command's CPU seconds and peak megabytes."""
    command = [str(Path(sys.executable).with_name("corecast")), "watch"]
    child = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, bufsize=0)
    assert child.stdin
    start = time.monotonic()
    for number, lines in enumerate(intervals(count)):
        time.sleep(max(start + number / RATE - time.monotonic(), 0) * paced)
        child.stdin.write(lines)
    child.stdin.close()
    _, status, used = os.wait4(child.pid, 0)
    if status:
        sys.exit("corecast watch failed")
    return used.ru_utime + used.ru_stime, used.ru_maxrss / (
        1e6 if sys.platform == "darwin" else 1e3
    )


if __name__ == "__main__":
    seconds = int(sys.argv[1]) if sys.argv[1:] else 60
    start_up, total = (measure(count, paced=True)[0] for count in (1, seconds * RATE))
    print(
        f"{seconds} s at {RATE} intervals a second: {total / seconds:.1%} of a core, or "
        f"{(total - start_up) / seconds:.1%} without the {start_up:.1f} s of starting"
    )
    for count in (10_000, 100_000):
        used, peak = measure(count, paced=False)
        print(f"{count:,} intervals at once: {used:.1f} s, {peak:.0f} MB")
