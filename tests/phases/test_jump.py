"""The default phases of synthetic traces that are hard in one way each."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from corecast import api
from corecast.phases.classifiers.jump import JumpModel
from corecast.phases.metrics import run_lengths, run_starts


def found(log_cpi, phases=None):
    return JumpModel(phases).fit(log_cpi[:, None]).hindsight(log_cpi[:, None])


def noise(size, spread, seed=0):
    return np.random.default_rng(seed).normal(0, spread, size)


def test_outliers_are_marked_and_neither_hide_phases_nor_become_one(counts):
    cpi = np.tile(np.linspace(2.9, 0.9, 45), 6)
    cpi[[100, 101, 102, 200]] = 80
    result = api.phases(counts(cpi))
    assert len(result.phases) >= 2
    assert result.phases["share"].min() > 0.1
    assert list(np.flatnonzero(result.labels["outlier"])) == [100, 101, 102, 200]


def test_a_very_slow_stretch_is_a_phase(counts):
    result = api.phases(counts(np.tile(np.repeat([0.4, 350], [32, 8]), 4)))
    assert list(result.phases["cpi"]) == pytest.approx([0.4, 350], rel=0.02)
    assert list(result.phases["share"]) == pytest.approx([0.8, 0.2])


@pytest.mark.parametrize("seed", range(3))
def test_boundaries_are_exact_among_spikes(seed):
    planted = np.repeat([0, 2, 1, 0, 1], [90, 40, 200, 15, 80])
    values = 0.3 * planted + noise(len(planted), 0.04, seed)
    values[11::23] += 2
    assert list(run_starts(found(values))) == list(run_starts(planted))


@pytest.mark.parametrize("size", [150, 3000])
def test_noise_and_a_slow_drift_make_no_phases(size):
    assert not found(noise(size, 0.3)).any()
    assert not found(np.linspace(0, 0.2, size) + noise(size, 0.01)).any()


def test_a_brief_phase_is_found_in_a_trace_too_long_to_fit_whole():
    values = np.tile(np.repeat([0, 0.4], 700), 50) + noise(70_000, 0.03)
    values[33_333:33_433] += 1.5
    assert list(np.flatnonzero(found(values) == found(values)[33_400])) == [*range(33_333, 33_433)]


def test_phases_of_equal_cpi_are_told_apart_by_an_event(counts):
    misses = np.tile(np.repeat([0.002, 0.02], 40), 3)
    assert list(api.phases(counts(np.ones(240), **{"branch-misses": misses})).phases["runs"]) == [
        3,
        3,
    ]


def test_a_gap_in_an_event_makes_no_phase(counts):
    misses = np.r_[np.full(30, np.nan), np.full(170, 0.01)]
    table = counts(np.tile(np.repeat([0.6, 1.8], [30, 20]), 4), **{"cache-misses": misses})
    assert list(api.phases(table).phases["runs"]) == [4, 4]


@settings(max_examples=25)
@given(
    st.lists(st.tuples(st.floats(-2, 6), st.integers(1, 30)), min_size=1),
    st.sampled_from([None, 3]),
)
def test_no_run_is_a_single_sample(runs, phases):
    values = np.resize(np.repeat(*zip(*runs, strict=True)), 120)
    labels = found(values, phases)
    assert run_lengths(labels).min() > 1
    assert len(set(labels)) <= (phases or 10)


def test_real_periodic_traces_get_their_phases_in_both_halves(samples):
    table = api.phases(samples / "perf/csv-tonto.csv").runs[0].samples[["cycles", "instructions"]]
    first, second = (api.phases(half).phases["cpi"] for half in (table[:248], table[248:]))
    assert len(first) == 2
    assert list(first) == pytest.approx(list(second), rel=0.02)
