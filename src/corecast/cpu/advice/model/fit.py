"""Fitting all known workloads and the products' traits together, by expectation-maximisation.

It is factor analysis (Rubin and Thayer, 1982) with missing values and covariates, made robust by
Student-t weights (Lange, Little and Taylor, 1989). For result i, of workload k on product u:

    y[i] = intercept[k] + x(traits[u], size[i]) . theta[k] + quirks + noise[k] * e[i]
    e[i] ~ Student-t, and the quirks are Gaussian: one for k on u, and one for k on u's line
    theta[k] ~ N(mean, covariance) of k's scaling class, within `features.constraints`
    traits[u] ~ N(a regression on u's description, the variances in `traits`)
"""

from dataclasses import replace

import numpy as np

from corecast.cpu.advice.model import classes, features, regression, start, traits
from corecast.cpu.advice.model.data import Results, Roles
from corecast.cpu.advice.model.features import (
    BANDWIDTH,
    DROOP,
    FACTORS,
)
from corecast.cpu.advice.model.fitted import CLASSES, Products, WorkloadFits
from corecast.cpu.advice.model.nesting import Groups, Nesting

TOLERANCE, MOST_ROUNDS = 7e-5, 400
"""The fit ends when a round moves the fitted log speeds by less, as a root mean square. The steps
shrink slowly, so on the public data the rounds still to come add up to a hundred times the last."""
_ROUNDS_OF_TRAITS, _ROUNDS_OF_PRIORS = 8, 4
"""The first rounds set speed, droop and bandwidth, with every workload held to the plain meaning of
these. Left free, they would drift into further factors. The very first also set their priors."""
_DEGREES_OF_FREEDOM = 3.0
"""Few, since results from the crowd have gross errors."""
_FIRST_NOISE = 0.15
"""Larger than any workload ends with, so that the first rounds reject no result."""
_PRIOR_NOISE, _PRIOR_RESULTS = 0.03, 2
"""A workload's noise is estimated as if it had so many further results that are this far off."""
_FIRST_INFLATION = 4
"""Times the default prior's variance in the first round, which has no classes to go by."""
_LARGEST_Z2, _PSEUDO_RESULTS = 16, 8
"""For a product's dispersion: a residual counts up to 4 deviations, and its line as 8 results."""
_SHARED_BY_SOCKETS = 0.3
"""The variance of a CPU's quirk, over that of the noise. Its few sizes cannot show it."""
_LEAST_QUIRK, _PRIOR_QUIRKS = 0.03, 3
"""Quirks are never taken to be smaller: the factors would chase what no other workload shares."""


