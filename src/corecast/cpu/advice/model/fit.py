"""Fitting all known workloads and the products' traits together, by expectation-maximisation.

It is factor analysis (Rubin and Thayer, 1982) with missing values and covariates, made robust by
Student-t weights (Lange, Little and Taylor, 1989). For result i, of workload k on product u:

    y[i] = intercept[k] + x(traits[u], size[i]) . theta[k] + noise[k] * e[i],   e ~ Student-t
    theta[k] ~ N(mean, covariance) of k's scaling class
    factors[u] ~ N(factors of u's family, I),   speeds[u] ~ N(marker scores, their variance)
"""

from dataclasses import dataclass, replace

import numpy as np

from corecast.cpu.advice.model import features
from corecast.cpu.advice.model.features import FACTORS, TRAITS
from corecast.cpu.advice.model.fitted import CLASSES, Products, WorkloadFits
from corecast.cpu.advice.model.markers import LONE_SAMPLE

_ROUNDS, _ROUNDS_WITHOUT_FACTORS = 12, 3
"""The first rounds leave residuals from which to start the factors."""
_DEGREES_OF_FREEDOM = 3.0
"""Few, since results from the crowd have gross errors."""
_FIRST_NOISE = 0.15
_PRIOR_NOISE, _PRIOR_RESULTS = 0.03, 2
"""A workload's noise is estimated as if it had so many further results that are this far off."""
_CLASS_LIMITS, _CLASS_CORES = (0.25, 0.7), 16
"""Classes go by the scaling up to this many cores."""
_ODD_BEYOND = 1.5
"""Times the median squared Mahalanobis distance from the class."""
_DEFAULT_PRIOR_SHARE = 0.3
"""How much of a class's covariance is the default prior's, were all workloads in that class."""
_DEFAULT_MEAN_SHARE = 0.003
"""The same for its mean: just enough to define that of an empty class."""
_FIRST_INFLATION = 4
"""Times the default prior's variance in the first round, which has no classes to go by."""
_LARGEST_Z2, _PSEUDO_RESULTS = 16, 8
"""For a product's dispersion: a residual counts up to 4 deviations, and its family as 8 results."""
_FIRST_LOADING = 0.4
"""The size of the first loadings, in units of a workload's noise."""
_FAMILY_VARIANCE = 6.0
"""Of a family's factors, where a product's own deviation from them has 1."""


@dataclass(frozen=True)
class Results:
    """Every array has a row for each result."""

    workload: np.ndarray
    product: np.ndarray
    sizes: np.ndarray
    log_speed: np.ndarray
    samples: np.ndarray


