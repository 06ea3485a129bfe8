"""How often `phases --fail-above 5%` is wrong on real recordings, five a side.

uv run python benchmarks/phase_gate.py FOLDER [TRIALS [crowded]]

With TRIALS, perf first records so many more into FOLDER, each in about 20 seconds. A trial runs one
of the programs in `staged/` 15 times, in turns: `before`, the `same` again, and `slower`, in which
one stage has as much more to do as takes 10% of the run. No run serves in two trials.
With `crowded`, all is held to one CPU, which a neighbour takes in bursts.

The right phase is the one that holds most of that stage's time, by the program's own log. The
rival is Welch's test on the total time, at the same level and with the same 5% threshold.
"""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from io import StringIO
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import ttest_ind

from corecast import api
from corecast.report.phase_result import Phases

STAGED = Path(__file__).with_name("staged")
PROGRAMS: dict[str, list[tuple[str, float]]] = {
    "c": [("fault", 3), ("compute", 4), ("sleep", 1.5), ("poll", 3)],
    "rounds": [("compute", 1.5), ("fault", 1.2), ("poll", 1)] * 3,
    "threads": [("fault", 4), ("threads", 3), ("sleep", 2), ("poll", 3)],
    "python": [("allocate", 2.5), ("loop", 3), ("sleep", 1)] * 2,
}
REPEATS, PLANTED, THRESHOLD = 5, 0.1, 0.05
PERF = ("perf", "stat", "-I", "10", "-x,", "-e", "task-clock,page-faults,context-switches", "-o")
NEIGHBOUR = """
import random, time
while True:
    end = time.time() + random.expovariate(2)
    while time.time() < end: pass
    time.sleep(random.expovariate(1))
"""


@contextmanager
def crowded() -> Iterator[None]:
    cpus = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cpus)})
    with subprocess.Popen([sys.executable, "-c", NEIGHBOUR]) as neighbour:
        try:
            yield
        finally:
            neighbour.kill()
            os.sched_setaffinity(0, cpus)


def build(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    source = STAGED / "stages.c"
    subprocess.run(["gcc", "-O1", "-pthread", source, "-o", folder / "stages"], check=True)


def log_of(text: str) -> pd.DataFrame:
    return pd.read_csv(StringIO(text), names=["stage", "start_s", "end_s"])


def record(folder: Path, number: int) -> None:
    program = list(PROGRAMS)[number % len(PROGRAMS)]
    stages = list(dict(PROGRAMS[program]))
    slowed = stages[number // len(PROGRAMS) % len(stages)]
    trial = folder / f"{number:03}-{program}-{slowed}"
    start = [sys.executable, STAGED / "stages.py"] if program == "python" else [folder / "stages"]

    def run(trace: Path, factor: float) -> pd.DataFrame:
        trace.parent.mkdir(parents=True, exist_ok=True)
        amounts = [f"{s}={n * (factor if s == slowed else 1)}" for s, n in PROGRAMS[program]]
        text = subprocess.check_output([*PERF, trace, "--", *start, *amounts], text=True)
        (trial / f"{trace.parent.name}-{trace.stem}.log").write_text(text)
        return log_of(text)

    log = pd.concat(run(trial / "calibration" / f"{n}.csv", 1) for n in range(2))
    seconds = (log["end_s"] - log["start_s"]).groupby(log["stage"]).sum()
    factors = {"before": 1, "same": 1, "slower": 1 + PLANTED * seconds.sum() / seconds[slowed]}
    for repeat, side in product(range(REPEATS), factors):
        run(trial / side / f"{repeat}.csv", factors[side])


def phase_of_the_slowed_stage(trial: Path, found: Phases) -> int:
    parts, inside = found.runs[1].timeline, []
    for repeat, rows in parts.groupby("repeat"):
        log = log_of((trial / f"slower-{repeat}.log").read_text())
        middles = (rows["start"] + rows["end"]) / 2
        for stay in log[log["stage"] == trial.name.split("-")[-1]].itertuples():
            inside.append(rows["phase"][middles.between(stay.start_s, stay.end_s)])
    return pd.concat(inside).mode()[0]


def total_alone(found: Phases) -> bool:
    old, new = (run.timeline.groupby("repeat")["seconds"].sum() for run in found.runs)
    is_sure = ttest_ind(new, old, equal_var=False).pvalue < 0.05
    return bool(is_sure and new.mean() > (1 + THRESHOLD) * old.mean())


def says_changed(found: Phases) -> bool:
    tables = pd.concat([found.comparison, found.factors])
    return bool(found.summary()["significant"] or tables["significant"].any())


def judge(trial: Path) -> dict[str, object]:
    same, slower = (
        api.phases(trial / "before", trial / side, fail_above=THRESHOLD)
        for side in ("same", "slower")
    )
    lead = slower.comparison.iloc[0]
    is_right = lead["significant"] and lead["phase"] == phase_of_the_slowed_stage(trial, slower)
    totals = same.runs[0].timeline.groupby("repeat")["seconds"].sum()
    return {
        "program": trial.name.split("-")[1],
        "trials": 1,
        "unchanged: gate fires": same.failed,
        "unchanged: total alone fires": total_alone(same),
        "unchanged: any change named": says_changed(same),
        "slower: gate fires": slower.failed,
        "slower: fires, right phase": slower.failed and is_right,
        "slower: total alone fires": total_alone(slower),
        "spread": totals.std() / totals.mean(),
        "slowdown": slower.summary()["change"] / totals.mean(),
    }


if __name__ == "__main__":
    folder = Path(sys.argv[1]).resolve()
    if sys.argv[2:]:
        build(folder)
        done = len(list(folder.glob("*-*")))
        with crowded() if sys.argv[3:] == ["crowded"] else nullcontext():
            for number in range(done, done + int(sys.argv[2])):
                record(folder, number)
    table = pd.DataFrame(map(judge, sorted(folder.glob("*-*"))))
    counts = table.drop(columns=["spread", "slowdown"]).groupby("program").sum().T
    print(counts.assign(all=counts.sum(axis=1)).to_string())
    for name in ("spread", "slowdown"):
        low, middle, high = np.quantile(table[name], [0, 0.5, 1])
        print(f"The total's {name}: {middle:.1%} at the median, from {low:.1%} to {high:.1%}")
