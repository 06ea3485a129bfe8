"""Time and memory of the trace readers on synthetic files, against a bare pandas.read_csv.

    uv run python benchmarks/trace_reading.py [MEGABYTES]

Each read runs in a process of its own, and is timed in CPU seconds.
"""

import resource
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd

from corecast.readers.registry import read_file

EVENTS = ["cycles", "instructions", "branch-misses", "cache-misses"]
RANDOM = np.random.default_rng(0)


def write_perf(path: Path, megabytes: float, cpus: int) -> None:
    units = [f"CPU{cpu}," for cpu in range(cpus)] if cpus > 1 else [""]
    endings = [
        [
            f",{unit}{RANDOM.integers(10**8, 10**9)},,{event},1000921337,100.00,2.77,GHz\n"
            for event in EVENTS
            for unit in units
        ]
        for _ in range(1000)
    ]
    with path.open("w") as file:
        interval = size = 0
        while size < megabytes * 1e6:
            interval += 1
            size += file.write(f"{interval / 100:16.9f}".join(["", *endings[interval % 1000]]))


def write_emon(path: Path, megabytes: float) -> None:
    def row(event: str) -> str:
        counts = "\t".join(f"{count:,}" for count in RANDOM.integers(10**6, 10**9, 64))
        return f"{event}\t209,895,164\t{counts}\t\n"

    first = row("CPU_CLK_UNHALTED.THREAD") + row("INST_RETIRED.ANY") + row("L1D.REPLACEMENT")
    round_ = f"{first}----------\n{row('L2_LINES_IN.ALL')}{row('UOPS_ISSUED.ANY')}==========\n"
    with path.open("w") as file:
        file.write("Version Info: synthetic V11.41\n")
        file.writelines([round_] * int(megabytes * 1e6 / len(round_)))


def ours(path: Path) -> object:
    return read_file(path, "traces")


def bare(path: Path) -> object:
    return pd.read_csv(path)


def _timed(read: Callable[[Path], object], path: Path) -> tuple[float, float]:
    start = time.process_time()
    read(path)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return time.process_time() - start, peak / (1e6 if sys.platform == "darwin" else 1e3)


def measure(read: Callable[[Path], object], path: Path) -> tuple[float, float]:
    """CPU seconds and peak megabytes."""
    with ProcessPoolExecutor(1, mp_context=get_context("forkserver")) as pool:
        return pool.submit(_timed, read, path).result()


def compare(title: str, path: Path) -> None:
    (seconds, peak), (baseline, _) = measure(ours, path), measure(bare, path)
    ratio = f"{seconds / baseline:.1f} times pandas.read_csv ({baseline:.2f} s)"
    print(f"{title}: {seconds:.2f} s, {peak:.0f} MB at peak, {ratio}", flush=True)


def main(megabytes: float) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "trace"
        for cpus in (1, 64):
            write_perf(path, megabytes, cpus)
            compare(f"perf CSV, {megabytes:g} MB, {cpus} CPUs", path)
        for size in (megabytes / 20, megabytes / 5, megabytes * 4 / 5):
            write_emon(path, size)
            seconds, peak = measure(ours, path)
            print(f"EMON, {size:g} MB: {size / seconds:.0f} MB/s, {peak:.0f} MB at peak")
        for rows in (30_000, int(6000 * megabytes)):
            table = pd.DataFrame(RANDOM.integers(10**5, 10**9, (rows, 4)), columns=EVENTS)
            table.insert(0, "time", np.arange(1, rows + 1) / 100)
            table.to_csv(path, index=False)
            compare(f"Table, {rows:,} rows", path)
            table.to_parquet(path)
            seconds, peak = measure(ours, path)
            print(f"Parquet, {rows:,} rows: {seconds:.2f} s, {peak:.0f} MB at peak")


if __name__ == "__main__":
    main(float(sys.argv[1]) if len(sys.argv) > 1 else 500)
