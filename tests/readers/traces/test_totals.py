from math import nan

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

# Synthetic: CPI 0.8, then 2.5, with a stretch in which the program sleeps.
CHANGES = pd.DataFrame(
    {
        "cycles": [2e8] * 20 + [0] * 5 + [2.5e8] * 15,
        "instructions": [2.5e8] * 20 + [0] * 5 + [1e8] * 15,
        "page-faults": [3.0] + [0] * 39,
    },
    index=pd.Index(np.arange(1, 41) / 10, name="time"),
)
TOTALS = CHANGES.cumsum()


def wide(frame):
    return frame.to_csv()


def long(frame):
    labels = list(frame.index.names)
    return frame.reset_index().melt(labels, var_name="event").dropna().to_csv(index=False)


def counts(reading):
    return reading.table[list(CHANGES)]


LAYOUTS = pytest.mark.parametrize("layout", [wide, long])


@LAYOUTS
def test_totals_become_changes(read, layout):
    reading = read(layout(TOTALS))
    np.testing.assert_array_equal(counts(reading), CHANGES)
    assert "running totals" in reading.remarks[0]


@LAYOUTS
def test_totals_since_boot_have_no_first_change(read, layout):
    found = counts(read(layout(TOTALS + 7e13)))
    assert found.iloc[0].isna().all()
    np.testing.assert_array_equal(found[1:], CHANGES[1:])


@LAYOUTS
@pytest.mark.parametrize("label", ["cpu", "thread"])
def test_each_cpu_has_totals_of_its_own(read, layout, label):
    frame = pd.concat({0: TOTALS, 1: 2 * TOTALS, 2: 0 * TOTALS}, names=[label])
    np.testing.assert_array_equal(counts(read(layout(frame.sort_index(level=1)))), 3 * CHANGES)


def test_cpus_in_columns(read):
    frame = pd.concat([TOTALS.add_prefix("cpu0_"), (2 * TOTALS).add_prefix("cpu1_")], axis=1)
    np.testing.assert_array_equal(counts(read(wide(frame))), 3 * CHANGES)


@LAYOUTS
def test_a_reset_of_one_cpu_empties_its_interval(read, layout):
    reset = pd.concat([TOTALS.iloc[:10], CHANGES.iloc[10:].cumsum()])
    expected = 2 * CHANGES
    expected.iloc[10] = nan
    frame = pd.concat({0: TOTALS, 1: reset}, names=["cpu"])
    np.testing.assert_array_equal(counts(read(layout(frame))), expected)


@LAYOUTS
def test_a_missing_total_does_not_double_the_next_change(read, layout):
    totals, expected = TOTALS.copy(), CHANGES.copy()
    totals.iloc[7, 0] = expected.iloc[7:9, 0] = nan
    np.testing.assert_array_equal(counts(read(layout(totals))), expected)


def test_a_column_that_is_no_total_stays(read):
    table = read(wide(TOTALS.assign(watts=[50, 60] * 20))).table
    assert table["watts"].tolist() == [50, 60] * 20


@pytest.mark.parametrize(
    "cycles",
    [
        np.linspace(1e8, 3e8, 40).round(),
        np.geomspace(1e6, 3e8, 40).round(),
        2e10 + 1e6 * np.arange(40),  # a whole machine
        np.r_[0, 3e8 + 1e3 * np.arange(39)],
    ],
)
def test_a_rising_count_is_no_total(read, cycles):
    frame = CHANGES.assign(cycles=cycles, instructions=2 * cycles)
    np.testing.assert_array_equal(counts(read(wide(frame))), frame)


def test_instructions_may_rise_under_steady_cycles(read):
    frame = CHANGES.assign(cycles=3e8, instructions=1e7 * np.arange(1, 41))
    np.testing.assert_array_equal(counts(read(wide(frame))), frame)


def test_a_duration_says_that_counts_are_changes(read):
    np.testing.assert_array_equal(counts(read(wide(TOTALS.assign(duration=0.1)))), TOTALS)


@given(st.lists(st.tuples(*[st.integers(10**8, 3 * 10**8)] * 2), min_size=10, max_size=30))
def test_any_busy_counts_come_back_from_their_totals(read, rows):
    frame = pd.DataFrame(rows, columns=["cycles", "instructions"])
    table = read(frame.cumsum().to_csv(index=False)).table
    np.testing.assert_array_equal(table[list(frame)], frame)
