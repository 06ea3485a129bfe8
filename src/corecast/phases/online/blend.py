"""`blend`: the experts' forecasts weighted by their recent errors, with a 90% interval.

    estimate  = sum_e weight[e] forecast[e],    weight[e] ~ recent_error[e] ** -SHARPNESS

The interval is adaptive conformal inference (Gibbs and Candes, 2021). Its bounds are the a / 2 and
1 - a / 2 quantiles of the latest errors, each divided by the size of the errors before it, and

    a += _ADAPTATION (1 - COVERAGE - share of the forecasts that missed)
"""

from typing import NamedTuple

import numpy as np

from corecast.phases.online.experts import REACH, Experts

COVERAGE = 0.9
HISTORY = 6000
"""The latest values that are kept, and learned from."""
MEMORIES, SHARPNESS = (24, 400), 12
"""An expert weighs its mean errors over these many values, to the power of -SHARPNESS."""
WARM_UP = 600
"""Forecasts before the first wanted one, which give the weights and the interval a record."""

_REFIT = 256
"""The most values between two fits of the experts, which take most of the time."""
_LUCK = 0.15
"""Of the long mean error, added to the short one. A lucky streak, such as persistence has within
any run, must not decide alone."""
_FORGETTING = 3
"""The long memory is at most a third of the values, so that errors from the start fade."""
_RESIDUALS, _ADAPTATION, _MOST_MISSES = 1000, 0.005, 0.35
"""The errors that the interval rests on, and the step and the ceiling of a."""
_FAR = 20
"""A scaled error counts up to this, so that one jump does not set the bounds."""
_TINY = 1e-6


class Forecast(NamedTuple):
    """Each is [origin, step ahead]."""

    estimate: np.ndarray
    low: np.ndarray
    high: np.ndarray


