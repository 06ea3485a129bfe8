"""The functions in which a program waits, on synthetic stacks."""

import pytest
from stack_files import sample, script

from corecast import api


def waiting_of(tmp_path, *waits):
    """Half a second of work, a second of waiting and work again. Each of the `waits` has its start,
    its function, its thread and its period."""
    text = script((0.5, "main;work"), (1, None), (0.5, "main;work")) + "".join(
        sample(
            5000.0001 + at, ["main", name, "schedule@[kernel.kallsyms]"], f"app  {thread}", event
        )
        for at, name, thread, period in waits
        for event in [f"{period} cs"]
    )
    samples = sorted(text.strip().split("\n\n"), key=lambda lines: lines.split()[2])
    (path := tmp_path / "stacks.txt").write_text("\n\n".join(samples) + "\n\n")
    rows = api.phases(path).functions.query("phase == 0 and charged_share > 0")
    return rows.set_index("function")["charged_share"].to_dict()


def test_waits_that_follow_one_another_each_get_their_own_time(tmp_path):
    found = waiting_of(tmp_path, (0.5, "db", 100, 1), (0.6, "net", 100, 1), (1.3, "disk", 100, 1))
    assert found == pytest.approx({"db": 0.1, "net": 0.7, "disk": 0.2}, abs=0.02)


def test_two_waits_in_a_loop_share_the_time(tmp_path):
    turns = [0.5 + turn * 0.02 for turn in range(50)]
    waits = [
        (at + late, name, 100, 1) for at in turns for late, name in ((0, "db"), (0.004, "net"))
    ]
    assert waiting_of(tmp_path, *waits) == pytest.approx({"db": 0.2, "net": 0.8}, abs=0.02)


@pytest.mark.parametrize("is_seen", [True, False])
def test_a_timer_thread_is_not_what_the_program_waits_for(tmp_path, is_seen):
    beats = [(0.003 + beat * 0.02, "heartbeat", 101, 1) for beat in range(100)]
    found = waiting_of(tmp_path, *beats, *[(0.5, "db", 100, 1)] * is_seen)
    assert found == pytest.approx({"db": 1} if is_seen else {}, abs=0.02)


def test_a_wait_gets_no_time_in_which_perf_skipped_a_switch(tmp_path):
    found = waiting_of(tmp_path, (0.5, "db", 100, 1), (0.7, "net", 100, 1), (1.3, "disk", 100, 2))
    assert found == pytest.approx({"db": 0.2}, abs=0.02)
