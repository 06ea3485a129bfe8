"""Forecasts that repeat the past, at the period that fits the latest samples best."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from corecast.phases.history import History

MAX_PERIOD = 1024
MEMORIES = (16, 128)
"""How many of the latest samples a period has to fit. Each gives one forecast."""

_STRIDE = 4  # samples between two searches
_CPI_STEPS = 8  # per standard deviation; another phase counts as one standard deviation
_CPI_LIMIT = 6


def best_periods(history: History, origins: np.ndarray) -> np.ndarray:
    """For each origin, a period for each of MEMORIES. Time is linear in the origins' span.

    Mismatches are small whole numbers, which is fast, and makes a result independent of the other
    origins that it is computed with.
    """
    ends = (history.known_until[origins] + 1) // _STRIDE * _STRIDE
    first = ends[0] - max(MEMORIES)
    rows = np.arange(first - MAX_PERIOD, ends[-1]).clip(0)
    cpi = (history.features[rows, 0].clip(-_CPI_LIMIT, _CPI_LIMIT) * _CPI_STEPS).astype(np.int8)
    now, before = _lagged(cpi)
    mismatch = np.abs(now - before)
    now, before = _lagged(history.labels[rows].astype(np.int8))
    mismatch += (now != before) * np.int8(_CPI_STEPS)

    strides = mismatch.reshape(-1, _STRIDE, MAX_PERIOD).sum(axis=1, dtype=np.int16)
    totals = np.zeros((len(strides) + 1, MAX_PERIOD), np.int32)
    for row, stride in enumerate(strides):  # several times as fast as cumsum down the columns
        np.add(totals[row], stride, out=totals[row + 1])
    at, of_origin = np.unique((ends - first) // _STRIDE, return_inverse=True)
    periods = [(totals[at] - totals[at - m // _STRIDE]).argmin(axis=1) + 1 for m in MEMORIES]
    return np.column_stack(periods)[of_origin]


def repeat_past(
    history: History, origins: np.ndarray, periods: np.ndarray, horizon: int
) -> np.ndarray:
    """The known label that lies a whole number of periods before each sample to be forecast."""
    targets = origins[:, None] + np.arange(1, horizon + 1)
    unknown = targets - history.known_until[origins, None]
    back = -(-unknown // periods[:, None]) * periods[:, None]
    return history.labels[(targets - back).clip(0)]


def _lagged(series: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A column of values, and beside each the MAX_PERIOD before it, nearest first."""
    windows = sliding_window_view(series[::-1].copy(), MAX_PERIOD + 1)[::-1]
    return windows[:, :1], windows[:, 1:]
