from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from corecast.cpu.metrics import bootstrap_interval, footrule, kendall_tau, top_k_hits
from corecast.cpu.study.accuracy import accuracy, summarise

ORDERS = st.integers(2, 12).flatmap(lambda n: st.tuples(*[st.permutations(range(n))] * 2))
TIED = st.lists(st.tuples(st.integers(0, 2), st.integers(0, 2)), min_size=2, max_size=5)


def test_footrule_by_hand():
    # Ranks 1 2 3 4 5 against 2 1 3 5 4 differ by 4 in all, out of floor(25 / 2).
    assert footrule(np.array([10, 20, 30, 40, 50]), np.array([7, 5, 8, 99, 9])) == 4 / 12


@given(ORDERS)
def test_footrule_is_a_symmetric_distance_from_0_to_1(orders):
    a, b = map(np.array, orders)
    assert 0 <= footrule(a, b) == footrule(b, a) <= 1
    assert (footrule(a, a), footrule(a, -a)) == (0, 1)
    assert footrule(np.exp(a), b) == footrule(a, b)


def test_kendall_tau_by_hand():
    # Of 6 pairs, 4 agree, 1 disagrees and 1 is tied on one side.
    assert kendall_tau(np.arange(4), np.array([1, 0, 2, 2])) == pytest.approx(3 / np.sqrt(6 * 5))
    assert np.isnan(kendall_tau(np.arange(4), np.zeros(4)))


def test_a_bootstrap_of_rankings_resamples_cpus_whole():
    order = np.arange(30)
    assert tuple(bootstrap_interval(footrule, order, 2 * order, seed=0)) == (0, 0)
    assert bootstrap_interval(kendall_tau, order, -order, seed=0) == pytest.approx((-1, -1))


def test_top_k_by_hand():
    truth = np.array([3.0, 1.0, 2.0, 4.0])
    assert top_k_hits(truth, [np.array([1, 3, 2, 4])], [1, 2, 3, 9]) == [0, 0, 1, 1]
    assert top_k_hits(truth, [np.zeros(4)], [1, 3]) == [0.25, 0.75]
    assert top_k_hits(truth, [np.array([0, 0, 1, 1]), np.array([5, 4, 0, 0])], [1]) == [1]


@given(TIED, st.integers(1, 5))
def test_top_k_is_the_average_over_every_order_of_the_rows(pairs, k):
    truth, key = np.array(pairs).T
    firsts = (sorted(rows, key=key.__getitem__)[:k] for rows in permutations(range(len(key))))
    expected = np.mean([truth[first].min() == truth.min() for first in firsts])
    assert top_k_hits(truth, [key], [k]) == [pytest.approx(expected)]


def test_bootstrap_interval_of_a_mean_matches_its_standard_error():
    values = np.random.default_rng(0).normal(size=400)
    low, high = bootstrap_interval(np.mean, values, seed=0)
    assert high - low == pytest.approx(2 * 1.96 * values.std() / 20, rel=0.1)


def test_errors_by_hand():
    cells = {"configuration": ["a", "b"], "workload": "w"}
    suite = pd.DataFrame({**cells, "cpu": ["A", "B"], "relative_runtime": [-0.5, 1.0]})
    split = {"group": "g", "test_set": 0, "n_measured": 0, "repetition": 0}
    guesses = {"estimate": [-0.4, 0.5], "low": [-0.6, 0.3], "high": [-0.3, 0.9]}
    row = accuracy(pd.DataFrame(cells | split | guesses), suite).iloc[0]
    expected = {"mae": 0.3, "mae_standardized": 0.3 / 0.75, "mape": (0.2 + 0.25) / 2}
    expected |= {"mae_of_mean": 0.75, "coverage": 0.5, "interval_width": (0.5 + 0.4) / 2}
    assert row[list(expected)].to_dict() == pytest.approx(expected)


def test_models_are_compared_on_the_splits_that_all_ran():
    table = pd.DataFrame({"model": ["lr", "lr", "dnn"], "repetition": [0, 1, 0], "mae": [1, 5, 2]})
    fixed = dict.fromkeys(["case", "suite", "trained_on", "group"], "x")
    fixed |= dict.fromkeys(["test_set", "n_measured", "mape", "coverage", "interval_width"], 0)
    summary = summarise(table.assign(**fixed)).set_index("model")
    assert summary[["mae", "shared_mae"]].to_dict("list") == {"mae": [2, 3], "shared_mae": [2, 1]}
    assert list(summary.loc["lr", ["mae_q1", "mae_median", "mae_q3"]]) == [2, 3, 4]
