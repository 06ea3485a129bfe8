"""Margins of chance, worked out by hand or by SciPy's own test."""

import pandas as pd
import pytest
from numpy import nan
from scipy import stats

from corecast.phases.explain import noise


def interval(before, after, least=0):
    """The change, its ends, and whether it is significant."""
    found = noise.intervals(pd.DataFrame({"a": before}), pd.DataFrame({"a": after}), least)
    return found.loc["a", ["change", "low", "high", "significant"]].tolist()


def table(*rows):
    columns = ["change", "low", "high"]
    return pd.DataFrame(rows, columns=columns, dtype=float).eval("significant = low * high > 0")


def test_two_quantities_each_get_welchs_interval_at_half_the_risk():
    before = pd.DataFrame({"a": [9, 10, 11], "b": [5, 9, 4]})
    after = pd.DataFrame({"a": [18, 20, 22, 25], "b": [6, 7, 6, 8]})
    ends = stats.ttest_ind(after, before, equal_var=False).confidence_interval(0.975)
    found = noise.intervals(before, after, 0)
    assert [*found["low"], *found["high"]] == pytest.approx([*ends.low, *ends.high])
    assert list(found["significant"]) == [True, False]


def test_a_single_run_varies_as_the_other_sides_repeats_do():
    # Student's t is 12.706 for one degree of freedom. The variance is 2 for a run, 1 for the mean.
    margin = 12.706 * 3**0.5
    assert interval([9, 11], [40]) == pytest.approx([30, 30 - margin, 30 + margin, True], 1e-4)
    wider = (margin**2 + 21**2) ** 0.5
    assert interval([40], [9, 11], 21)[2:] == pytest.approx([wider - 30, False], abs=1e-3)


def test_without_any_spread_a_change_must_exceed_the_least_margin():
    assert interval([10], [12], 2) == interval([10, 10], [12, 12], 2) == [2, 0, 4, False]
    assert interval([10], [7], 2) == [-3, -5, -1, True]


def test_the_least_margin_is_3_percent_of_a_part_2_of_the_run_or_one_interval():
    found = [noise.least(90, 100, 1), noise.least(10, 100, 1), noise.least(10, 100, 5)]
    assert found == pytest.approx([2.7, 2, 5])


def test_an_interval_is_widened_at_both_ends():
    assert noise.widened(table((5, 3, 7)), pd.Series([4])).equals(table((5, -1, 11)))


@pytest.mark.parametrize(
    ("wall", "work", "cpus", "steadied", "sure"),
    [
        ((5, -1, 11), (0.4, 0.2, 0.6), (1, -4, 6), (5, 0.2, 5), 0.4),
        ((-1, -7, 5), (-4, -5, -3), (3, -2, 8), (-1, -5, -1), -4),
        ((5, 4, 6), (3, 2, 4), (2, -1, 5), (5, 4, 6), 5),
        # Busy CPUs did change, the work did not, or it changed against the wall time.
        ((1, -1, 3), (4, 3, 5), (-3, -4, -2), (1, -1, 3), 0),
        ((5, -1, 11), (4, 0, 8), (1, -4, 6), (5, -1, 11), 0),
        ((-1, -7, 5), (4, 3, 5), (-5, -11, 1), (-1, -7, 5), 0),
    ],
)
def test_a_sure_change_of_work_shows_through_noisy_busy_cpus(wall, work, cpus, steadied, sure):
    found = noise.steadied(table(wall), table(work), table(cpus))
    assert found.to_dict() == table(steadied).assign(sure=sure).to_dict()


@pytest.mark.parametrize(
    ("old", "new", "by_part", "in_all"),
    [
        # A tenth of the part and of a further 10 s, or three tenths without cycles.
        ({}, {}, [2, 7, 4], 13),
        ({}, {"cycles": 0}, [6, 27, 27], 39),
        # A phase that shrinks to less than a third can have the noise of all.
        ({}, {"time_s": [10, 60, 10]}, [2, 7, 3], 12),
        ({}, {"time_s": [2, 60, 8]}, [1.6, 7, 7.9], 11.5),
        # A neighbour explains busy CPUs that fall by 2.5, and half of a fall by 2.5 squared.
        ({}, {"busy_cpus": [nan, 0.5, 1]}, [2 + 8 + 3, 7 + 8, 4], 21),
        ({"busy_cpus": [nan, 0.16, 1]}, {}, [2 + 4 + 5.04, 7 + 4, 4], 17),
        ({"busy_cpus": [nan, 1.1, 2]}, {"busy_cpus": [nan, 1, 2]}, [2, 7, 4], 13),
        ({"busy_cpus": [nan, 4, 1], "cycles": 0}, {"busy_cpus": [nan, 2, 1]}, [14, 35, 27], 47),
    ],
)
def test_single_runs_are_assumed_to_differ_by_a_share_of_their_time(old, new, by_part, in_all):
    run = {"time_s": [10, 60, 30], "cycles": [0, 0.5, 0.5], "busy_cpus": [nan, 1, 1]}
    old, new = pd.DataFrame(run | old), pd.DataFrame(run | new)
    split = pd.DataFrame({"parallelism": [0, -8, 0]}) * (old["busy_cpus"][1] != new["busy_cpus"][1])
    found = noise.assumed(old, new, split, "time_s")
    assert [*found[0], found[1]] == pytest.approx([*by_part, in_all])


def test_without_times_the_noise_is_a_share_of_the_cycles():
    run = pd.DataFrame({"cycles": [0, 60, 40], "busy_cpus": nan})
    found = noise.assumed(run, run, pd.DataFrame({"cpi": [0, 0, 0]}), "cycles")
    assert [*found[0], found[1]] == pytest.approx([1, 7, 5, 13])


def test_a_cut_can_move_only_as_much_work_as_confusable_phases_changed_the_other_way():
    split = pd.DataFrame({"waiting": [-0.25, 0, 0, 0], "cpi": 9, "instructions": [0, 2, -0.5, 0]})
    for work in (split, split.rename(columns={"instructions": "cpu_time"})):
        assert list(noise.moved(work, None)) == [0.25, 0.75, 0.5, 0]
    close = pd.DataFrame([[a in (1, 2) and b in (1, 2) for a in range(4)] for b in range(4)])
    assert list(noise.moved(split, close)) == [0, 0.5, 0.5, 0]
    assert list(noise.moved(split.abs(), None)) == [0, 0, 0, 0]
    unsplit = pd.DataFrame({"waiting": [-1, 0], "other": [0, 3]})
    assert list(noise.moved(unsplit, None)) == [1, 1]
