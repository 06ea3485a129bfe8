"""A first estimate of each product's two speeds, from the widest benchmark of each kind.

As in factor analysis, these *marker* workloads fix the scale of the traits. Each is a small-area
estimate (Fay and Herriot, 1979): a regression on the product's description, plus its own residuals
r[i] shrunk by their variances v[i]:

    speed = basis . beta + sum_i (r[i] / v[i]) / (sum_i 1 / v[i] + 1 / tau^2)
"""

import numpy as np

_PENALTY, _PENALISED_SCALE = 0.5, 0.1
"""The ridge penalty at residuals of this scale. It eases where they are smaller."""
_DEGREES_OF_FREEDOM, _ROUNDS = 4.0, 5
_MAD_TO_SD, _LEAST_SD = 1.48, 0.01
LONE_SAMPLE = 2
"""The variance of one sample, as a multiple of what is left with very many."""
_USUAL_CORES = 8
_FLAT_FROM_CORES, _FLATTENING, _FLAT_WIDTH = 48, 0.3, 0.35
"""PassMark's CPU Mark loses this much slope over log cores, where throughput benchmarks do not."""
_OWN_SPREAD = 1.3
"""tau: how far a product truly lies from the regression, in residuals of a well-sampled result."""
_SPECIFIC_SD = 0.03
"""How far any one benchmark lies from the speed that other workloads see."""
_OTHER_SIZE = 0.15
"""How little a result at another size says of the whole product, as a standard deviation."""


def robust_ridge(
    basis: np.ndarray, y: np.ndarray, samples: np.ndarray
) -> tuple[np.ndarray, np.ndarray, float]:
    """Coefficients, residuals and their scale, by Student-t reweighting. Column 0 is constant."""
    penalty = np.diag(np.r_[0, np.full(basis.shape[1] - 1, _PENALTY)])
    weights = reliability = 1 / (1 + LONE_SAMPLE / samples)
    scale = _PENALISED_SCALE
    for _ in range(_ROUNDS):
        ease = min(scale / _PENALISED_SCALE, 1) ** 2
        weighted = basis.T * weights
        coefficients = np.linalg.solve(weighted @ basis + ease * penalty, weighted @ y)
        residuals = y - basis @ coefficients
        scale = _MAD_TO_SD * np.median(np.abs(residuals) * np.sqrt(reliability)) + _LEAST_SD
        weights = (
            reliability
            * (_DEGREES_OF_FREEDOM + 1)
            / (_DEGREES_OF_FREEDOM + reliability * (residuals / scale) ** 2)
        )
    return coefficients, residuals, scale


def marker_speed(
    basis: np.ndarray, product: np.ndarray, sizes: np.ndarray, y: np.ndarray, samples: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Every product's log speed and its variance: its own results, drawn towards what its
    description (a row of `basis`) suggests, and the more so the fewer their samples."""
    coefficients, residuals, scale = robust_ridge(np.hstack([basis[product], sizes]), y, samples)
    variance = LONE_SAMPLE * scale**2 / samples + sizes.any(axis=1) * _OTHER_SIZE**2 + _LEAST_SD**2
    precision = np.bincount(product, 1 / variance, len(basis)) + (_OWN_SPREAD * scale) ** -2
    own = np.bincount(product, residuals / variance, len(basis)) / precision
    return basis @ coefficients[: basis.shape[1]] + own, 1 / precision + min(
        _SPECIFIC_SD, scale
    ) ** 2


def aligned(speeds: np.ndarray, log_cores: np.ndarray, flattens: bool) -> np.ndarray:
    """The two speeds on one scale, so that their difference is about the log of the cores."""
    apart = np.abs(log_cores - np.log(_USUAL_CORES))
    usual = apart <= np.quantile(apart, 0.5)
    single, every = speeds.T
    every = every - np.median((every - single - log_cores)[usual])
    hinge = np.logaddexp(0, (log_cores - np.log(_FLAT_FROM_CORES)) / _FLAT_WIDTH)
    every += flattens * _FLATTENING * _FLAT_WIDTH * hinge
    return np.column_stack([single, every]) - np.median(single[usual])
