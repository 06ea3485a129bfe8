"""Which CPUs count as busy, on synthetic machines of known IPC."""

import numpy as np
import pytest

CYCLES, FAST, POLLING = 2_000_000, 2.0, 0.125


def machine(ipc, cycles=CYCLES, unit="CPU{}", modifier=""):
    """perf's lines for ipc[interval, CPU]."""
    cycles = np.broadcast_to(cycles, ipc.shape)
    return "".join(
        f"{row + 1}.000000000,{unit.format(cpu)},{count:.0f},,{event}{modifier},1000,100.00,,\n"
        for (row, cpu), value in np.ndenumerate(ipc)
        for event, count in [
            ("cycles", cycles[row, cpu]),
            ("instructions", cycles[row, cpu] * value),
        ]
    )


def cpi(reading):
    return (reading.table["cycles"] / reading.table["instructions"]).tolist()


@pytest.mark.parametrize("pollers", [0, 5])
@pytest.mark.parametrize("stalled", [0.01, POLLING, 0.25])
def test_stalled_threads_stay_and_polling_cpus_go(read, small_batches, pollers, stalled):
    ipc = np.full((12, 3 + pollers), POLLING)
    ipc[:, :3] = FAST
    ipc[:6, 1:3] = stalled
    reading = read(machine(ipc))
    assert cpi(reading) == pytest.approx([3 / (FAST + 2 * stalled)] * 6 + [1 / FAST] * 6)
    assert ("spin in the idle loop, and have 62.5%" in reading.remarks[-1]) == bool(pollers)


def test_threads_that_stall_in_turn_all_stay(read):
    ipc = np.where(np.arange(12)[:, None] // 4 == np.arange(3), POLLING, FAST)
    assert read(machine(ipc)).table["busy_cpus"].tolist() == [3] * 12


def test_a_thread_is_followed_over_every_polling_cpu(read):
    ipc = np.where(np.arange(24)[:, None] // 4 == np.arange(6), FAST, POLLING)
    assert cpi(read(machine(ipc))) == pytest.approx([1 / FAST] * 24)


def test_an_always_slow_thread_stays_where_no_idle_loop_can_be_counted(read):
    ipc = np.tile([FAST, POLLING, 1], (8, 1))
    resting = read(machine(ipc, np.array([CYCLES, CYCLES, CYCLES / 50])))
    assert cpi(resting) == pytest.approx([2 / (FAST + POLLING)] * 8)
    assert "were idle, and have 1.0% of the cycles" in resting.remarks[-1]
    assert read(machine(ipc[:, :2], modifier=":u")).table["busy_cpus"].tolist() == [2] * 8


@pytest.mark.parametrize(
    "text",
    [
        machine(np.tile([2, 0.5], (4, 1)), unit="job-{}"),
        "time,thread,cycles,instructions\n"
        + "".join(f"{t},job-0,2e6,4e6\n{t},job-1,2e6,1e6\n" for t in range(4)),
    ],
)
def test_each_threads_counts_are_kept(read, small_batches, text):
    units = read(text).units
    assert units["interval"].tolist() == [0, 0, 1, 1, 2, 2, 3, 3]
    assert units.groupby("unit")["instructions"].sum().to_dict() == {"job-0": 16e6, "job-1": 4e6}
