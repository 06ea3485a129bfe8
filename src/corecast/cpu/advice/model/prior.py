"""The prior of a new workload's log speed y: a mixture of Gaussian processes.

A component takes a known workload k of class c, a shrinkage j and a noise level s, and says that

    y = intercept + x . theta + s * f(machine) + error of the product's traits + noise of the runs
    theta ~ N(mean[c] + kept[j] * (theta[k] - mean[c]), variance_share[j] * covariance[c])

where the intercept is nearly flat and f has `residual_kernel`. Beside the known workloads stand
plain blends of the two speeds, so that where a spreadsheet is right, so is this.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from corecast.cpu.advice.model.features import Design
from corecast.cpu.advice.model.fitted import CLASSES, WorkloadFits
from corecast.cpu.models.gaussian.features import distances


class Shrinkage(NamedTuple):
    kept: float
    variance_share: float
    weight: float


SHRINKAGES: tuple[Shrinkage, ...] = (
    Shrinkage(1, 0.03, 0.4),
    Shrinkage(0.63, 0.6, 0.3),
    Shrinkage(0.5, 0.1, 0.3),
)
"""A close relative of the known workload, a distant one, or a plain member of its class."""

PLAIN_SHARE = 0.3
"""The prior weight of what a buyer's spreadsheet assumes: a plain blend of the two speeds."""
_PLAIN_BLENDS, _PLAIN_NOISE = [[0, 0.1], [0.25, 0.4, 0.55], [0.7, 0.8, 0.9, 1, 1.1]], 0.06
"""The blends' slopes over parallelism, by scaling class, and the most noise that they expect."""

NOISE_LEVELS = np.array([0.008, 0.016, 0.03, 0.05, 0.08, 0.13, 0.2, 0.32])
_NOISE_SHARE, _NOISE_LOG_SD = 0.9, 0.6
"""s is log-normal about this share of the known workload's noise."""
_SAME, _OWN = np.array([0.15, 1.0, 0.2]), 1.5
"""The variance of f shared within a vendor, a family and a product, and that of one machine."""
_SMOOTH = 1.5
"""The variance of f that varies smoothly between machines."""
INTERCEPT_VARIANCE = 9.0
"""About the mean of the measurements, so nearly flat."""


def residual_kernel(a: Design, b: Design) -> np.ndarray:
    """The kernel of f: shared groups, and a Matern 3/2 term."""
    distance = np.sqrt(3) * distances(a.position, b.position)
    same = a.groups[:, None] == b.groups
    own = same[:, :, -1] * _OWN * a.dispersion[:, None]
    return same[:, :, :-1] @ _SAME + own + _SMOOTH * (1 + distance) * np.exp(-distance)


def residual_variance(a: Design) -> np.ndarray:
    """The diagonal of `residual_kernel(a, a)`."""
    return _SAME.sum() + _OWN * a.dispersion + _SMOOTH


def trait_covariance(a: Design, b: Design) -> np.ndarray:
    return (a.groups[:, None, 2] == b.groups[:, 2]) * a.trait_variance[:, None]


class Components(NamedTuple):
    """Those of one scaling class: known workloads, or plain blends, which have no `workloads`."""

    workloads: np.ndarray | None
    scales: bool
    theta: np.ndarray
    noise: np.ndarray
    weight: np.ndarray
    mean: np.ndarray
    covariance: np.ndarray

    def log_weight(self) -> np.ndarray:
        """[noise level, component]: the log prior."""
        z = np.log(NOISE_LEVELS[:, None] / (_NOISE_SHARE * self.noise)) / _NOISE_LOG_SD
        return np.log(self.weight) - z**2 / 2 - np.logaddexp.reduce(-(z**2) / 2, axis=0)


def components(fits: WorkloadFits, plain_share: float) -> Iterator[Components]:
    weight = fits.weight / fits.weight.sum() * (1 - plain_share)
    for own in np.unique(fits.scaling_class[weight > 0]):
        at = np.flatnonzero((fits.scaling_class == own) & (weight > 0))
        known = fits.theta[at], fits.noise[at], weight[at]
        yield Components(
            at, own % CLASSES > 0, *known, fits.class_mean[own], fits.class_covariance[own]
        )
    for own, scalings in enumerate(_PLAIN_BLENDS if plain_share else []):
        theta = np.zeros((len(scalings), fits.theta.shape[1]))
        theta[:, 0], theta[:, 1] = 1, scalings
        each = np.full(len(theta), plain_share / sum(map(len, _PLAIN_BLENDS)))
        noise = np.full(len(theta), min(_PLAIN_NOISE, 2 * np.median(fits.noise)))
        yield Components(
            None, own > 0, theta, noise, each, theta.mean(axis=0), fits.class_covariance[own] / 2
        )
