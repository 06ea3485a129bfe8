"""The E-step: the products' traits, given what their results say of them.

A product's traits are the centre of their prior, plus a deviation of its design, one of its line,
and its own. The first two are solved together, and then the third. Speed is linear in the traits to
first order, with the `slopes` of `features.loadings`.
"""

from dataclasses import dataclass

import numpy as np

from corecast.cpu.advice.model.features import FACTORS, TRAITS
from corecast.cpu.advice.model.fitted import Products
from corecast.cpu.advice.model.nesting import Nesting

_OF_A_DESIGN = np.r_[0.04**2, 0.03**2, 0.05**2, [4.0] * FACTORS]
_OF_A_LINE = np.r_[0.03**2, 0.05**2, 0.1**2, [1.0] * FACTORS]
"""Variances, where a CPU's own factors have 1."""
NAMED, LATENT = slice(0, TRAITS - FACTORS), slice(TRAITS - FACTORS, TRAITS)


@dataclass(frozen=True)
class Deviations:
    """From the centre of the prior. Each array is [products, traits]."""

    shared: np.ndarray
    own: np.ndarray
    variance: np.ndarray


def updated(
    before: Deviations,
    prior: Products,
    nesting: Nesting,
    product: np.ndarray,
    slopes: np.ndarray,
    residuals: np.ndarray,
    counts: np.ndarray,
    part: slice,
) -> Deviations:
    """For a `part` of the traits. The arrays have a row for each result, which `counts` so much."""
    after = Deviations(*(of.copy() for of in vars(before).values()))
    before, own_variance = (
        Deviations(*(of[:, part] for of in vars(before).values())),
        prior.variance[:, part],
    )
    unit = np.eye(slopes.shape[1])
    pairs, cells = nesting.pairs, nesting.cells
    of_pair, of_cell = pairs.starts, pairs.starts[cells.starts]
    _, first, line = np.unique(prior.line, return_index=True, return_inverse=True)
    design = np.unique(prior.design[first], return_inverse=True)[1]

    pair_slopes, cell_slopes = nesting.means(slopes)
    at_centre = nesting.means(residuals)[1] + (cell_slopes * before.shared[product[of_cell]]).sum(
        axis=1
    )
    weights = nesting.of_cells * counts[of_cell]
    information, score = _normal(
        line[product[of_cell]], len(first), cell_slopes, at_centre, weights
    )
    covariance = np.linalg.inv(information + np.diag(1 / _OF_A_LINE[part]))
    left, designs = unit - information @ covariance, design.max() + 1
    spread = np.linalg.inv(
        _totals(left @ information, design, designs) + np.diag(1 / _OF_A_DESIGN[part])
    )
    inherited = (spread @ _totals(left @ score, design, designs))[design]
    shared = (inherited + covariance @ (score - information @ inherited))[line, :, 0]
    shared_variance = np.einsum("lii->li", covariance + left.mT @ spread[design] @ left)[line]

    residuals = residuals - np.einsum("ij,ij->i", slopes, (shared - before.shared)[product])
    residuals -= nesting.quirks(residuals)[1][cells.of[pairs.of]]
    residuals += np.einsum("ij,ij->i", slopes, before.own[product])
    means = pairs.means(residuals, nesting.of_results)
    between = _normal(
        product[of_pair], len(prior), pair_slopes, means, nesting.of_pairs * counts[of_pair]
    )
    information, score = between
    if part == NAMED:  # only these act differently on the sizes of one product
        apart = slopes - pair_slopes[pairs.of], residuals - means[pairs.of]
        within = _normal(product, len(prior), *apart, nesting.of_results * counts)
        information, score = information + within[0], score + within[1]
    covariance = np.linalg.inv(information + unit / own_variance[:, :, None])
    variance = np.einsum("uii->ui", covariance)
    # What a product's own results say also settles its share of the line's doubt.
    after.variance[:, part] = variance + shared_variance * (variance / own_variance) ** 2
    after.shared[:, part], after.own[:, part] = shared, (covariance @ score)[:, :, 0]
    return after


def _normal(
    by: np.ndarray, count: int, slopes: np.ndarray, y: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The normal equations of each group's weighted regression."""
    slopes, width = np.asfortranarray(slopes), slopes.shape[1]
    weighted, information = slopes * weights[:, None], np.empty((count, width, width))
    for i, j in zip(*np.triu_indices(width), strict=True):
        information[:, i, j] = information[:, j, i] = np.bincount(
            by, weighted[:, i] * slopes[:, j], count
        )
    return information, _totals(weighted * y[:, None], by, count)[:, :, None]


def _totals(values: np.ndarray, by: np.ndarray, count: int) -> np.ndarray:
    columns = [np.bincount(by, column, count) for column in values.reshape(len(by), -1).T]
    return np.column_stack(columns).reshape(count, *values.shape[1:])
