import json
import os
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from corecast.phases.online.tracker import CAPACITY, CONFIRMING, Tracker
from corecast.phases.online.watcher import Watcher

WATCH = [sys.executable, "-c", "from corecast.cli import main; main()", "watch"]


def perf_lines(cpi, first=0, cycles=4e7):
    return "".join(
        f"{number / 50:.9f},{count:.0f},,{event},20000000,100.00,,\n"
        for number, value in enumerate(cpi, first + 1)
        for event, count in [("cycles", cycles), ("instructions", cycles / value)]
    )


def test_lines_come_while_the_pipe_is_open_and_follow_the_phases():
    planted = np.tile(np.repeat([1, 2], [30, 20]), 8)
    cpi = 0.6 * planted * np.random.default_rng(0).lognormal(0, 0.02, len(planted))
    cpi[110] = 40
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(WATCH, text=True, **pipes) as watch:
        watch.stdin.write("the program's own output\n" + perf_lines(cpi[:3]))
        watch.stdin.flush()
        early = [watch.stdout.readline() for _ in range(3)]
        rest, remarks = watch.communicate(perf_lines(cpi[3:], 3) + perf_lines([1], 400, 900), 60)
    *records, idle = map(json.loads, [*early, *rest.splitlines()])
    assert [record["interval"] for record in records] == list(range(400))
    changes = [record["interval"] for record in records if record["changed"]]
    # A new phase takes a few samples to confirm, and a known one two.
    assert changes == [30 + CONFIRMING - 1, *(np.flatnonzero(np.diff(planted))[1:] + 2)]
    forecast = records[369]["forecast"]
    assert np.abs(forecast["cpi"] - 0.6 * planted[370:390]).mean() < 0.05  # persistence has 0.3
    assert forecast["phase"][5::10] == [1, 2]
    assert (idle["left_out"], idle["phase"]) == ("idle", None)
    assert "Left out 1: lines" in remarks


@pytest.mark.parametrize("style", [["-x,"], [], ["-j"]], ids=str)
def test_a_real_perf_pipe(style):
    events = ["-e", "task-clock,page-faults"]
    if not shutil.which("perf") or subprocess.run(["perf", "stat", *events, "true"]).returncode:
        pytest.skip("perf is not installed, or may not count")
    program = "import time\nend = time.time() + 0.5\nwhile time.time() < end: pass"
    arguments = ["perf", "stat", "-I", "20", *style, *events, sys.executable, "-Sc", program]
    with subprocess.Popen(
        arguments, stderr=subprocess.PIPE, env=os.environ | {"LC_ALL": "C"}
    ) as perf:
        done = subprocess.run(WATCH, stdin=perf.stderr, capture_output=True, check=True, timeout=60)
    records = [json.loads(line) for line in done.stdout.splitlines()]
    assert [record["interval"] for record in records] == list(range(len(records)))
    assert records[-1]["time_s"] >= 0.5
    busy = [record for record in records if not record["left_out"]]
    assert len(busy) >= 3
    assert all(len(record["forecast"]["phase"]) == 20 for record in busy)


def test_without_cycles_a_busy_neighbour_makes_no_phase():
    cpu_s, rates = np.repeat([0.1, 0.04, 0.04], 30), np.repeat([5e4, 5e4, 500], 30)
    table = pd.DataFrame({"task-clock": 1e3 * cpu_s, "page-faults": rates * cpu_s, "cpu_s": cpu_s})
    table = table.assign(time_s=0.0, duration_s=0.1, cycles=np.nan, instructions=np.nan)
    assert [record["phase"] for record in Watcher(2).records(table)][29::30] == [1, 1, 2]


def test_other_input_gets_the_remedy():
    done = subprocess.run(WATCH, input="hello\n", capture_output=True, text=True, timeout=60)
    assert done.returncode == 1
    assert "2>&1" in done.stderr


def test_noise_makes_no_phases_and_old_phases_make_room():
    noise = np.random.default_rng(0).normal(0, 0.15, (2000, 2))
    tracker = Tracker(noise[0])
    assert {tracker.label(point) for point in noise} == {1}
    levels = np.repeat(np.arange(2, 2 * CAPACITY), 10)
    assert [tracker.label(np.array([level * 2.0, 0])) for level in levels][-1] == levels[-1]
