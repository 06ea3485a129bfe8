import numpy as np
import pytest

from corecast.phases.explain.outlook import causal_labels
from corecast.phases.online.blend import HISTORY, Blend, forecast_from, score_cpi
from corecast.phases.online.experts import REACH

STEPS = np.arange(2000)
NOISE = np.random.default_rng(0).normal(0, 0.03, len(STEPS))
SIGNALS = {
    "steady": 0 * STEPS,
    "periodic": 0.7 * (STEPS % 57 < 20),
    "drifting": STEPS / 2500,
}


@pytest.mark.parametrize("name", SIGNALS)
def test_the_error_is_near_the_noise_and_the_interval_covers(name):
    cpi, best = np.exp(SIGNALS[name] + NOISE), np.exp(SIGNALS[name])
    score, _ = score_cpi(cpi, 1400, 20)
    assert score["cpi_error"] < 1.12 * np.abs(cpi - best)[1400:].mean()
    assert 0.86 < score["coverage"] < 0.94


def test_the_baselines_by_hand():
    score, _ = score_cpi(np.tile([1.0, 1, 1, 3], 50), 139, 1)
    assert score["tested_on"] == 61
    assert score["constant_cpi_error"] == pytest.approx(2 * 16 / 61)
    assert score["persistence_cpi_error"] == pytest.approx(2 * 31 / 61)


def test_later_values_change_no_earlier_forecast():
    series = (SIGNALS["periodic"] + NOISE)[:500]
    changed = np.r_[series[:401], 5 - series[401:]]
    for first, second in zip(*(forecast_from(s, 350, 8) for s in (series, changed)), strict=True):
        assert np.array_equal(first[:51], second[:51])
        assert not np.array_equal(first[51], second[51])


def test_nor_any_earlier_label_that_the_verdict_rests_on():
    phase = 1 + (STEPS[:500] % 57 < 20)
    features = (0.2 * phase + 3 * NOISE[:500]).astype(np.float32)[:, None]
    known = causal_labels(features, phase, 350)
    features[420:] += 1
    phase[350:] = 3
    assert np.array_equal(causal_labels(features, phase, 350)[:420], known[:420])


def test_values_may_come_in_any_pieces():
    series = (SIGNALS["periodic"] + NOISE)[:300]
    whole, stream = Blend(5, series[:1]).extend(series[1:]), Blend(5, series[:1])
    pieces = [stream.extend(piece).estimate for piece in np.array_split(series[1:], 41)]
    assert np.vstack(pieces)[100:] == pytest.approx(whole.estimate[100:], abs=1e-3)


def test_memory_is_bounded():
    blend = Blend(2, np.zeros(3 * HISTORY))
    blend.extend(NOISE)
    assert len(blend._series) <= HISTORY + 2 * REACH
    assert max(map(len, blend._recent.values())) <= 400
