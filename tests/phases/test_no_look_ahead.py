"""From a reader's table to forecasts: nothing made up to a moment depends on what follows it."""

import numpy as np
import pytest

from corecast.phases.classifiers import CLASSIFIERS, MANUAL
from corecast.phases.classify import Labelling, classify, label_table
from corecast.phases.predictors import BASELINES, PREDICTORS, WINDOW
from corecast.phases.predictors.base import Protocol
from corecast.phases.samples import select_samples
from corecast.phases.study.forecast import Forecaster

SAMPLES, SPLIT = 600, 420
RANDOM = np.random.default_rng(1)
PLANTED = np.repeat(RANDOM.integers(1, 3, 200).cumsum() % 3, RANDOM.integers(3, 16, 200))[:SAMPLES]


def forecasts(table, planted, classifier, protocol, predictors):
    """Each predictor's forecasts; row i is the one made at sample SPLIT - 1 + i."""
    samples = select_samples(table).samples
    assert len(samples) == SAMPLES
    if classifier == MANUAL:
        both = [Labelling(planted, "planted")] * 2
    else:
        both = classify(samples, classifier)
    made = Forecaster(samples, label_table(samples, *both), protocol)
    origins = np.arange(SPLIT - 1, SAMPLES - 1)
    return {p: made.windows(p, origins) if p in WINDOW else made.samples(p) for p in predictors}


def check(trace, classifier, protocol, predictors, moments):
    table = trace(PLANTED, noise=0.1)
    original = forecasts(table, PLANTED, classifier, protocol, predictors)
    for moment in moments:
        # The future gets a new phase, other durations, a far wider scale and missing values.
        later = table.index > moment
        planted = np.where(later, 3 - np.arange(SAMPLES) // 7 % 2 * 3, PLANTED)
        changed = table.mask(np.broadcast_to(later[:, None], table.shape), trace(planted, seed=9))
        changed.loc[later, "cache-misses"] *= np.resize([50, np.nan, 1], later.sum())
        altered, kept = (
            forecasts(changed, planted, classifier, protocol, predictors),
            moment - SPLIT + 2,
        )
        for name in predictors:
            assert np.array_equal(original[name][:kept], altered[name][:kept]), (name, moment)
            assert name == "constant" or not np.array_equal(original[name], altered[name]), name


@pytest.mark.parametrize("classifier", [MANUAL, *CLASSIFIERS])
def test_later_samples_change_no_earlier_forecast(trace, classifier):
    protocol = Protocol(history=6, horizon=8, lstm_steps=20)
    check(trace, classifier, protocol, [*BASELINES, *PREDICTORS], [SPLIT - 1, 501])


@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_the_labels_for_forecasts_are_fitted_to_the_training_part_alone(trace, classifier):
    # A fit to the whole trace would spend one of two phases on the far slower ending.
    table = trace(np.resize(np.repeat([0, 1], 20), SAMPLES))
    slow = table.copy()
    slow.loc[SPLIT:, ["instructions", "cache-misses"]] = table.loc[0, "instructions"] / 30, 1e6
    (before, first), (after, second) = (
        classify(select_samples(counts).samples, classifier, phases=2) for counts in (table, slow)
    )
    assert np.array_equal(first.labels[:400], second.labels[:400])
    assert not np.array_equal(before.labels[:400], after.labels[:400])


def test_nor_at_any_other_moment_of_a_window(trace):
    predictors = ["last_value", "no_change", "rhythm", "ght+lv", "svm+lr", "svm+svm"]
    check(trace, "2kmeans", Protocol(horizon=8), predictors, range(470, 480))


def test_nor_does_the_search_see_the_test_part(trace):
    protocol = Protocol(history=6, horizon=8, tune=True)
    check(trace, "gmm", protocol, ["dt", "svm", "rhythm", "ght+lr", "svm+mlp"], [450])


def test_the_cpi_that_a_forecast_stands_for_comes_from_the_training_part(trace):
    # In training, CPI is 0.5 and 1. In the test part those phases are slower, and a third is new.
    labels = np.r_[np.resize([0, 0, 1], SPLIT), np.resize([0, 1, 2], SAMPLES - SPLIT)]
    planted = np.where(np.arange(SAMPLES) < SPLIT, labels, 3)
    samples, both = select_samples(trace(planted, noise=0)).samples, [Labelling(labels, "")] * 2
    made = Forecaster(samples, label_table(samples, *both), Protocol())
    assert [made.constant_cpi, *made.phase_cpi] == pytest.approx([0.5, 0.5, 1, 0.5])
