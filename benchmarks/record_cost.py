"""What recording costs a busy program, and what analysing costs beside `perf script`.

uv run python benchmarks/record_cost.py
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from corecast import api

PAIRS, TURNS = 25, 3
STAGES = ["multiply=4", "print_numbers=3", "copy_rows=3"]
RATE, SAMPLES = 25_000, (100_000, 1_000_000)
"""The rate is high so that a million samples take under a minute to record."""
CORECAST = str(Path(sys.executable).with_name("corecast"))


def slowdowns(program: Path) -> np.ndarray:
    """By the program's own clock, with and without recording in turns."""
    log, seconds = program.with_name("log.csv"), []
    command = ["sh", "-c", f"{program} {' '.join(STAGES)} > {log}"]
    for turn in range(2 * PAIRS):
        if turn % 2:
            api.record(command, out=program.with_name("recording"))
        else:
            subprocess.run(command, check=True)
        stages = pd.read_csv(log, names=["name", "start", "end"])
        seconds.append((stages["end"] - stages["start"]).sum())
    return np.divide(seconds[1::2], seconds[::2]) - 1


def timed(*command: str | Path, into: Path) -> tuple[float, float]:
    """Its seconds, and its peak of megabytes."""
    with into.open("wb") as output:
        start, child = time.perf_counter(), subprocess.Popen(command, stdout=output)
        _, status, used = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"{command} failed")
    return time.perf_counter() - start, used.ru_maxrss / 1e3


def in_the_api(text: Path) -> float:
    """The seconds to the phases, their names and their functions, without a page or a forecast."""
    start = time.perf_counter()
    assert len(api.phases(text).functions)
    return time.perf_counter() - start


def analysis(program: Path, samples: int, nested: int) -> tuple[float, ...]:
    """The samples, the seconds of perf script, the API and the command, and its megabytes."""
    data, text = program.with_name("perf.data"), program.with_name("stacks.txt")
    forever = f"while :; do NESTED={nested} {program} {' '.join(STAGES)}; done"
    record = ["perf", "record", "-qgN", "-e", "cpu-clock", "-F", str(RATE), "-o", str(data)]
    limit = ["timeout", str(1.03 * samples / RATE), "sh", "-c", forever]
    subprocess.run([*record, "--", *limit], stdout=subprocess.DEVNULL, check=False)
    out, printed = program.with_name("phases"), program.with_name("printed.txt")
    turns = [
        (
            timed("perf", "script", "-i", data, into=text)[0],
            in_the_api(text),
            *timed(CORECAST, "phases", text, "--out", out, into=printed),
        )
        for _ in range(TURNS)
    ]
    with text.open("rb") as lines:
        return sum(b" cpu-clock" in line for line in lines), *np.median(turns, axis=0)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        program, source = Path(folder, "functions"), Path(__file__).parent / "staged/functions.c"
        flags = ["-O2", "-fno-omit-frame-pointer", "-lm", "-pthread"]
        subprocess.run(["cc", "-o", str(program), str(source), *flags], check=True)
        low, middle, high = np.quantile(slowdowns(program), [0.25, 0.5, 0.75])
        print(f"Recording slows the program by {middle:.1%} ({low:.1%} to {high:.1%}).")
        for nested in (0, 10):
            results = [analysis(program, samples, nested) for samples in SAMPLES]
            for samples, printing, inside, seconds, megabytes in results:
                print(
                    f"{samples:,.0f} samples of about {nested + 4} frames: perf script takes "
                    f"{printing:.1f} s, the API {inside / printing:.2f} times that, and the "
                    f"command {seconds / printing:.2f} times, with {megabytes:.0f} MB."
                )
            more, _, inside, seconds, _ = np.divide(results[1], results[0])
            print(
                f"x{more:.1f} samples take x{inside:.1f} in the API, x{seconds:.1f} in the command."
            )
