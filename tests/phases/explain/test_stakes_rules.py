"""What each part of a run would save, worked out by hand."""

from dataclasses import astuple

import pandas as pd
import pytest
from numpy import nan

from corecast.phases.explain.ledger import UNCOUNTED, WAITING
from corecast.phases.explain.stakes import Stake, stakes


def found(shares, has_cycles=True, **columns):
    """Each stake's phase, share, factor and best phase. A list of shares starts at phase 1."""
    shares = shares if isinstance(shares, dict) else dict(enumerate(shares, 1))
    columns = {"cpi": 1.0, "ghz": 3.0, "busy_cpus": 1.0, "retiring": nan} | columns
    table = pd.DataFrame({"share": shares.values(), **columns}, list(shares))
    rows = map(astuple, stakes(table, has_cycles))
    return [(phase, round(share, 6), *rest) for phase, share, *rest in rows]


def test_a_phase_would_save_most_by_matching_the_best_in_one_factor():
    speeds = {"cpi": [2, 0.5, 0.5], "ghz": [3, 2, 4], "busy_cpus": [4, 4, 1]}
    assert found([0.2, 0.4, 0.4], **speeds) == [
        (3, 0.3, "busy_cpus", 1),
        (2, 0.2, "ghz", 3),
        (1, 0.15, "cpi", 2),
    ]


def test_retiring_stands_in_only_where_no_phase_has_a_cpi():
    assert found([0.5, 0.5], cpi=nan, retiring=[0.8, 0.2]) == [(2, 0.375, "retiring", 1)]
    assert found([0.6, 0.4], cpi=[1, nan], retiring=[0.8, 0.2]) == [(1, 0.6, "", 0)]


def test_only_a_phase_with_a_twentieth_of_the_busy_time_sets_the_standard():
    assert found([0.95, 0.05], cpi=[2, 1]) == [(1, 0.475, "cpi", 2)]
    assert found([0.96, 0.04], cpi=[2, 1]) == [(1, 0.96, "", 0)]
    assert found({1: 0.46, 2: 0.04, WAITING: 0.5}, cpi=[2, 1, 0.1])[1] == (1, 0.23, "cpi", 2)
    # Where no phase has that much, the longest do.
    assert found([0.04] * 24 + [0.039], cpi=[2] * 24 + [8]) == [(25, 0.02925, "cpi", 1)]


def test_without_cycles_less_than_one_cpu_is_no_stake_and_the_longest_phase_may_be():
    blind = {"has_cycles": False, "cpi": nan, "ghz": nan}
    assert found([0.6, 0.4], busy_cpus=[2, 0.5], **blind) == [
        (1, 0.6, "", 0),
        (2, 0.2, "busy_cpus", 1),
    ]
    assert found([0.6, 0.4], busy_cpus=[0.5, 2], **blind) == [(1, 0.3, "busy_cpus", 2)]
    assert found({1: 0.7, WAITING: 0.3}, **blind) == [(1, 0.7, "", 0), (WAITING, 0.3, "", 0)]


def test_a_phase_with_nothing_to_gain_comes_after_waiting_of_2_percent():
    parts = [stake[0] for stake in found({1: 0.95, WAITING: 0.02, UNCOUNTED: 0.03})]
    assert parts == [UNCOUNTED, WAITING, 1]
    assert found({1: 0.99, WAITING: 0.01}) == [(1, 0.99, "", 0)]
    assert found({1: 0.01, WAITING: 0.99}) == [(WAITING, 0.99, "", 0)]


@pytest.mark.parametrize(
    ("share", "stake"), [(0.04, (2, 0.02, "cpi", 1)), (0.039, (1, 0.9, "", 0))]
)
def test_a_gain_must_be_2_percent_of_the_run(share, stake):
    assert found([0.9, share], cpi=[1, 2]) == [stake]


def test_only_a_phase_without_a_factor_is_named_for_its_length():
    some = Stake(1, 0.5), Stake(1, 0.5, "cpi", 2), Stake(WAITING, 0.5)
    assert [stake.is_only_long for stake in some] == [True, False, False]
