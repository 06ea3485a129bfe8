"""Fitting all known workloads and the units' traits together, by expectation-maximisation.

It is factor analysis with missing values and covariates. For result i, of workload k on unit u:

    y[i] = level[k] + x(traits[u], size[i]) . theta[k] + noise[k] * e[i],   e ~ Student-t
    theta[k] ~ N(mean, covariance) of k's scaling class
    factors[u] ~ N(factors of u's family, I),   speeds[u] ~ N(anchor scores, their variance)
"""

from dataclasses import dataclass, replace

import numpy as np

from corecast.cpu.advice.model import features
from corecast.cpu.advice.model.features import FACTORS, TRAITS
from corecast.cpu.advice.model.fitted import CLASSES, Library, Units

_ROUNDS, _ROUNDS_WITHOUT_FACTORS = 12, 3
_DEGREES = 3.0
_LONE_SAMPLE = 2.0
"""The variance of one sample, as a multiple of what is left with very many."""
_FIRST_NOISE, _USUAL_NOISE = 0.15, 0.03
_CLASS_LIMITS, _CLASS_CORES = (0.25, 0.7), 16
"""Classes go by the scaling up to this many cores."""
_ODD_BEYOND = 1.5
"""Times the median squared Mahalanobis distance from the class."""
_DEFAULT_PRIOR_SHARE = 0.3
"""How much of a class's covariance is the default prior's, were all workloads in that class."""
_LARGEST_Z2, _STEADYING = 16, 8
_FAMILY_VARIANCE = 6.0
"""Of a family's factors, where a unit's own deviation from them has 1."""


@dataclass(frozen=True)
class Results:
    """Every array has a row for each result."""

    workload: np.ndarray
    unit: np.ndarray
    sizes: np.ndarray
    log_speed: np.ndarray
    samples: np.ndarray


def fit(
    units: Units, results: Results, weight: np.ndarray, trust: np.ndarray
) -> tuple[Units, Library, np.ndarray]:
    """The units with their traits refined, the library, and each result's residual.

    `units` comes with the anchors' speeds and variances, and factors of 0 with variance 1. For each
    workload, `weight` is that of `Library`, and `trust` how much its results count for the traits.
    """
    start, k, count = units, results.workload, len(weight)
    rows_of = np.split(np.argsort(k, kind="stable"), np.cumsum(np.bincount(k))[:-1])
    spread = 1 + _LONE_SAMPLE / results.samples
    spread /= (np.bincount(k, spread) / np.bincount(k))[k]
    precision, noise = 1 / spread, np.full(count, _FIRST_NOISE)
    x = units.features(results.unit, results.sizes)
    classes = np.digitize(
        [_scaling(x[rows], results.log_speed[rows]) for rows in rows_of], _CLASS_LIMITS
    )
    means, covariances = _classes(units, None, None, weight, classes)
    for round_ in range(1, _ROUNDS + 1):
        x = units.features(results.unit, results.sizes)
        factor_doubt = units.variance[results.unit, 2:] * (round_ > _ROUNDS_WITHOUT_FACTORS)
        inverses, residuals, squares = (
            np.linalg.inv(covariances),
            np.empty(len(k)),
            np.empty(len(k)),
        )
        fits = []
        for rows, sd, own in zip(rows_of, noise, classes, strict=True):
            data = x[rows], results.log_speed[rows], precision[rows] / sd**2, factor_doubt[rows]
            *found, residuals[rows], squares[rows] = _regress(*data, means[own], inverses[own])
            fits.append(found)
        level, theta, theta_covariance, centre = map(np.array, zip(*fits, strict=True))
        noise = np.sqrt(
            (np.bincount(k, precision * squares) + 2 * _USUAL_NOISE**2) / (np.bincount(k) + 2)
        )
        precision = (_DEGREES + 1) / (_DEGREES * spread + squares / noise[k] ** 2)
        means, covariances = _robust_classes(units, theta, theta_covariance, weight, classes)
        if round_ == _ROUNDS_WITHOUT_FACTORS:
            theta[:, -FACTORS:] = _first_loadings(results, residuals / noise[k], trust, len(units))
            theta[:, -FACTORS:] *= noise[:, None]
        if _ROUNDS_WITHOUT_FACTORS <= round_ < _ROUNDS:
            slopes = features.loadings(units.traits[results.unit], results.sizes, theta[k])
            from_start = residuals + (slopes * (units.traits - start.traits)[results.unit]).sum(1)
            weights = precision * (trust / noise**2)[k]
            units = _traits(start, results.unit, slopes, from_start, weights)
    units = replace(units, scatter=_scatter(units, results.unit, squares / noise[k] ** 2, trust[k]))
    shared = weight, classes, means, covariances
    return units, Library(level, theta, theta_covariance, centre, noise, *shared), residuals


def _scaling(x: np.ndarray, y: np.ndarray) -> float:
    """The slope of log speed over parallelism, with single-thread speed taken out."""
    parallelism = x[:, 1].clip(max=np.log(_CLASS_CORES))
    parallelism -= parallelism.mean()
    return float(parallelism @ (y - x[:, 0]) / (parallelism @ parallelism + 1e-3))


