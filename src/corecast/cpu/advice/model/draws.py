"""Random functions of a machine, drawn so that its values never depend on which others are asked.

So every filter of one question sees the same draws, and thousands of machines need no Cholesky
factor. Each array is [machines, DRAWS].
"""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

DRAWS = 1024
_POOL_BITS, _WAVES = 18, 256
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
"""The multiplier of Fibonacci hashing."""


def normals(keys: np.ndarray, stream: int) -> np.ndarray:
    """Standard normal values, which are equal for equal keys of a stream and else independent."""
    mixed = keys.astype(np.int64).view(np.uint64) * _GOLDEN + np.uint64(stream)
    for _ in range(2):
        mixed = (mixed ^ (mixed >> np.uint64(31))) * _GOLDEN
    return _windows()[mixed >> np.uint64(64 - _POOL_BITS)]


def linear(coordinates: np.ndarray, stream: int) -> np.ndarray:
    """With the covariance of the coordinates' dot product."""
    return coordinates.astype(np.float32) @ normals(np.arange(coordinates.shape[1]), stream)


def matern(position: np.ndarray, stream: int) -> np.ndarray:
    """With a Matern 3/2 covariance, by random Fourier features (Rahimi and Recht, 2007)."""
    rng = np.random.default_rng(stream)
    frequencies = rng.standard_normal((position.shape[1], _WAVES // 2))
    frequencies /= np.sqrt(rng.chisquare(3, _WAVES // 2) / 3)
    phases = (position @ frequencies).astype(np.float32)
    return linear(np.hstack([np.cos(phases), np.sin(phases)]) / np.sqrt(_WAVES // 2), stream)


@cache
def _windows() -> np.ndarray:
    """Values come in pairs of opposite signs, which halves the noise of most estimates."""
    pool = np.random.default_rng(0).standard_normal(2**_POOL_BITS + DRAWS, np.float32)
    return sliding_window_view(np.column_stack([pool, -pool]).ravel(), DRAWS)[::2]
