"""The vector x that describes a machine, and what its coefficients theta may be.

A machine runs n cores of a product. With that product's traits,

    parallelism = log n + 0.3 log(threads a core) + droop * (the share of the cores in use)
    demand      = speed + parallelism - bandwidth - log sockets - reach

An instance has a part of a socket or several, and its reach is the log of the part of their memory
bandwidth and cache that it gets.

Parallelism is the log of how many times faster the machine is than one of its threads, for work
that shares nothing. Hinges in it bend the curve, as a serial share does (Amdahl, 1967). Hinges in
demand bend it where the cores outrun the memory, as in a roofline (Williams et al., 2009).
"""

from dataclasses import dataclass, fields
from functools import cache

import numpy as np

FACTORS = 8
"""Latent traits: what workloads' residuals on one product have in common."""
SPEED, DROOP, BANDWIDTH, TRAITS = 0, 1, 2, 3 + FACTORS
"""The traits are logs: of one core's speed, of what a core keeps of it when all are busy, and of a
socket's GB/s. The factors follow."""
COVARIATES = {
    **dict.fromkeys(("cache", "whole_cache", "memory"), 0.04),
    **dict.fromkeys(("vector", "avx2", "avx512", "matrix", "aes", "sha"), 0.04),
    **dict.fromkeys(("clock", "amd", "arm", "server", "mobile", "cloud", "arm_cloud"), 0.04),
}
"""With the deviation of their coefficients before any data."""

_CORE_KNOTS, _CORE_WIDTH = np.log(2.0 ** np.arange(1, 9)), 0.2
_DEMAND_KNOTS, _DEMAND_WIDTH = np.array([-3.6, -2.6, -1.6]), 0.4
"""A hinge is a softplus. At a demand of -2, each of today's desktop cores has about 7 GB/s."""
SECOND_THREAD = 0.3
"""A second thread gives a core 2^0.3 times the throughput."""

PARALLELISM = 1
CORE_HINGES = slice(2, 2 + len(_CORE_KNOTS))
DEMAND_HINGES = slice(CORE_HINGES.stop, CORE_HINGES.stop + len(_DEMAND_KNOTS))
SCALING = slice(PARALLELISM, CORE_HINGES.stop)
THREADS, SOCKETS = DEMAND_HINGES.stop, DEMAND_HINGES.stop + 1
COLUMN = {name: SOCKETS + 1 + at for at, name in enumerate(COVARIATES)}
FEATURES = SOCKETS + 1 + len(COVARIATES) + FACTORS
"""The places in x and theta."""

_PRIOR_SD = {"speed": 0.14, "scaling": 0.27, "hinge": 0.08, "demand": 0.08, "size": 0.08}
_PRIOR_FACTOR_SD = 0.04
LEAST_SLOPE = -0.15
"""More cores may slow a program down, but not by much."""
_PER_SPEED, _PER_PARALLELISM, _PER_COVARIATE = 3, 0.5, 0.4
"""Inverse length scales. One length is a third more speed, or seven times the cores."""
SIZE_BASE = 10**5
"""`Design.size` has the machine, the cores and the threads as digits of this base."""


