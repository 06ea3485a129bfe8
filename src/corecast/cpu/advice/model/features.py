"""The vector x that describes a machine, and the prior of a workload's coefficients on it."""

from dataclasses import dataclass, fields

import numpy as np

FACTORS = 4
"""Latent traits beyond the two speeds: what workloads' residuals on one product have in common."""
TRAITS = 2 + FACTORS
"""Single-thread log speed, all-core log speed, then the factors."""

_KNOTS = np.log([4, 8, 16, 32, 64])
"""The parallelism, in cores, at which a workload may start to scale worse."""
_KNOT_WIDTH = 0.35
"""A hinge is a softplus, which bends over about one doubling of the cores."""
_SIZE_EFFECT = np.array([1, 1, 0.3])
"""On log throughput: of log sockets, of the log share of cores, and of that of second threads."""
_SPEEDS = 2 + len(_KNOTS)
SCALING = slice(1, _SPEEDS)
"""The features that say how a workload scales: parallelism and its hinges."""
_PRIOR_SPEED, _PRIOR_SCALING = 1, 0.5
"""Before any data, speed follows the single-thread trait, and scales halfway."""
_PRIOR_SD = {"speed": 0.14, "scaling": 0.27, "hinge": 0.08, "covariate": 0.025, "factor": 0.04}
_PRIOR_SIZE_SD = [0.08, 0.08, 0.05]
"""Specifications get little, since the traits already reflect them."""
_PER_SPEED, _PER_COVARIATE = 3, 0.3
"""Inverse length scales. One length is a third more speed, or 2.7 times the cores or sockets."""


@dataclass(frozen=True)
class Design:
    """Machines as the posterior sees them."""

    features: np.ndarray
    """[n, d]: x."""
    trait_variance: np.ndarray
    """The variance of a typical workload's log speed that comes from not knowing the product."""
    dispersion: np.ndarray
    """How much more than usual one machine with this product differs from another, in variance."""
    groups: np.ndarray
    """[n, 4]: numbers that are equal for the same vendor, family, product and machine."""
    position: np.ndarray
    """Coordinates in which near machines deviate alike, at product length."""

    def __len__(self) -> int:
        return len(self.trait_variance)

    def __getitem__(self, rows: np.ndarray | list[int]) -> "Design":
        return Design(*(getattr(self, field.name)[rows] for field in fields(self)))


def features(traits: np.ndarray, sizes: np.ndarray, covariates: np.ndarray) -> np.ndarray:
    """x: single-thread speed, parallelism and a hinge at each knot, sizes, covariates, factors.

    Parallelism is the log of how many times faster all cores are than one. `sizes` has the three
    columns of `_SIZE_EFFECT`, which are 0 for one whole product.
    """
    parallelism = _parallelism(traits, sizes)
    hinges = _KNOT_WIDTH * np.logaddexp(0, (parallelism[:, None] - _KNOTS) / _KNOT_WIDTH)
    return np.column_stack([traits[:, 0], parallelism, hinges, sizes, covariates, traits[:, 2:]])


def position(x: np.ndarray) -> np.ndarray:
    return np.column_stack(
        [
            _PER_SPEED * x[:, 0],
            x[:, 1],
            x[:, _SPEEDS],
            _PER_COVARIATE * x[:, _SPEEDS + 3 : -FACTORS],
        ]
    )


def loadings(traits: np.ndarray, sizes: np.ndarray, theta: np.ndarray) -> np.ndarray:
    """The slope of log speed over each trait. All three arrays have a row for each result."""
    past = (1 + np.tanh((_parallelism(traits, sizes)[:, None] - _KNOTS) / _KNOT_WIDTH / 2)) / 2
    scaling = theta[:, 1] + (past * theta[:, 2:_SPEEDS]).sum(axis=1)
    return np.column_stack([theta[:, 0] - scaling, scaling, theta[:, -FACTORS:]])


def default_prior(covariates: int) -> tuple[np.ndarray, np.ndarray]:
    """Mean and variance of theta before any data, each [d]."""
    of = _PRIOR_SD
    sd = np.r_[of["speed"], of["scaling"], [of["hinge"]] * len(_KNOTS), _PRIOR_SIZE_SD]
    sd = np.r_[sd, [of["covariate"]] * covariates, [of["factor"]] * FACTORS]
    return np.r_[_PRIOR_SPEED, _PRIOR_SCALING, np.zeros(len(sd) - 2)], sd**2


def _parallelism(traits: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    return traits[:, 1] - traits[:, 0] + sizes @ _SIZE_EFFECT
