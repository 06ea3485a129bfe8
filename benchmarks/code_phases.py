"""Whether `record` finds and names the stages that real programs log, and the function that slows.

uv run python benchmarks/code_phases.py [PYTHON]

PYTHON is a Python 3.12 or later, for the program that needs one.
"""

import json
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from corecast import api

STAGED = Path(__file__).parent / "staged"
RECORDINGS = 5
C = "copy_rows=4 multiply=5 waiting=4 print_numbers=4 copy_columns=3 multiply=3 copy_rows=2"
THREADS = "multiply=4 scramble=6 print_numbers=3 waiting=3 scramble=3 simulate=6"
PYTHON = "count_primes=4 build_index=5 waiting=3 pack_blocks=4 count_primes=3"


def recorded(command: str, folder: Path) -> tuple[float, tuple[str, ...]]:
    """The share of the logged time that is in a phase with its stage's name, and the names."""
    log = folder / "log.csv"
    found = api.record(["sh", "-c", f"{command} > {shlex.quote(str(log))}"], out=folder / "one")
    start = json.loads((folder / "one/runs/recording.json").read_text())["runs"][0]["start"]
    stages = pd.read_csv(log, names=["name", "start", "end"])
    if stages["start"][0] > 1e9:
        start += time.time() - time.monotonic()
    moments = np.arange(stages["start"].iloc[0], stages["end"].iloc[-1], 0.001)
    truth = stages["name"].to_numpy()[np.searchsorted(stages["end"], moments)]
    labels, names = found.labels, found.phases.set_index("phase")["name"]
    at = np.searchsorted(labels["time_s"], moments - start).clip(max=len(labels) - 1)
    given = labels["phase"].fillna(0).map(names).to_numpy()[at]
    right = np.mean([stage in name for stage, name in zip(truth, given, strict=True)])
    return float(right), tuple(names.drop(0, errors="ignore"))


def first_named(program: str, stages: str, slower: str, folder: Path) -> str:
    """After that stage got 60% more to do, from a single pair."""
    pairs = [stage.split("=") for stage in stages.split()]
    later = " ".join(
        f"{name}={float(size) * (1.6 if name == slower else 1)}" for name, size in pairs
    )
    for side, arguments in (("before", stages), ("after", later)):
        api.record(["sh", "-c", f"{program} {arguments} > /dev/null"], out=folder / side)
    said = " ".join(api.phases(folder / "before", folder / "after").summary()["finding"])
    return said.partition("grew most is ")[2].partition(":")[0].partition(",")[0]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        built = ["cc", "-O2", "-o", folder / "c", STAGED / "functions.c", "-lm", "-pthread"]
        subprocess.run(built, check=True)  # type: ignore[arg-type]
        programs = {"C": (f"{folder}/c", C), "threads": (f"{folder}/c", THREADS)}
        if sys.argv[1:]:
            programs["Python"] = f"{sys.argv[1]} -X perf {STAGED}/functions.py", PYTHON
        others = {"shell": (f"sh {STAGED}/tools.sh", ""), "steady": (f"{folder}/c", "simulate=20")}
        for name, (program, stages) in (programs | others).items():
            right, names = zip(
                *(recorded(f"{program} {stages}", folder) for _ in range(RECORDINGS)), strict=True
            )
            print(f"{name}: {np.median(right):.1%} right, at least {min(right):.1%}; {set(names)}")
        for name, (program, stages) in programs.items():
            every = dict.fromkeys(stage.partition("=")[0] for stage in stages.split())
            named = {slower: first_named(program, stages, slower, folder) for slower in every}
            print(f"{name}: the slower stage, and the function named first: {named}", flush=True)