@dataclass(frozen=True)
class Design:
    """Machines as the posterior sees them."""

    features: np.ndarray
    """[n, d]: x."""
    trait_variance: np.ndarray
    """The variance of a typical workload's log speed that comes from not knowing the product."""
    dispersion: np.ndarray
    """How much more than usual one machine with this product differs from another, in variance."""
    quirk: np.ndarray
    profile: np.ndarray
    """The row of `WorkloadFits.quirks`, and that row of its `profiles`."""
    vendor: np.ndarray
    design: np.ndarray
    product: np.ndarray
    offer: np.ndarray
    machine: np.ndarray
    size: np.ndarray
    """Numbers that are equal for the same one. An offer is a CPU or an instance type, a machine has
    its sockets too, and a size also its cores and threads."""

    def __len__(self) -> int:
        return len(self.trait_variance)

    def __getitem__(self, rows: np.ndarray | list[int]) -> "Design":
        return Design(*(getattr(self, field.name)[rows] for field in fields(self)))

    def __add__(self, other: "Design") -> "Design":
        both = zip(vars(self).values(), vars(other).values(), strict=True)
        return Design(*map(np.concatenate, both))

    @property
    def log_cores(self) -> np.ndarray:
        return np.log(self.size // SIZE_BASE % SIZE_BASE)

    @property
    def threads(self) -> np.ndarray:
        return self.size % SIZE_BASE

    @property
    def curve(self) -> np.ndarray:
        """Equal for machines that differ only in their number of full cores."""
        sockets, threads = np.exp(self.features[:, [SOCKETS, THREADS]]).T
        sockets[self.features[:, COLUMN["cloud"]] > 0] = 1
        return (self.product * 100 + sockets.round()) * 1000 + (100 * threads).round()

    @property
    def position(self) -> np.ndarray:
        """Coordinates in which near machines deviate alike."""
        x = self.features
        near = [_PER_SPEED * x[:, SPEED], _PER_PARALLELISM * x[:, PARALLELISM], x[:, SOCKETS]]
        return np.column_stack([*near, _PER_COVARIATE * x[:, SOCKETS + 1 : -FACTORS]])


def features(traits: np.ndarray, sizes: np.ndarray, covariates: np.ndarray) -> np.ndarray:
    """`sizes` has the logs of the sockets, cores and threads a core, the reach, and the share."""
    parallelism, demand = _levels(traits, sizes)
    covariates = covariates + sizes[:, [3]] * np.isin(list(COVARIATES), ["whole_cache", "memory"])
    return np.column_stack(
        [
            traits[:, SPEED],
            parallelism,
            _hinges(parallelism, _CORE_KNOTS, _CORE_WIDTH),
            _hinges(demand, _DEMAND_KNOTS, _DEMAND_WIDTH),
            sizes[:, [2, 0]],
            covariates,
            traits[:, -FACTORS:],
        ]
    )


def bends(x: np.ndarray) -> np.ndarray:
    """[n, hinges]: how far each machine is past each hinge, from 0 to 1. That is its slope."""
    cores, demand = x[:, CORE_HINGES] / _CORE_WIDTH, x[:, DEMAND_HINGES] / _DEMAND_WIDTH
    return -np.expm1(-np.hstack([cores, demand]))


def loadings(bent: np.ndarray, share: np.ndarray, theta: np.ndarray) -> np.ndarray:
    """The slope of log speed over each trait. All three arrays have a row for each result."""
    slopes = bent * theta[:, CORE_HINGES.start : DEMAND_HINGES.stop]
    cores, demand = (
        slopes[:, : len(_CORE_KNOTS)].sum(axis=1),
        slopes[:, len(_CORE_KNOTS) :].sum(axis=1),
    )
    droop = share * (theta[:, PARALLELISM] + cores + demand)
    return np.column_stack([theta[:, SPEED] + demand, droop, -demand, theta[:, -FACTORS:]])


def default_prior() -> tuple[np.ndarray, np.ndarray]:
    """Mean and variance of theta before any data: speed follows one core's, and scales halfway."""
    of, mean = _PRIOR_SD, np.zeros(FEATURES)
    mean[[SPEED, PARALLELISM]] = 1, 0.5
    sd = np.r_[of["speed"], of["scaling"], [of["hinge"]] * len(_CORE_KNOTS)]
    sd = np.r_[sd, [of["demand"]] * len(_DEMAND_KNOTS), [of["size"]] * 2, list(COVARIATES.values())]
    return mean, np.r_[sd, [_PRIOR_FACTOR_SD] * FACTORS] ** 2


@cache
def constraints() -> tuple[np.ndarray, np.ndarray]:
    """G and h of G theta <= h: cores gain at most in proportion, and every hinge bends down."""
    unit = np.eye(FEATURES)
    slope, hinges = unit[PARALLELISM], unit[CORE_HINGES.start : DEMAND_HINGES.stop]
    last = slope + hinges.sum(axis=0)
    return np.vstack([slope, hinges, -last]), np.r_[1, np.zeros(len(hinges)), -LEAST_SLOPE]


def amdahls_law(parallelism: np.ndarray, serial_share: np.ndarray | float) -> np.ndarray:
    """The log of the speedup."""
    return -np.log(serial_share + (1 - serial_share) * np.exp(-parallelism))


@cache
def amdahl(serial_share: float) -> np.ndarray:
    """The coefficients in `SCALING` that come closest to Amdahl's law."""
    parallelism = np.linspace(0, _CORE_KNOTS[-1] + 0.5, 60)
    speed = amdahls_law(parallelism, serial_share)
    basis = np.column_stack([parallelism, _hinges(parallelism, _CORE_KNOTS, _CORE_WIDTH)])
    return np.linalg.lstsq(basis - basis[0], speed)[0]


def more_cores(count: float) -> np.ndarray:
    """How the features in `SCALING` change from one core to so many."""
    parallelism = np.log([1.0, count])
    return np.diff([parallelism, *_hinges(parallelism, _CORE_KNOTS, _CORE_WIDTH).T])[:, 0]


def knee(cores: int) -> np.ndarray:
    """The coefficients in `SCALING` of perfect scaling that ends at a knot."""
    return np.r_[1, -1.0 * np.isclose(_CORE_KNOTS, np.log(cores))]


def _levels(traits: np.ndarray, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    sockets, cores, threads, reach, share = sizes.T
    parallelism = cores + SECOND_THREAD * threads + traits[:, DROOP] * share
    return parallelism, traits[:, SPEED] + parallelism - traits[:, BANDWIDTH] - sockets - reach


def _hinges(values: np.ndarray, knots: np.ndarray, width: float) -> np.ndarray:
    return width * np.logaddexp(0, (values[:, None] - knots) / width)
