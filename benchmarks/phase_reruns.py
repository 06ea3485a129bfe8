"""How often `phases` names a change between two single runs of one unchanged program.

uv run python benchmarks/phase_reruns.py FOLDER [RUNS]

With RUNS, perf first records each program so many times, every other time on one CPU that a
neighbour takes in bursts. All pairs of a program's runs are then compared.
"""

import subprocess
import sys
from contextlib import nullcontext
from itertools import combinations
from pathlib import Path

import pandas as pd
from phase_gate import PERF, PROGRAMS, STAGED, build, crowded, says_changed

from corecast import api


def commands(folder: Path) -> dict[str, str]:
    starts = dict.fromkeys(PROGRAMS, f"{folder}/stages")
    starts["python"] = f"{sys.executable} {STAGED}/stages.py"
    staged = {
        name: " ".join([starts[name], *(f"{stage}={2.2 * amount}" for stage, amount in stages)])
        for name, stages in PROGRAMS.items()
    }
    return staged | {
        "pipeline": "seq 3000000 | sort -r | gzip | md5sum",
        "imports": f"{sys.executable} -c 'import pandas, sklearn.svm, matplotlib.pyplot'",
    }


if __name__ == "__main__":
    folder, rows = Path(sys.argv[1]).resolve(), []
    if sys.argv[2:]:
        build(folder)
    for name, command in commands(folder).items():
        for run in range(int(sys.argv[2]) if sys.argv[2:] else 0):
            with crowded() if run % 2 else nullcontext():
                recording = [*PERF, f"{folder}/{name}-{run}.csv", "--", "sh", "-c", command]
                subprocess.run(recording, stdout=subprocess.DEVNULL, check=True)
        for first, second in combinations(sorted(folder.glob(f"{name}-*.csv")), 2):
            found = api.phases(first, second)
            times = sorted(found.summary()[side] for side in ("before", "after"))
            rows.append((name, says_changed(found), times[1] / times[0]))
    table = pd.DataFrame(rows, columns=["program", "changed", "ratio"]).groupby("program")
    named = {"pairs": ("changed", "size"), "changes": ("changed", "sum")}
    print(table.agg(**named, largest_ratio=("ratio", "max")).round(2))