def fit(
    products: Products, results: Results, weight: np.ndarray, trait_weight: np.ndarray
) -> tuple[Products, WorkloadFits, np.ndarray]:
    """The products with their traits refined, the workloads' fits, and each result's residual.

    `products` comes with the markers' speeds and variances, and factors of 0 with variance 1.
    `weight` [K] is that of `WorkloadFits`. `trait_weight` [K] is how much each workload's results
    count for the traits.
    """
    start, k, count = products, results.workload, len(weight)
    rows_of = np.split(np.argsort(k, kind="stable"), np.cumsum(np.bincount(k))[:-1])
    spread = 1 + LONE_SAMPLE / results.samples
    spread /= (np.bincount(k, spread) / np.bincount(k))[k]
    precision, noise = 1 / spread, np.full(count, _FIRST_NOISE)
    x = products.features(results.product, results.sizes)
    classes = np.digitize(
        [_scaling(x[rows], results.log_speed[rows]) for rows in rows_of], _CLASS_LIMITS
    )
    means, covariances = _classes(products, None, None, weight, classes)
    for round_ in range(1, _ROUNDS + 1):
        x = products.features(results.product, results.sizes)
        factor_variance = products.variance[results.product, 2:] * (
            round_ > _ROUNDS_WITHOUT_FACTORS
        )
        inverses, residuals, squares = (
            np.linalg.inv(covariances),
            np.empty(len(k)),
            np.empty(len(k)),
        )
        fits = []
        for rows, sd, own in zip(rows_of, noise, classes, strict=True):
            data = x[rows], results.log_speed[rows], precision[rows] / sd**2, factor_variance[rows]
            *found, residuals[rows], squares[rows] = _regress(*data, means[own], inverses[own])
            fits.append(found)
        intercept, theta, theta_covariance, centre = map(np.array, zip(*fits, strict=True))
        noise = np.sqrt(
            (np.bincount(k, precision * squares) + _PRIOR_RESULTS * _PRIOR_NOISE**2)
            / (np.bincount(k) + _PRIOR_RESULTS)
        )
        precision = (_DEGREES_OF_FREEDOM + 1) / (
            _DEGREES_OF_FREEDOM * spread + squares / noise[k] ** 2
        )
        means, covariances = _robust_classes(products, theta, theta_covariance, weight, classes)
        if round_ == _ROUNDS_WITHOUT_FACTORS:
            theta[:, -FACTORS:] = _first_loadings(
                results, residuals / noise[k], trait_weight, len(products)
            )
            theta[:, -FACTORS:] *= noise[:, None]
        if _ROUNDS_WITHOUT_FACTORS <= round_ < _ROUNDS:
            slopes = features.loadings(products.traits[results.product], results.sizes, theta[k])
            from_start = residuals + (
                slopes * (products.traits - start.traits)[results.product]
            ).sum(1)
            weights = precision * (trait_weight / noise**2)[k]
            products = _traits(start, results.product, slopes, from_start, weights)
    products = replace(
        products,
        dispersion=_dispersion(products, results.product, squares / noise[k] ** 2, trait_weight[k]),
    )
    shared = weight, classes, means, covariances
    return (
        products,
        WorkloadFits(intercept, theta, theta_covariance, centre, noise, *shared),
        residuals,
    )


def _scaling(x: np.ndarray, y: np.ndarray) -> float:
    """The slope of log speed over parallelism, with single-thread speed taken out."""
    parallelism = x[:, 1].clip(max=np.log(_CLASS_CORES))
    parallelism -= parallelism.mean()
    return float(parallelism @ (y - x[:, 0]) / (parallelism @ parallelism + 1e-3))


