"""What a new workload is likely to look like, judging by the known ones.

Its log speed y is a mixture of Gaussian processes. A component takes a known workload k of class
c, a kinship j and a noise level s, and says that

    y = level + x . theta + s * f(machine) + error of the unit's traits + noise of the runs
    theta ~ N(mean[c] + pull[j] * (theta[k] - mean[c]), spread[j] * covariance[c])

where the level is flat and f has the kernel `deviation`. Beside the known workloads stand
plain blends of the two speeds, so that where a spreadsheet is right, so is this.

docs/advice-methods.md says on which data the constants were chosen.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from corecast.cpu.advice.model.features import Profiles
from corecast.cpu.advice.model.fitted import CLASSES, Library
from corecast.cpu.models.gaussian.features import distances


class Kinship(NamedTuple):
    pull: float
    spread: float
    weight: float


ANY_KIN: tuple[Kinship, ...] = (
    Kinship(1, 0.03, 0.4),
    Kinship(0.63, 0.6, 0.3),
    Kinship(0.5, 0.1, 0.3),
)
"""A close relative of the known workload, a distant one, or a plain member of its class."""

PLAIN_SHARE = 0.3
"""The prior weight of what a buyer's spreadsheet assumes: a plain blend of the two speeds."""
_PLAIN_BLENDS, _PLAIN_NOISE = [[0, 0.1], [0.25, 0.4, 0.55], [0.7, 0.8, 0.9, 1, 1.1]], 0.06

NOISE_LEVELS = np.array([0.008, 0.016, 0.03, 0.05, 0.08, 0.13, 0.2, 0.32])
_NOISE_SHARE, _NOISE_LOG_SD = 0.9, 0.6
"""s is log-normal about this share of the known workload's noise."""
_SAME, _OWN = np.array([0.15, 1.0, 0.2]), 1.5
"""The variance of f shared by machines of one vendor, family and unit, and that of one machine."""
_SMOOTH = 1.5
LEVEL = 9.0


def deviation(a: Profiles, b: Profiles) -> np.ndarray:
    """The kernel of f: shared groups, and a Matern 3/2 term."""
    distance = np.sqrt(3) * distances(a.position, b.position)
    same = a.groups[:, None] == b.groups
    own = same[:, :, -1] * _OWN * a.scatter[:, None]
    return same[:, :, :-1] @ _SAME + own + _SMOOTH * (1 + distance) * np.exp(-distance)


def own_deviation(a: Profiles) -> np.ndarray:
    """The diagonal of `deviation(a, a)`."""
    return _SAME.sum() + _OWN * a.scatter + _SMOOTH


def unit_doubt(a: Profiles, b: Profiles) -> np.ndarray:
    return (a.groups[:, None, 2] == b.groups[:, 2]) * a.doubt[:, None]


class Relatives(NamedTuple):
    """Relatives that scale alike: known workloads, or plain blends, which have no `workloads`."""

    workloads: np.ndarray | None
    scales: bool
    theta: np.ndarray
    noise: np.ndarray
    weight: np.ndarray
    mean: np.ndarray
    covariance: np.ndarray

    def log_weight(self) -> np.ndarray:
        """The prior of each noise level, down, and each relative, across."""
        z = np.log(NOISE_LEVELS[:, None] / (_NOISE_SHARE * self.noise)) / _NOISE_LOG_SD
        return np.log(self.weight) - z**2 / 2 - np.logaddexp.reduce(-(z**2) / 2, axis=0)


def relatives(library: Library, plain_share: float) -> Iterator[Relatives]:
    weight = library.weight / library.weight.sum() * (1 - plain_share)
    for own in np.unique(library.scaling_class[weight > 0]):
        at = np.flatnonzero((library.scaling_class == own) & (weight > 0))
        known = library.theta[at], library.noise[at], weight[at]
        yield Relatives(
            at, own % CLASSES > 0, *known, library.class_mean[own], library.class_covariance[own]
        )
    for own, scalings in enumerate(_PLAIN_BLENDS if plain_share else []):
        theta = np.zeros((len(scalings), library.theta.shape[1]))
        theta[:, 0], theta[:, 1] = 1, scalings
        each = np.full(len(theta), plain_share / sum(map(len, _PLAIN_BLENDS)))
        noise = np.full(len(theta), min(_PLAIN_NOISE, 2 * np.median(library.noise)))
        yield Relatives(
            None, own > 0, theta, noise, each, theta.mean(axis=0), library.class_covariance[own] / 2
        )