def fit(
    prior: Products,
    basis: np.ndarray,
    product: np.ndarray,
    sizes: np.ndarray,
    results: Results,
    roles: Roles,
) -> tuple[Products, WorkloadFits, list[float]]:
    """The products, the workloads' fits, and how far each round moved the fitted log speeds.

    `prior` has what specifications alone say of the traits, and `basis` describes the products
    further. `product` and `sizes` are those of the machines.
    """
    k, y, machine, count = results.workload, results.log_speed, results.machine, len(roles.weight)
    of = product[machine]
    pairs = Groups.by(k, of)
    pair_k, pair_of = k[pairs.starts], of[pairs.starts]
    cells = Groups.by(pair_k, prior.line[pair_of])
    cell_k, on_host = pair_k[cells.starts], prior.is_host[pair_of]
    spread = 1 + start.LONE_SAMPLE / results.samples
    spread /= (np.bincount(k, spread) / np.bincount(k))[k]
    products, prior = start.first_traits(prior, basis, of, sizes[machine], results, roles)
    deviations = traits.Deviations(0 * prior.traits, products.traits - prior.traits, prior.variance)
    precision, fitted, moves = 1 / spread, y, list[float]()
    noise, of_hosts, of_lines = np.full((3, count), _FIRST_NOISE**2)
    x = products.features(product, sizes)
    own_class = np.array([classes.class_of(x[machine[at]], y[at]) for at in Groups.by(k).slices])
    mean, variance = features.default_prior()
    means = np.tile(mean, (CLASSES, 1))
    covariances = np.tile(np.diag(_FIRST_INFLATION * variance), (CLASSES, 1, 1))
    for round_ in range(1, MOST_ROUNDS + 1):
        x = products.features(product, sizes)
        of_pairs = np.where(on_host, of_hosts[pair_k], _SHARED_BY_SOCKETS * noise[pair_k])
        nesting = Nesting.of(pairs, cells, precision / noise[k], of_pairs, of_lines[cell_k])
        unsure = deviations.variance[pair_of, -FACTORS:] * (round_ > _ROUNDS_OF_TRAITS + 1)
        inverses = np.linalg.inv(covariances)[own_class]
        held = regression.given(roles, plainly=round_ <= _ROUNDS_OF_TRAITS)
        intercept, theta, theta_covariance, centre = regression.regress(
            nesting, k, x[machine], y, unsure, means[own_class], inverses, held
        )
        slopes = theta[k]
        residuals = y - intercept[k] - np.einsum("ij,ij->i", x[machine], slopes)
        own, shared = nesting.quirks(residuals)
        left = residuals - (own + shared[cells.of])[pairs.of]

        # Each variance is the mean of its expected squares.
        doubt = of_pairs * (1 - of_pairs * nesting.of_pairs)
        from_factors = (unsure * theta[pair_k, -FACTORS:] ** 2).sum(axis=1)
        squares = left**2 + (doubt + from_factors * ~on_host)[pairs.of]
        noise = _variance(k, precision * squares, count, _PRIOR_NOISE, _PRIOR_RESULTS)
        squares_of_hosts = (own**2 + doubt + from_factors)[on_host]
        of_hosts = _variance(pair_k[on_host], squares_of_hosts, count, _LEAST_QUIRK, _PRIOR_QUIRKS)
        doubt = of_lines[cell_k] * (1 - of_lines[cell_k] * nesting.of_cells)
        of_lines = _variance(cell_k, shared**2 + doubt, count, _LEAST_QUIRK, _PRIOR_QUIRKS)
        of_hosts, of_lines = (of.clip(min=_LEAST_QUIRK**2) for of in (of_hosts, of_lines))
        z2 = squares / noise[k]
        precision = (_DEGREES_OF_FREEDOM + 1) / (_DEGREES_OF_FREEDOM * spread + z2)
        means, covariances = classes.moments(theta, theta_covariance, roles.weight, own_class)

        moves.append(float(np.sqrt(np.mean((y - residuals - fitted) ** 2))))
        fitted = y - residuals
        if round_ > _ROUNDS_OF_TRAITS + 2 and moves[-1] < TOLERANCE:
            break
        if round_ == _ROUNDS_OF_TRAITS + 1:
            scale = np.sqrt(noise + of_lines)
            loadings = start.first_loadings(
                of, k, residuals / scale[k], roles.trait_weight, len(prior)
            )
            slopes[:, -FACTORS:] = (loadings * scale[:, None])[k]
        if round_ > _ROUNDS_OF_TRAITS:
            part, slopes = traits.LATENT, slopes[:, -FACTORS:]
        else:
            slopes = features.loadings(features.bends(x)[machine], sizes[machine, -1], slopes)
            part, slopes = traits.NAMED, slopes[:, :-FACTORS]
            # Neighbours take their part of a host's, so its results would understate it.
            slopes[:, BANDWIDTH] *= roles.is_stream[k] & ~prior.is_host[of]
        counts = roles.trait_weight[k]
        deviations = traits.updated(deviations, prior, nesting, of, slopes, residuals, counts, part)
        found = prior.traits + deviations.shared + deviations.own
        deviations.own[:, DROOP] -= found[:, DROOP].clip(min=0)
        products = replace(
            prior,
            traits=prior.traits + deviations.shared + deviations.own,
            variance=deviations.variance,
        )
        if round_ <= _ROUNDS_OF_PRIORS:
            prior = start.recentred(prior, products, basis, np.unique(of))
            deviations = replace(deviations, shared=0 * found, own=products.traits - prior.traits)

    # A host's quirk is that of its line, and its own.
    line = np.unique(prior.line, return_inverse=True)[1]
    by_line, quirks = np.zeros((line.max() + 1, count)), np.zeros((prior.quirk.max() + 1, count))
    by_line[line[pair_of[cells.starts]], cell_k] = shared
    quirks[prior.quirk] = by_line[line]
    quirks[prior.quirk[pair_of[on_host]], pair_k[on_host]] += own[on_host]
    dispersion = _dispersion(products, of, z2, roles.trait_weight[k])
    of_classes = roles.weight, roles.is_marker, own_class, means, covariances, np.empty((0, 0))
    quirk = np.sqrt(of_lines + of_hosts * np.bincount(pair_k, on_host) / np.bincount(pair_k))
    fits = WorkloadFits(
        intercept, theta, theta_covariance, centre, quirks, np.sqrt(noise), quirk, *of_classes
    )
    return replace(products, dispersion=dispersion), fits, moves


def _variance(
    k: np.ndarray, squares: np.ndarray, count: int, usual: float, weight: float
) -> np.ndarray:
    """Each workload's mean of the squares, and of `weight` further ones of the `usual` size."""
    return (np.bincount(k, squares, count) + weight * usual**2) / (
        np.bincount(k, minlength=count) + weight
    )


def _dispersion(
    products: Products, product: np.ndarray, z2: np.ndarray, trait_weight: np.ndarray
) -> np.ndarray:
    """Each product's mean squared residual over the usual one, drawn towards its line's."""
    z2 = z2.clip(max=_LARGEST_Z2)
    z2, line = z2 / z2.mean(), np.unique(products.line, return_inverse=True)[1]
    sums, counts = (
        np.bincount(product, of, len(products)) for of in (z2 * trait_weight, trait_weight)
    )
    usual = (np.bincount(line, sums) + _PSEUDO_RESULTS) / (
        np.bincount(line, counts) + _PSEUDO_RESULTS
    )
    return (sums + _PSEUDO_RESULTS * usual[line]) / (counts + _PSEUDO_RESULTS)