def _regress(
    x: np.ndarray,
    y: np.ndarray,
    precision: np.ndarray,
    factor_variance: np.ndarray,
    prior_mean: np.ndarray,
    prior_precision: np.ndarray,
) -> tuple[float, np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Intercept, theta, its covariance, the centre, residuals, and their expected squares."""
    centre, mean = precision @ x / precision.sum(), precision @ y / precision.sum()
    x = x - centre
    information = (x.T * precision) @ x + prior_precision
    information[-FACTORS:, -FACTORS:] += np.diag(precision @ factor_variance)
    covariance = np.linalg.inv(information)
    theta = covariance @ ((x.T * precision) @ (y - mean) + prior_precision @ prior_mean)
    residuals = y - mean - x @ theta
    variance = ((x @ covariance) * x).sum(axis=1) + factor_variance @ theta[-FACTORS:] ** 2
    return mean - centre @ theta, theta, covariance, centre, residuals, residuals**2 + variance


def _robust_classes(
    products: Products,
    theta: np.ndarray,
    theta_covariance: np.ndarray,
    weight: np.ndarray,
    classes: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """A few odd programs, such as those that need one instruction set, must not widen a class."""
    kept = weight
    for _ in range(3):
        means, covariances = _classes(products, theta, theta_covariance, kept, classes)
        apart = theta - means[classes]
        squares = (
            np.einsum("ki,kij,kj->k", apart, np.linalg.inv(covariances)[classes], apart) + 1e-9
        )
        kept = weight * np.minimum(1, _ODD_BEYOND * np.median(squares) / squares) ** 2
    return _classes(products, theta, theta_covariance, kept, classes)


def _classes(
    products: Products,
    theta: np.ndarray | None,
    theta_covariance: np.ndarray | None,
    weight: np.ndarray,
    classes: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Each class's mean and covariance of theta, shrunk towards the default prior."""
    default, variance = features.default_prior(products.covariates.shape[1])
    count = CLASSES
    means, covariances = np.tile(default, (count, 1)), np.tile(np.diag(variance), (count, 1, 1))
    if theta is None or theta_covariance is None:
        return means, _FIRST_INFLATION * covariances
    for own in range(count):
        share = weight * (classes == own) / weight.sum()
        means[own] = (share @ theta + _DEFAULT_MEAN_SHARE * default) / (
            share.sum() + _DEFAULT_MEAN_SHARE
        )
        apart = theta - means[own]
        scatter = (apart.T * share) @ apart + np.tensordot(share, theta_covariance, 1)
        steady = _DEFAULT_PRIOR_SHARE / count
        covariances[own] = (scatter + steady * covariances[own]) / (share.sum() + steady)
    return means, covariances


def _dispersion(
    products: Products, product: np.ndarray, z2: np.ndarray, trait_weight: np.ndarray
) -> np.ndarray:
    """Each product's mean squared residual over the usual one, drawn towards its family's."""
    z2 = z2.clip(max=_LARGEST_Z2)
    z2, family = z2 / z2.mean(), np.unique(products.family, return_inverse=True)[1]
    sums, counts = (
        np.bincount(product, of, len(products)) for of in (z2 * trait_weight, trait_weight)
    )
    usual = (np.bincount(family, sums) + _PSEUDO_RESULTS) / (
        np.bincount(family, counts) + _PSEUDO_RESULTS
    )
    return (sums + _PSEUDO_RESULTS * usual[family]) / (counts + _PSEUDO_RESULTS)


def _first_loadings(
    results: Results, z: np.ndarray, trait_weight: np.ndarray, products: int
) -> np.ndarray:
    """The principal components of standardized residuals, to start the factors from."""
    table = np.zeros((products, len(trait_weight)))
    table[results.product, results.workload] = z.clip(-2, 2)
    table *= np.sqrt(trait_weight) / np.maximum((table != 0).sum(axis=0), 1) ** 0.25
    axes = np.linalg.eigh(table.T @ table)[1][:, ::-1][:, :FACTORS]
    return (
        _FIRST_LOADING
        * np.sqrt(len(trait_weight))
        * np.pad(axes, [(0, 0), (0, FACTORS - axes.shape[1])])
    )


def _traits(
    start: Products,
    product: np.ndarray,
    slopes: np.ndarray,
    residuals: np.ndarray,
    weights: np.ndarray,
) -> Products:
    """The E-step: each family's factors with its products' own summed out, then their traits."""

    def total(values: np.ndarray, by: np.ndarray, count: int) -> np.ndarray:
        columns = [np.bincount(by, column, count) for column in values.reshape(len(by), -1).T]
        return np.column_stack(columns).reshape(count, *values.shape[1:])

    weighted = slopes * weights[:, None]
    information = total(weighted[:, :, None] * slopes[:, None, :], product, len(start))
    score = total(weighted * residuals[:, None], product, len(start))[:, :, None]
    covariance = np.linalg.inv(information + np.eye(TRAITS) / start.variance[:, :, None])

    left = np.eye(TRAITS) - information @ covariance
    names, family = np.unique(start.family, return_inverse=True)
    shared = total((left @ information)[:, 2:, 2:], family, len(names))
    shared = np.linalg.inv(shared + np.eye(FACTORS) / _FAMILY_VARIANCE)
    factors = shared @ total((left @ score)[:, 2:], family, len(names))
    inherited = np.pad(factors, [(0, 0), (2, 0), (0, 0)])[family]
    step = inherited + covariance @ (score - information @ inherited)
    return replace(
        start, traits=start.traits + step[:, :, 0], variance=np.einsum("uii->ui", covariance)
    )