class Blend:
    """Forecasts after every value. `discrete` values are labels, and get whole numbers."""

    def __init__(
        self, horizon: int, past: np.ndarray, discrete: bool = False, history: int = HISTORY
    ) -> None:
        """`past` holds at least one value, and no forecast is made after its values."""
        self._horizon, self._discrete, self._kept = horizon, discrete, history + REACH
        past = np.asarray(past, np.float32)
        self._series = np.r_[np.full(REACH, past[0]), past][-self._kept :]
        self._seen = self._refit_at = len(past)
        self._recent: dict[str, np.ndarray] = {}
        self._residuals = np.zeros((0, horizon), np.float32)
        self._miss_rate = 1 - COVERAGE
        # After a jump, the near steps are the first to show which experts have followed it.
        self._step_weights = 1 / np.arange(1, horizon + 1)

    def extend(self, values: np.ndarray) -> Forecast:
        """Take one or more further values. How they are split among calls does not matter."""
        parts, values = [], np.asarray(values, np.float32)
        while len(values):
            if self._seen == self._refit_at:
                self._refit()
            some, values = np.split(values, [self._refit_at - self._seen])
            parts.append(self._step(some))
        return Forecast(*map(np.concatenate, zip(*parts, strict=True)))

    def _refit(self) -> None:
        self._series = self._series[-self._kept :]
        self._refit_at += int(np.clip(self._seen // 10, 8, _REFIT))
        self._experts = Experts(self._series, self._horizon)
        self._range = np.ptp(self._series)
        self._residuals = self._residuals[-_RESIDUALS:]
        if len(self._residuals) < 10:
            self._bounds = np.outer([-3, 3], np.ones(self._horizon))
            return
        # Steps share one shape of distribution, as each alone has too few independent errors.
        by_step = np.abs(self._residuals).clip(max=5).mean(axis=0) + _TINY
        tail = np.clip(self._miss_rate, 0.005, None) / 2
        low, high = np.quantile(self._residuals / by_step, [tail, 1 - tail])
        self._bounds = np.outer([min(low, 0), max(high, 0)], by_step)

    def _step(self, values: np.ndarray) -> Forecast:
        self._series = np.r_[self._series, values]
        self._seen += len(values)
        origins = np.arange(len(self._series) - len(values), len(self._series))
        each = self._experts.forecasts(self._series, origins).transpose(1, 2, 0)
        before = self._series[origins[0] - 1]
        errors = np.abs(self._due("each", each, before) - values[:, None, None])
        record = self._usual("errors", self._step_weights @ errors)
        weights = (record.min(axis=1, keepdims=True) / record) ** SHARPNESS
        weights /= weights.sum(axis=1, keepdims=True)
        if self._discrete:
            labels = _weighted_median(each, weights).round()
            return Forecast(*[labels.clip(self._series.min(), None)] * 3)

        estimate = (each * weights[:, None]).sum(axis=2)
        residuals = values[:, None] - self._due("estimate", estimate, before)
        size = self._usual("size", np.abs(residuals).mean(axis=1, keepdims=True))
        sizes = self._due("sizes", np.broadcast_to(size, estimate.shape), size[0, 0])
        self._residuals = np.r_[self._residuals, (residuals / sizes).clip(-_FAR, _FAR)]
        # Just after a jump both factors are huge, and their product would exceed anything seen.
        widest = np.maximum(self._range, 3 * size)
        low, high = (estimate + (size * bound).clip(-widest, widest) for bound in self._bounds)
        above, below = self._due("high", high, np.inf), self._due("low", low, -np.inf)
        missed = ((values[:, None] > above) | (values[:, None] < below)).mean(axis=1)
        for share in missed.tolist():
            moved = self._miss_rate + _ADAPTATION * (1 - COVERAGE - share)
            self._miss_rate = min(max(moved, 0), _MOST_MISSES)
        return Forecast(estimate, low, high)

    def _due(self, name: str, forecasts: np.ndarray, first: float) -> np.ndarray:
        """For each new value, what was forecast for it from 1, 2, ... values before."""
        rows, steps = self._after(name, forecasts, self._horizon, first), np.arange(self._horizon)
        return rows[self._horizon - 1 + np.arange(len(forecasts))[:, None] - steps, steps]

    def _usual(self, name: str, errors: np.ndarray) -> np.ndarray:
        """The geometric mean of the mean errors over each of MEMORIES."""
        rows = self._after(name, errors, max(MEMORIES), np.nan)
        sums, counts = np.nancumsum(rows, axis=0), np.cumsum(~np.isnan(rows), axis=0)
        now = np.arange(len(rows) - len(errors), len(rows))
        seen = self._seen + 1 - np.arange(len(errors), 0, -1)
        spans = (MEMORIES[0], (seen // _FORGETTING).clip(*MEMORIES))
        means = [(sums[now] - sums[now - m]) / (counts[now] - counts[now - m]) for m in spans]
        return np.sqrt((means[0] + _LUCK * means[1]) * means[1]) + _TINY

    def _after(self, name: str, new: np.ndarray, keep: int, first: float) -> np.ndarray:
        """The new rows below the `keep` before them, which at the start hold `first`."""
        earlier = self._recent.get(name, np.full((keep, *new.shape[1:]), first, float))
        rows = np.concatenate([earlier, new])
        self._recent[name] = rows[-keep:]
        return rows


def forecast_from(series: np.ndarray, first: int, horizon: int, discrete: bool = False) -> Forecast:
    """The forecasts at the origin `first` and at every later one."""
    start = max(first - WARM_UP, 1)
    whole = Blend(horizon, series[:start], discrete).extend(series[start:])
    return Forecast(*(part[first - start :] for part in whole))


def _weighted_median(each: np.ndarray, weights: np.ndarray) -> np.ndarray:
    order = each.argsort(axis=2)
    below = np.take_along_axis(weights[:, None], order, axis=2).cumsum(axis=2) < 0.5
    chosen = np.take_along_axis(order, below.sum(axis=2, keepdims=True), axis=2)
    return np.take_along_axis(each, chosen, axis=2)[:, :, 0]


def score_cpi(cpi: np.ndarray, split: int, horizon: int) -> tuple[dict[str, float], Forecast]:
    """The errors on every window after the split, if one fits, and the forecast past the end."""
    made = np.exp(forecast_from(np.log(cpi), split - 1, horizon))
    last, origins = Forecast(*made[:, -1]), np.arange(split - 1, len(cpi) - horizon)
    if not len(origins):
        return {}, last
    truth = cpi[origins[:, None] + np.arange(1, horizon + 1)]
    estimate, low, high = made[:, : len(origins)]
    score = {
        "cpi_error": np.abs(estimate - truth).mean(),
        # Single precision must not put a constant CPI outside its own interval.
        "coverage": np.mean((low <= truth * (1 + _TINY)) & (truth * (1 - _TINY) <= high)),
        "persistence_cpi_error": np.abs(cpi[origins, None] - truth).mean(),
        "constant_cpi_error": np.abs(np.median(cpi[:split]) - truth).mean(),
        "tested_on": len(origins),
    }
    return score, last
