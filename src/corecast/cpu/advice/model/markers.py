"""A first estimate of each unit's two speeds, from the widest benchmark of each kind."""

import numpy as np

_PENALTY = 0.5
_DEGREES = 4.0
_OWN_SPREAD = 1.3
"""How far a unit truly lies from the regression, in residuals of a well-sampled result."""
_QUIRKS = 0.03
"""How far any one benchmark lies from the speed that other workloads see."""
_OTHER_SIZE = 0.15
"""How little a result at another size says of the whole unit, as a standard deviation."""


def robust_ridge(
    basis: np.ndarray, y: np.ndarray, samples: np.ndarray
) -> tuple[np.ndarray, np.ndarray, float]:
    """Coefficients, residuals and their scale, by Student-t reweighting. Column 0 is constant."""
    penalty = np.diag(np.r_[0, np.full(basis.shape[1] - 1, _PENALTY)])
    weights = reliability = 1 / (1 + 2 / samples)
    scale = 0.1
    for _ in range(5):
        # The penalty is set for results that are 10% off, and eases where they are closer.
        ease = min(scale / 0.1, 1) ** 2
        weighted = basis.T * weights
        coefficients = np.linalg.solve(weighted @ basis + ease * penalty, weighted @ y)
        residuals = y - basis @ coefficients
        scale = 1.48 * np.median(np.abs(residuals) * np.sqrt(reliability)) + 0.01
        weights = reliability * (_DEGREES + 1) / (_DEGREES + reliability * (residuals / scale) ** 2)
    return coefficients, residuals, scale


def anchor_speed(
    basis: np.ndarray, unit: np.ndarray, sizes: np.ndarray, y: np.ndarray, samples: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Every unit's log speed and its variance: its own results, drawn towards what its
    description (a row of `basis`) suggests, and the more so the fewer their samples."""
    coefficients, residuals, scale = robust_ridge(np.hstack([basis[unit], sizes]), y, samples)
    variance = 2 * scale**2 / samples + sizes.any(axis=1) * _OTHER_SIZE**2 + 0.01**2
    precision = np.bincount(unit, 1 / variance, len(basis)) + (_OWN_SPREAD * scale) ** -2
    own = np.bincount(unit, residuals / variance, len(basis)) / precision
    return basis @ coefficients[: basis.shape[1]] + own, 1 / precision + min(_QUIRKS, scale) ** 2


def aligned(speeds: np.ndarray, log_cores: np.ndarray, flattens: bool) -> np.ndarray:
    """The two speeds on one scale, so that their difference is about the log of the cores.

    PassMark's CPU Mark `flattens` above about 48 cores, where throughput benchmarks do not.
    """
    usual = np.abs(log_cores - np.log(8)) <= np.quantile(np.abs(log_cores - np.log(8)), 0.5)
    single, every = speeds.T
    every = every - np.median((every - single - log_cores)[usual])
    every += flattens * 0.3 * 0.35 * np.logaddexp(0, (log_cores - np.log(48)) / 0.35)
    return np.column_stack([single, every]) - np.median(single[usual])