def _regress(
    x: np.ndarray,
    y: np.ndarray,
    precision: np.ndarray,
    factor_doubt: np.ndarray,
    prior_mean: np.ndarray,
    prior_precision: np.ndarray,
) -> tuple[float, np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Level, theta, its covariance and the centre; then residuals, and their expected squares."""
    centre, mean = precision @ x / precision.sum(), precision @ y / precision.sum()
    x = x - centre
    information = (x.T * precision) @ x + prior_precision
    information[-FACTORS:, -FACTORS:] += np.diag(precision @ factor_doubt)
    covariance = np.linalg.inv(information)
    theta = covariance @ ((x.T * precision) @ (y - mean) + prior_precision @ prior_mean)
    residuals = y - mean - x @ theta
    doubt = ((x @ covariance) * x).sum(axis=1) + factor_doubt @ theta[-FACTORS:] ** 2
    return mean - centre @ theta, theta, covariance, centre, residuals, residuals**2 + doubt


def _robust_classes(
    units: Units,
    theta: np.ndarray,
    theta_covariance: np.ndarray,
    weight: np.ndarray,
    classes: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """A few odd programs, such as those that need one instruction set, must not widen a class."""
    kept = weight
    for _ in range(3):
        means, covariances = _classes(units, theta, theta_covariance, kept, classes)
        apart = theta - means[classes]
        squares = (
            np.einsum("ki,kij,kj->k", apart, np.linalg.inv(covariances)[classes], apart) + 1e-9
        )
        kept = weight * np.minimum(1, _ODD_BEYOND * np.median(squares) / squares) ** 2
    return _classes(units, theta, theta_covariance, kept, classes)


def _classes(
    units: Units,
    theta: np.ndarray | None,
    theta_covariance: np.ndarray | None,
    weight: np.ndarray,
    classes: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Each class's mean and covariance of theta, steadied by the default prior."""
    default, variance = features.default_prior(units.covariates.shape[1])
    count = CLASSES
    means, covariances = np.tile(default, (count, 1)), np.tile(np.diag(variance), (count, 1, 1))
    if theta is None or theta_covariance is None:
        return means, 4 * covariances
    for own in range(count):
        share = weight * (classes == own) / weight.sum()
        means[own] = (share @ theta + 0.003 * default) / (share.sum() + 0.003)
        apart = theta - means[own]
        scatter = (apart.T * share) @ apart + np.tensordot(share, theta_covariance, 1)
        steady = _DEFAULT_PRIOR_SHARE / count
        covariances[own] = (scatter + steady * covariances[own]) / (share.sum() + steady)
    return means, covariances


def _scatter(units: Units, unit: np.ndarray, z2: np.ndarray, trust: np.ndarray) -> np.ndarray:
    """Each unit's mean squared residual over the usual one, drawn towards its family's."""
    z2 = z2.clip(max=_LARGEST_Z2)
    z2, family = z2 / z2.mean(), np.unique(units.family, return_inverse=True)[1]
    sums, counts = (np.bincount(unit, of, len(units)) for of in (z2 * trust, trust))
    usual = (np.bincount(family, sums) + _STEADYING) / (np.bincount(family, counts) + _STEADYING)
    return (sums + _STEADYING * usual[family]) / (counts + _STEADYING)


def _first_loadings(results: Results, z: np.ndarray, trust: np.ndarray, units: int) -> np.ndarray:
    """The principal components of standardized residuals, to start the factors from."""
    table = np.zeros((units, len(trust)))
    table[results.unit, results.workload] = z.clip(-2, 2)
    table *= np.sqrt(trust) / np.maximum((table != 0).sum(axis=0), 1) ** 0.25
    axes = np.linalg.eigh(table.T @ table)[1][:, ::-1][:, :FACTORS]
    return 0.4 * np.sqrt(len(trust)) * np.pad(axes, [(0, 0), (0, FACTORS - axes.shape[1])])


def _traits(
    start: Units, unit: np.ndarray, slopes: np.ndarray, residuals: np.ndarray, weights: np.ndarray
) -> Units:
    """The E-step: each family's factors with its units' own summed out, then each unit's traits."""

    def total(values: np.ndarray, by: np.ndarray, count: int) -> np.ndarray:
        columns = [np.bincount(by, column, count) for column in values.reshape(len(by), -1).T]
        return np.column_stack(columns).reshape(count, *values.shape[1:])

    weighted = slopes * weights[:, None]
    information = total(weighted[:, :, None] * slopes[:, None, :], unit, len(start))
    pull = total(weighted * residuals[:, None], unit, len(start))[:, :, None]
    covariance = np.linalg.inv(information + np.eye(TRAITS) / start.variance[:, :, None])

    left = np.eye(TRAITS) - information @ covariance
    names, family = np.unique(start.family, return_inverse=True)
    shared = total((left @ information)[:, 2:, 2:], family, len(names))
    shared = np.linalg.inv(shared + np.eye(FACTORS) / _FAMILY_VARIANCE)
    factors = shared @ total((left @ pull)[:, 2:], family, len(names))
    inherited = np.pad(factors, [(0, 0), (2, 0), (0, 0)])[family]
    step = inherited + covariance @ (pull - information @ inherited)
    return replace(
        start, traits=start.traits + step[:, :, 0], variance=np.einsum("uii->ui", covariance)
    )
