import numpy as np
import pandas as pd
import pytest

from corecast import api

CPI, LENGTHS = np.array([0.5, 1.0, 2.4]), np.array([40, 24, 16])


def run(counts, seed, slower=1.0, more=1.0):
    """Three rounds of three phases. A slower phase takes longer over the same instructions."""
    lengths = (LENGTHS * slower * more).round().astype(int)
    return counts(np.tile(np.repeat(CPI * slower, lengths), 3), seed)


def test_two_recordings_of_one_program_get_the_same_phases(counts):
    result = api.phases(run(counts, 1), run(counts, 2))
    before, after = (list(rows["phase"]) for _, rows in result.labels.groupby("run"))
    assert before == after == list(np.tile(np.repeat([1, 2, 3], LENGTHS), 3))
    assert "No phase changed" in result.sections[0].before[1]


@pytest.mark.parametrize("slower", [[1, 1.5, 1], [2.5, 1, 1], [1, 1, 0.75], [2, 2, 2]])
def test_a_phase_that_changes_speed_stays_the_same_phase(counts, slower):
    table = api.phases(run(counts, 1), run(counts, 2, np.array(slower))).comparison
    seconds = 3 * LENGTHS * (np.array(slower) - 1) / 4
    assert table["change"][0] == pytest.approx(max(seconds, key=abs))
    table = table.sort_values("cpi_before")
    assert list(table["cpi_after"]) == pytest.approx(CPI * slower, rel=0.01)
    assert list(table["from_speed"]) == pytest.approx(seconds, abs=0.3)


def test_more_work_is_told_from_slower_work(counts):
    lead = api.phases(run(counts, 1), run(counts, 2, more=np.array([1, 2, 1]))).comparison.iloc[0]
    assert (lead["phase"], lead["change"], lead["share_of_change"]) == (2, 18, 1)
    assert lead["from_instructions"] == pytest.approx(18, abs=0.3)


def test_a_new_phase_is_its_own_and_untimed_runs_are_compared_by_cycles(counts):
    cpi = np.repeat(CPI, LENGTHS * 2)
    before, after = counts(cpi), counts(np.r_[cpi, np.full(30, 6)], 1).drop(columns="time")
    result = api.phases(before, after)
    lead = result.comparison.iloc[0]
    assert (lead["phase"], lead["unit"], lead["change"]) == (4, "cycles", 30 * 5e8)
    assert "only after" in result.sections[0].before[1]


def test_runs_without_cycles_or_times_are_compared_by_samples():
    before, after = (
        pd.DataFrame({"cycles": 0, "task-clock": 99.0, "page-faults": np.repeat([1, 700], [80, n])})
        for n in (40, 65)
    )
    result = api.phases(before, after)
    assert result.comparison.loc[0, ["unit", "change"]].tolist() == ["samples", 25]
    assert "lasts longer" in result.sections[0].before[1]
