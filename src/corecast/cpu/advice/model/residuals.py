"""The covariance of what x . theta leaves of a new workload's log speed.

f is what differs between like machines, g what differs between designs, and the rest comes from
errors in the products' traits.
"""

import numpy as np

from corecast.cpu.advice.model.draws import linear, matern, normals
from corecast.cpu.advice.model.features import Design
from corecast.cpu.models.gaussian.features import distances

INTERCEPT_VARIANCE = 9.0
"""About the mean of the measurements, so nearly flat."""
_OF_A_PRODUCT, _OF_A_MACHINE, _OF_A_SIZE, _SMOOTH = 0.4, 1.2, 0.3, 1.0
"""The variances in f. Those of a machine and of a size grow with its `dispersion`."""
_OF_A_VENDOR, _OF_A_DESIGN, _AS_OTHERS = 0.2, 0.6, 0.7
"""The variances in g. The last varies as the known workloads' quirks do."""


def residual_kernels(a: Design, b: Design) -> np.ndarray:
    """[2, a, b]: those of f, with a Matern 3/2 term, and of g."""

    def same(name: str) -> np.ndarray:
        return getattr(a, name)[:, None] == getattr(b, name)

    distance = np.sqrt(3) * distances(a.position, b.position)
    f = a.dispersion[:, None] * (_OF_A_MACHINE * same("machine") + _OF_A_SIZE * same("size"))
    f += _OF_A_PRODUCT * same("product") + _SMOOTH * (1 + distance) * np.exp(-distance)
    g = _OF_A_VENDOR * same("vendor") + _OF_A_DESIGN * same("design")
    return np.stack([f, g + _AS_OTHERS * a.profile @ b.profile.T])


def residual_draws(a: Design) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Functions with the covariances of f, of g and of the traits' errors."""

    def each(name: str, variance: float | np.ndarray, stream: int) -> np.ndarray:
        found = normals(getattr(a, name), stream)
        found *= np.sqrt(variance, dtype=np.float32).reshape(-1, 1)
        return found

    f = each("machine", _OF_A_MACHINE * a.dispersion, 1)
    f += each("size", _OF_A_SIZE * a.dispersion, 2)
    f += each("product", _OF_A_PRODUCT, 3)
    f += np.float32(_SMOOTH**0.5) * matern(a.position, 4)
    g = each("vendor", _OF_A_VENDOR, 5)
    g += each("design", _OF_A_DESIGN, 6)
    g += linear(_AS_OTHERS**0.5 * a.profile, 7)
    return f, g, each("product", a.trait_variance, 8)


def residual_variances(a: Design) -> np.ndarray:
    """[2, a]: the diagonals of `residual_kernels(a, a)`."""
    f = (_OF_A_MACHINE + _OF_A_SIZE) * a.dispersion + _OF_A_PRODUCT + _SMOOTH
    return np.stack([f, _OF_A_VENDOR + _OF_A_DESIGN + _AS_OTHERS * (a.profile**2).sum(axis=1)])


def trait_covariance(a: Design, b: Design) -> np.ndarray:
    same = a.product[:, None] == b.product
    return same * np.sqrt(np.outer(a.trait_variance, b.trait_variance))
