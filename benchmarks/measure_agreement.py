"""The times of `corecast measure` over those of hyperfine, for commands of about 50 ms and 5 s.

The tools take turns, so that drift hits both alike. Run it on a quiet machine.
"""

import json
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from corecast import api

_TURNS = 11
_CASES = {"50 ms": (4 * 10**6, 20), "5 s": (5 * 10**8, 1)}
"""The numbers to add up, and the runs in each turn."""


def main(folder: Path) -> None:
    for name, (count, runs) in _CASES.items():
        command = [sys.executable, "-I", "-S", "-c", f"sum(range({count}))"]
        ours, theirs = list[float](), list[float]()
        for _ in range(_TURNS):
            ours += list(
                api.measure(command, runs=runs, cores=2, out=folder / "runs.csv")["seconds"]
            )
            options = ["-N", "--runs", str(runs), "--export-json", str(folder / "runs.json")]
            subprocess.run(
                ["hyperfine", *options, shlex.join(command)], capture_output=True, check=True
            )
            theirs += json.loads((folder / "runs.json").read_text())["results"][0]["times"]
        spreads = (np.ptp(np.quantile(of, [0.25, 0.75])) / np.median(of) for of in (ours, theirs))
        print(
            f"{name}: {np.median(ours):.4g} s, {np.median(ours) / np.median(theirs):.3f} of "
            "hyperfine's; interquartile ranges {:.1%} and {:.1%}".format(*spreads)
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
