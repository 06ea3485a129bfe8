"""The vector x that describes a machine, and the prior of a workload's coefficients on it."""

from dataclasses import dataclass, fields

import numpy as np

FACTORS = 4
"""Latent traits beyond the two speeds: what workloads' residuals on one unit have in common."""
TRAITS = 2 + FACTORS
"""Single-thread log speed, all-core log speed, then the factors."""

_KNOTS = np.log([4, 8, 16, 32, 64])
"""The parallelism, in cores, at which a workload may start to scale worse."""
_KNOT_WIDTH = 0.35
_SIZE_EFFECT = np.array([1, 1, 0.3])
"""On log throughput: of log sockets, of the log share of cores, and of that of second threads."""
_SPEEDS = 2 + len(_KNOTS)
SCALING = slice(1, _SPEEDS)
"""The features that say how a workload scales: parallelism and its hinges."""


@dataclass(frozen=True)
class Profiles:
    """Machines as the posterior sees them. Every array has a row for each."""

    features: np.ndarray
    doubt: np.ndarray
    """The variance of a typical workload's log speed that comes from not knowing the unit."""
    scatter: np.ndarray
    """How much more than usual one machine with this unit differs from another, in variance."""
    groups: np.ndarray
    """Numbers that are equal for the same vendor, family, unit and machine."""
    position: np.ndarray
    """Coordinates in which near machines deviate alike, at unit length."""

    def __len__(self) -> int:
        return len(self.doubt)

    def __getitem__(self, rows: np.ndarray | list[int]) -> "Profiles":
        return Profiles(*(getattr(self, field.name)[rows] for field in fields(self)))


def features(traits: np.ndarray, sizes: np.ndarray, covariates: np.ndarray) -> np.ndarray:
    """x: single-thread speed, parallelism and a hinge at each knot, sizes, covariates, factors.

    Parallelism is the log of how many times faster all cores are than one. `sizes` has the three
    columns of `_SIZE_EFFECT`, which are 0 for one whole unit.
    """
    parallelism = _parallelism(traits, sizes)
    hinges = _KNOT_WIDTH * np.logaddexp(0, (parallelism[:, None] - _KNOTS) / _KNOT_WIDTH)
    return np.column_stack([traits[:, 0], parallelism, hinges, sizes, covariates, traits[:, 2:]])


def position(x: np.ndarray) -> np.ndarray:
    """One length is a third more single-thread speed, or 2.7 times the cores or the sockets."""
    return np.column_stack(
        [3 * x[:, 0], x[:, 1], x[:, _SPEEDS], 0.3 * x[:, _SPEEDS + 3 : -FACTORS]]
    )


def loadings(traits: np.ndarray, sizes: np.ndarray, theta: np.ndarray) -> np.ndarray:
    """The slope of log speed over each trait. All three arrays have a row for each result."""
    past = (1 + np.tanh((_parallelism(traits, sizes)[:, None] - _KNOTS) / _KNOT_WIDTH / 2)) / 2
    scaling = theta[:, 1] + (past * theta[:, 2:_SPEEDS]).sum(axis=1)
    return np.column_stack([theta[:, 0] - scaling, scaling, theta[:, -FACTORS:]])


def default_prior(covariates: int) -> tuple[np.ndarray, np.ndarray]:
    """Mean and variance of theta before any data: speed follows the single-thread trait, scales
    halfway, and owes little to standardized specifications that the traits already reflect."""
    sd = np.r_[0.14, 0.27, [0.08] * len(_KNOTS), 0.08, 0.08, 0.05, [0.025] * covariates]
    sd = np.r_[sd, [0.04] * FACTORS]
    return np.r_[1, 0.5, np.zeros(len(sd) - 2)], sd**2


def _parallelism(traits: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    return traits[:, 1] - traits[:, 0] + sizes @ _SIZE_EFFECT
