"""Synthetic runs in which waiting, busy CPUs or the clock matter."""

import numpy as np
import pandas as pd
import pytest

from corecast import api

SLEEP = {"intervals": 90, "cpus": 0}


def finding(result):
    return " ".join(result.summary()["finding"])


def test_waiting_has_its_row_and_can_be_the_finding(record):
    result = api.phases(record([{"cpi": 0.5}, SLEEP, {"cpi": 1.5, "intervals": 50}]))
    assert list(result.phases["seconds"]) == pytest.approx([6, 5, 9])
    assert list(result.phases["share"]) == pytest.approx([0.3, 0.25, 0.45])
    assert result.phases.iloc[-1][["phase", "name"]].tolist() == [0, "waiting"]
    assert (result.labels["left_out"] == "idle").sum() == 90
    assert finding(result).startswith("Look at the waiting first: it takes 9.00 s, 45% of")
    assert "from 6.00 to 15.0 s" in finding(result)


def test_a_lack_of_counters_is_no_waiting(perf_text, tmp_path):
    lines = perf_text([{"intervals": 150}]).splitlines(keepends=True)
    for row in [*range(20, 24), *range(100, 140)]:
        time, _, _, event, *_ = lines[row].split(",")
        lines[row] = f"{time},<not counted>,,{event},0,0.00,,\n"
    (tmp_path / "trace").write_text("".join(lines))
    phases = api.phases(tmp_path / "trace").phases
    assert list(phases["seconds"]) == pytest.approx([13, 2])
    assert phases["name"].iloc[-1] == "uncounted"
    assert phases["ghz"][0] == pytest.approx(3)


@pytest.mark.parametrize(
    ("column", "key", "fast", "slow", "saved"),
    [("busy_cpus", "cpus", 12, 1, "11.0 s"), ("ghz", "ghz", 4, 3, "3.00 s")],
)
def test_busy_cpus_and_the_clock_set_phases_apart(record, column, key, fast, slow, saved):
    result = api.phases(record([{key: fast, "intervals": 40}, {key: slow}] * 2))
    phases = result.phases.sort_values("seconds")
    assert list(phases[column]) == pytest.approx([fast, slow])
    assert list(phases["seconds"]) == pytest.approx([8, 12])
    assert f"Look at phase {phases['phase'].iloc[1]} first" in finding(result)
    assert f"it would save {saved}" in finding(result)


def test_without_cycles_a_share_of_the_cpu_is_no_behaviour(record):
    alone = {"cpi": None, "page-faults": 40_000}
    result = api.phases(record([alone, alone | {"cpus": 0.5, "context-switches": 250}] * 2))
    assert list(result.phases["busy_cpus"]) == pytest.approx([0.75])
    assert "busy CPUs vary from 0.5 to 1." in finding(result)
    threads = api.phases(record([alone, alone | {"cpus": 8}] * 2))
    assert list(threads.phases["busy_cpus"]) == pytest.approx([1, 8])


def test_a_whole_machines_idle_cpus_are_no_slow_clock(record):
    phases = api.phases(record([{"cpus": 16, "ghz": 3}, {"cpus": 16, "ghz": 0.2}])).phases
    assert len(phases) == 2
    assert phases[["ghz", "busy_cpus"]].isna().all(axis=None)


def test_a_clock_of_user_cycles_is_doubted(record):
    path = record([{"ghz": 3}, {"ghz": 1.5}])
    path.write_text(path.read_text().replace("cycles", "cycles:u").replace("ions", "ions:u"))
    assert "time in the kernel shows as a lower clock" in finding(api.phases(path))


def test_phases_that_are_too_short_get_the_remedy(counts):
    result = api.phases(counts(np.tile([0.5, 0.5, 0.5, 0.5, 0.5, 1.1], 60)))
    assert "every 6 intervals" in finding(result)
    assert "shorter -I, such as -I 25" in finding(result)


def test_a_folder_is_read_as_runs_appended_to_one_file(perf_text, tmp_path):
    texts = [perf_text([{"cpi": 0.5, "intervals": n}, {"cpi": 2}], n) for n in (30, 40, 80)]
    (tmp_path / "runs").mkdir()
    for number, text in enumerate(texts, 9):
        (tmp_path / f"runs/{number}.csv").write_text(text)
    (tmp_path / "all.csv").write_text("".join(texts))
    folder, file = api.phases(tmp_path / "runs"), api.phases(tmp_path / "all.csv")
    assert list(folder.phases["seconds"]) == pytest.approx([5, 6])
    assert list(folder.stretches["repeat"]) == [1, 1, 2, 2, 3, 3]
    pd.testing.assert_frame_equal(folder.stretches, file.stretches)
    assert "from 4.00 to 10.0 s" in finding(folder)

    (tmp_path / "runs/12.csv").write_text(perf_text([{"branch-misses": 3}]))
    with pytest.raises(api.InputError, match=r"12.csv: is no repeat of .*9.csv.*'branch-misses'"):
        api.phases(tmp_path / "runs")


def test_a_phase_with_nothing_to_gain_comes_after_the_waiting(record):
    said = finding(api.phases(record([{"intervals": 210}, SLEEP])))
    assert said.startswith("Look at the waiting first")
    assert said.endswith("Next comes phase 1, which takes 21.0 s (70% of the run).")


@pytest.mark.parametrize("cpi", [1.0, None])
def test_a_program_that_is_mostly_off_the_cpu_is_told_so(record, cpi):
    said = finding(api.phases(record([{"cpi": cpi, "cpus": 0.2, "intervals": 120}])))
    assert "mostly off the CPU, and uses 0.2 CPUs" in said


def test_without_cycles_faults_that_tail_off_are_a_phase(record):
    rates = [(100_000, 30), *((rate, 3) for rate in np.geomspace(90_000, 2000, 12)), (0, 70)]
    stages = [{"cpi": None, "page-faults": rate, "intervals": n} for rate, n in rates]
    phase = api.phases(record(stages, noise=0.3)).labels["phase"]
    assert set(phase[:30]).isdisjoint(phase[-70:])
