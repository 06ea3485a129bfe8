"""How well the phases shown and CPI can be forecast, and the forecast past the trace's end."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from corecast.phases.classifiers.jump import telling_columns
from corecast.phases.classifiers.markov import HiddenMarkovModel
from corecast.phases.features import cpi_of, has_cpi, training_size
from corecast.phases.metrics import run_starts
from corecast.phases.online.blend import HISTORY, forecast_from, score_cpi

MOST_TESTED = 4000
"""Of a long test part, only so many samples are forecast."""
LEAST_TRANSITIONS = 3

_LEAST_CORRELATION, _LEAST_REPEATS = 0.4, 3
"""A period needs both, since a few slow waves correlate by chance."""


@dataclass(frozen=True)
class Outlook:
    scores: pd.DataFrame
    """`accuracy`, `cpi_error` and `coverage` of the `predictor`s blend, last_value and constant."""
    tested: int
    transitions: tuple[int, int]
    """Changes of phase before the tested samples, and among them."""
    period: int | None
    forecast: pd.DataFrame


def outlook(
    samples: pd.DataFrame, features: np.ndarray, phase: np.ndarray, horizon: int
) -> Outlook:
    split = max(training_size(samples), len(samples) - MOST_TESTED)
    origins = np.arange(split - 1, len(samples) - horizon)
    scores = pd.DataFrame(
        np.nan,
        pd.Index(["blend", "last_value", "constant"], name="predictor"),
        ["accuracy", "cpi_error", "coverage"],
    )
    upcoming = forecast_from(phase, len(phase) - 1, horizon, discrete=True).estimate[-1]
    forecast = pd.DataFrame(
        {"samples_ahead": np.arange(horizon) + 1, "phase": upcoming.astype(int)}
    )
    if len(origins):
        known = causal_labels(features, phase, split)
        blend = forecast_from(known, split - 1, horizon, discrete=True).estimate[:-horizon]
        guesses = (blend, known[origins, None], np.bincount(phase[:split]).argmax())
        truth = phase[origins[:, None] + np.arange(1, horizon + 1)]
        scores["accuracy"] = [np.mean(guess == truth) for guess in guesses]
    if has_cpi(samples):
        score, last = score_cpi(cpi_of(samples), split, horizon)
        errors = ("cpi_error", "persistence_cpi_error", "constant_cpi_error")
        scores["cpi_error"] = [score.get(name, np.nan) for name in errors]
        scores.loc["blend", "coverage"] = score.get("coverage", np.nan)
        forecast = forecast.assign(cpi=last.estimate, low=last.low, high=last.high)
    starts = run_starts(phase)[1:]
    return Outlook(
        scores.reset_index(),
        len(samples) - split,
        (int((starts < split).sum()), int((starts >= split).sum())),
        period_of(features[:, 0]) or period_of(phase),
        forecast.reindex(columns=["samples_ahead", "phase", "cpi", "low", "high"]),
    )


def causal_labels(features: np.ndarray, phase: np.ndarray, split: int) -> np.ndarray:
    """The phases shown up to the split. From there, which of those each sample seems to be in,
    judged from no later sample."""
    points = np.ascontiguousarray(features[:, telling_columns(features[:split])].T)
    numbers, codes = np.unique(phase[:split], return_inverse=True)
    model, start = HiddenMarkovModel.of(points[:, :split], codes), max(split - HISTORY, 0)
    return np.r_[phase[:split], numbers[model.causal(points[:, start:])[split - start :]]]


def period_of(series: np.ndarray) -> int | None:
    """The shortest lag whose autocorrelation has a peak nearly as high as the highest."""
    values = series.clip(*np.quantile(series, [0.01, 0.99]))
    if not np.ptp(values):
        return None
    power = np.abs(np.fft.rfft(values - values.mean(), 1 << (2 * len(values)).bit_length())) ** 2
    correlation = np.fft.irfft(power)[: len(values) // _LEAST_REPEATS]
    # A peak counts only for its rise from the trough before it, as a trend is alike at every lag.
    correlation /= correlation[0]
    height = np.minimum(correlation, correlation - np.minimum.accumulate(correlation))
    if height.max() < _LEAST_CORRELATION:
        return None
    first = int(np.argmax(height >= 0.7 * height.max()))
    return first + int(height[first : first + first // 4 + 1].argmax())
