"""Simple forecasts of a series, each of which suits another kind of program."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

MEDIANS = (1, 5, 25, 125)
"""For steady or wandering programs: the median of so many latest values."""
ANALOGUES, LAGS, MEANS = (15, 61), 20, (4, 32, 48, 64, 128, 256)
"""For recurring ones: what followed the moments most alike in their lags and longer means."""
MAX_PERIOD, REPEATS = 1024, 5
"""For strictly periodic ones: the last period, and the median of several."""
REGRESSION_LAGS, REGRESSION_ROWS, RIDGE = 96, 2000, 0.1
"""For drifting ones: a robust ridge regression on the lags, about their median."""
REACH = max(MEANS)
"""The most values before an origin that its inputs use."""

_PERIOD_FIT, _AS_GOOD = 512, 1.2
"""A period must fit so many latest values. A divisor of it wins within this factor of mismatch."""
_BASE = 25
"""The regression is about the median of so many latest values."""
_LAG_WEIGHTS = np.linspace(0.5, 1.2, LAGS, dtype=np.float32)
"""In the distance between two moments, the newest lags count most."""


class Experts:
    """Fitted to a series, whose first REACH values only lead up to the first origin."""

    def __init__(self, series: np.ndarray, horizon: int) -> None:
        self._steps = np.arange(1, horizon + 1)
        earlier = np.arange(REACH, max(len(series) - horizon, REACH + 1))
        self._futures = series[(earlier[:, None] + self._steps).clip(max=len(series) - 1)]
        low, self._level, high = np.quantile(series[REACH:], [0.01, 0.5, 0.99]).astype(np.float32)
        # One spike must not make a moment unlike its analogues for as long as the means hold it.
        self._bounds = (2 * low - high, 2 * high - low)
        self._shapes = self._shapes_at(series, earlier)
        self._norms = np.square(self._shapes).sum(axis=1) / 2
        self._period = _period(series[REACH:].clip(*self._bounds), horizon)
        self._regress(series, earlier[-REGRESSION_ROWS:])

    def forecasts(self, series: np.ndarray, origins: np.ndarray) -> np.ndarray:
        """[expert, origin, step], from the values up to each origin."""
        shapes = self._shapes_at(series, origins)
        few, many = (min(count, len(self._norms) // 8 * 2 + 1) for count in ANALOGUES)
        distances = self._norms - shapes @ self._shapes.T
        rows = np.argpartition(distances, many - 1, axis=1)[:, :many]
        rows = np.take_along_axis(rows, np.take_along_axis(distances, rows, 1).argsort(axis=1), 1)
        followed = self._futures[rows]
        offsets = shapes[:, None, :LAGS] - self._shapes[rows[:, :few], :LAGS]
        shifts = offsets.sum(axis=2, keepdims=True) / _LAG_WEIGHTS.sum()

        turns = np.arange(REPEATS)[:, None] % max(len(self._norms) // self._period, 1)
        back = (-(-self._steps // self._period) + turns) * self._period
        repeated = series[(origins[:, None, None] + self._steps - back).clip(0)]
        inputs, base = self._inputs(series, origins)
        return np.stack(
            np.broadcast_arrays(
                self._level,
                *(_median(_windows(series, origins, span))[:, None] for span in MEDIANS),
                _median(followed),
                _median(followed[:, :few]),
                _median(followed[:, :few] + shifts),
                _median(repeated),
                repeated[:, 0],
                base + inputs @ self._weights,
            )
        )

    def _shapes_at(self, series: np.ndarray, origins: np.ndarray) -> np.ndarray:
        part = series[origins[0] - REACH : origins[-1] + 1].clip(*self._bounds) - self._level
        sums, at = np.cumsum(part, dtype=float), origins - origins[0] + REACH
        means = np.array([(sums[at] - sums[at - span]) / span for span in MEANS], np.float32)
        return np.column_stack([_windows(part, at, LAGS) * _LAG_WEIGHTS, 2 * means.T])

    def _inputs(self, series: np.ndarray, origins: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        base = _median(_windows(series, origins, _BASE))[:, None]
        offsets = (_windows(series, origins, self._lags) - base).clip(-self._limit, self._limit)
        return np.column_stack([offsets, np.full_like(base, self._limit / 4)]), base

    def _regress(self, series: np.ndarray, origins: np.ndarray) -> None:
        """Least squares on clipped values, then once more with the worst rows weighted down."""
        targets = (
            self._futures[-len(origins) :] - _median(_windows(series, origins, _BASE))[:, None]
        )
        self._lags = int(np.clip(len(origins) // 6, 4, REGRESSION_LAGS))
        self._limit = float(2 * np.quantile(np.abs(targets), 0.95) + 1e-4)
        inputs = self._inputs(series, origins)[0].astype(float)
        targets, trusted = targets.clip(-self._limit, self._limit), inputs
        for _ in range(2):
            gram = trusted.T @ inputs
            gram += np.eye(len(gram)) * RIDGE * np.trace(gram) / len(origins)
            self._weights = np.linalg.solve(gram, trusted.T @ targets).astype(np.float32)
            errors = np.abs(targets - inputs @ self._weights).mean(axis=1, keepdims=True)
            trusted = inputs / (errors + np.median(errors) / 2 + 1e-9)


def _windows(series: np.ndarray, origins: np.ndarray, length: int) -> np.ndarray:
    return sliding_window_view(series, length)[origins - length + 1]


def _median(values: np.ndarray) -> np.ndarray:
    """Over an odd second axis. Sorting short rows is several times as fast as np.median."""
    return np.sort(values, axis=1)[:, values.shape[1] // 2]


def _period(series: np.ndarray, horizon: int) -> int:
    """The lag at which the latest values repeat earlier ones best."""
    recent = series[-min(_PERIOD_FIT, max(len(series) // 2, 1)) :]
    if (longest := min(MAX_PERIOD, len(series) - len(recent))) < 2:
        return 1
    earlier = sliding_window_view(series[-len(recent) - longest : -1], len(recent))[::-1]
    mismatch = np.abs(earlier - recent).sum(axis=1)
    # A short lag fits any long run, but foretells nothing unless its multiples fit too.
    shortest = min(horizon, longest // 2)
    best = shortest + mismatch[shortest - 1 :].argmin()
    # A multiple of the period fits as well, but has fewer repeats to take a median of.
    parts = np.flatnonzero(best % np.arange(1, best + 1) == 0)
    return int(parts[np.argmax(mismatch[parts] <= _AS_GOOD * mismatch[best - 1])]) + 1
