"""The median and the 90% interval of mixtures of Gaussians with equal weights."""

import numpy as np

_LOGISTIC_SCALE = 1.645 / np.log(19)
"""The logistic that has a standard Gaussian's 5% and 95% points. NumPy has no error function."""


def mixture_quantiles(mean: np.ndarray, variance: np.ndarray) -> np.ndarray:
    """The median, the 5% and the 95% point as columns, from [mixtures, components]."""
    middle = mean.mean(axis=1, keepdims=True)
    width = np.sqrt(mean.var(axis=1) + variance.mean(axis=1))[:, None]
    # About the middle, single precision is enough, and twice as fast.
    points = (width * [0, -1.6, 1.6]).astype(np.float32)
    mean = (mean - middle).astype(np.float32)[:, None]
    scale = (_LOGISTIC_SCALE * np.sqrt(variance)).astype(np.float32)[:, None]
    for step in (0.5, 0.5, 0.25, 0.1):  # Newton's method, in steps that cannot overshoot far
        below = (1 + np.tanh((points[:, :, None] - mean) / scale / 2)) / 2
        density = (below * (1 - below) / scale).mean(axis=2) + 1e-12
        miss = below.mean(axis=2) - [0.5, 0.05, 0.95]
        points -= np.clip(miss / density, -step * width, step * width)
    return middle + points
