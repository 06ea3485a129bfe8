import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.svm import LinearSVC

from corecast.phases.classify import Labelling, label_table
from corecast.phases.predictors import BASELINES, DURATION, NEXT_PHASE, PREDICTORS, WINDOW
from corecast.phases.predictors.base import Protocol
from corecast.phases.predictors.linear_svm import solve_svms
from corecast.phases.predictors.lstm_layer import backward, forward
from corecast.phases.predictors.period import best_periods
from corecast.phases.samples import select_samples
from corecast.phases.study.forecast import Forecaster
from corecast.phases.study.training import train
from corecast.tensorflow_setup import tensorflow

QUICK = Protocol(history=8, horizon=4, lstm_steps=200)
CYCLE = np.repeat([0, 1, 0, 2], [2, 3, 2, 5])


@pytest.fixture
def forecaster(trace):
    def make(planted, protocol=QUICK, window=1):
        samples = select_samples(trace(planted, noise=0)).samples
        labelling = Labelling(planted, "planted", window)
        return Forecaster(samples, label_table(samples, labelling, labelling), protocol)

    return make


@pytest.mark.parametrize("name", [name for name in WINDOW if name not in BASELINES])
def test_window_contract(history, name):
    whole, origins = history(np.tile(np.repeat([0, 1], [4, 3]), 60)), np.arange(299, 400)
    model = train(WINDOW[name], whole.before(300), QUICK)
    forecast = model.predict(whole, origins)
    assert np.array_equal(forecast, whole.ahead(origins, 4))
    assert np.array_equal(
        clone(model).fit(whole.before(300)).predict(whole, origins[7:9]), forecast[7:9]
    )


@pytest.mark.parametrize("target", [*NEXT_PHASE.values(), *DURATION.values()])
def test_change_contract(history, target):
    whole, which = history(np.tile(CYCLE, 60)), np.arange(170, 230)
    model = train(target, whole.before(500), QUICK)
    truth = whole.runs.duration[which] if "duration" in target else whole.runs.phase[which + 1]
    assert np.array_equal(model.predict(whole.runs, which), truth)
    assert model.error(whole.runs, which) == 0


def test_the_history_table_goes_on_learning(history):
    whole = history([0, 1] * 20 + [0, 1, 2] * 20)
    table = train(NEXT_PHASE["ght"], whole.before(40), QUICK)
    assert table.error(whole.runs, np.arange(40, 50)) > 0
    assert table.error(whole.runs, np.arange(60, 99)) == 0


def test_the_joint_svms_match_liblinear():
    rng = np.random.default_rng(0)
    inputs = rng.normal(size=(400, 6)).cumsum(axis=1).astype(np.float32)
    signs = np.sign(inputs[:, :3] + rng.normal(size=(400, 3))).astype(np.float32)
    expected = [LinearSVC(C=0.5, fit_intercept=False).fit(inputs, y).coef_[0] for y in signs.T]
    assert pytest.approx(np.array(expected), abs=0.01) == solve_svms(inputs, signs, 0.5).T


def test_the_lstm_and_its_gradient_match_keras():
    tf, rng = tensorflow(), np.random.default_rng(0)
    keras, sequences = tf.keras, rng.normal(size=(3, 5, 2)).astype(np.float32)
    network = keras.Sequential([keras.Input((5, 2)), keras.layers.LSTM(4), keras.layers.Dense(3)])
    with tf.GradientTape() as tape:
        logits = network(sequences)
        loss = tf.reduce_sum(logits**2)
    seen = forward(weights := network.get_weights(), sequences)
    np.testing.assert_allclose(seen.logits, logits, atol=1e-5)
    ours = backward(weights, sequences, seen, 2 * seen.logits)
    for found, expected in zip(ours, tape.gradient(loss, network.trainable_weights), strict=True):
        np.testing.assert_allclose(found, expected, atol=1e-5)


def test_a_long_period_is_found(history):
    whole = history(np.tile(np.random.default_rng(0).integers(0, 3, 700), 2))
    assert best_periods(whole, np.array([1000, 1399])).tolist() == [[700, 700]] * 2


def test_rhythm_sees_the_end_of_phases_longer_than_the_window(forecaster):
    scores = forecaster(np.tile(np.repeat([0, 1, 2], [90, 60, 45]), 14), Protocol())
    rhythm, tree = 1 - scores.scores(["rhythm", "dt"])["accuracy"]
    assert rhythm < 0.005 < 0.1 < tree


def test_rhythm_follows_a_pattern_that_training_never_saw(forecaster):
    planted = np.r_[np.tile(CYCLE, 175), np.tile(np.repeat([3, 1], [6, 9]), 60)]
    rhythm, tree = forecaster(planted).scores(["rhythm", "dt"])["accuracy"]
    assert rhythm > 0.75 > 0.6 > tree


def test_scores_by_hand(forecaster):
    # CPI 0.5 for 6 samples and 1 for 4. The test part has 300 samples and 60 runs.
    found = forecaster(np.tile(np.repeat([0, 1], [6, 4]), 100), Protocol(horizon=1))
    scores = found.scores([*BASELINES, "ght+lv"]).set_index("predictor")
    assert list(scores["accuracy"]) == pytest.approx([0.6, 0.8, 0.8, 1])
    assert list(scores["cpi_error"]) == pytest.approx([0.2, 0.1, 0.1, 0])
    assert list(scores["efp"]) == pytest.approx([4, 2, 2, 0])
    assert scores.loc["ght+lv", "duration_mae"] == 0
    assert pd.isna(scores.loc["ght+lv", "duration_mae_vs_lv"])


def test_a_label_counts_as_known_only_when_its_window_ends(forecaster):
    planted = np.tile(np.repeat([0, 1], 10), 50)
    scores = forecaster(planted, Protocol(horizon=1), window=5).scores(["last_value", "no_change"])
    assert list(scores["accuracy"]) == pytest.approx([0.5, 0.5])


def test_too_few_transitions_give_no_score(forecaster):
    scores = forecaster(np.repeat([0, 1, 0], 200)).scores(PREDICTORS)
    assert set(scores["status"]) == {"not enough transitions"}
    assert "accuracy" not in scores
    long = forecaster(np.tile(CYCLE, 10), Protocol(horizon=50)).scores(["dt"])
    assert long["status"][0] == "not enough samples"


def test_the_search_picks_what_the_validation_part_needs(history):
    # Durations repeat every seventh run of a phase, which five of them cannot tell.
    lengths = np.tile(np.repeat([3, 9, 2, 2, 12, 4, 7], 2), 30)
    whole = history(np.repeat(np.arange(len(lengths)) % 2, lengths))
    assert train(DURATION["lr"], whole, Protocol(tune=True)).own == 10
    assert train(DURATION["lr"], whole, Protocol()).own == 5


def test_caps_are_kept_and_reported(forecaster):
    capped = forecaster(np.tile(CYCLE, 100), Protocol(max_windows=150, max_transitions=60))
    assert list(capped.scores(["dt", "svm+lr"])["trained_on"]) == [150, 60]
