"""Time and memory of `corecast phases`, from file to page, on synthetic traces of growing length.

uv run python benchmarks/phase_scaling.py [SAMPLES...]

With CORECAST_BASELINE set to the `src` folder of another checkout, that one is timed in turn.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

SIZES = (400, 30_000, 300_000, 3_000_000)
EVENTS = ["cycles", "cache-misses", "LLC-loads", "branch-misses", "fp_ret_sse_avx_ops.all"]


def write_trace(path: Path, samples: int) -> None:
    """Six noisy phases in random order and of random length, which makes for deep trees."""
    rng = np.random.default_rng(0)
    rates = rng.lognormal(0, 0.6, (6, len(EVENTS))) * [1, 0.005, 0.01, 0.003, 0.1]
    runs = samples // 5
    planted = np.repeat(rng.integers(0, 6, runs), rng.integers(5, 60, runs))[:samples]
    noisy = rates[planted] * rng.lognormal(0, 0.05, (samples, len(EVENTS)))
    instructions = 3e7 / noisy[:, 0]
    table = pd.DataFrame(noisy * instructions[:, None], columns=EVENTS)
    table = table.assign(instructions=instructions).round().astype(int)
    table.assign(time=np.arange(1, samples + 1) / 100).to_csv(path, index=False)


def measure(trace: Path, source: str | None = None) -> tuple[float, float]:
    """The command's CPU seconds and peak megabytes."""
    command = [str(Path(sys.executable).with_name("corecast")), "phases", trace.name]
    env = os.environ | ({"PYTHONPATH": source} if source else {})
    child = subprocess.Popen(command, cwd=trace.parent, env=env, stdout=subprocess.DEVNULL)
    _, status, used = os.wait4(child.pid, 0)
    if status:
        sys.exit("corecast phases failed")
    megabytes = used.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return used.ru_utime + used.ru_stime, megabytes


if __name__ == "__main__":
    before = None
    with tempfile.TemporaryDirectory() as folder:
        for samples in list(map(int, sys.argv[1:])) or SIZES:
            write_trace(Path(folder, "trace.csv"), samples)
            now = np.array([samples, *measure(Path(folder, "trace.csv"))])
            line = f"{samples:>9,} samples: {now[1]:5.1f} s, {now[2]:5,.0f} MB"
            if source := os.environ.get("CORECAST_BASELINE"):
                other = measure(Path(folder, "trace.csv"), source)[0]
                line += f"; {now[1] / other:.2f} of the baseline's {other:.1f} s"
            if before is not None:
                line += "; x{:.1f} samples take x{:.1f} time and x{:.1f} memory".format(
                    *now / before
                )
            print(line, flush=True)
            before = now
