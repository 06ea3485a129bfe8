"""The M-step: each workload's coefficients, by generalised least squares with a Gaussian prior."""

import numpy as np

from corecast.cpu.advice.model import features
from corecast.cpu.advice.model.concave import constrained
from corecast.cpu.advice.model.data import Roles
from corecast.cpu.advice.model.features import FACTORS, PARALLELISM, SCALING, SPEED
from corecast.cpu.advice.model.nesting import Groups, Nesting

_HELD_SD = 0.001
"""A given coefficient gets a prior this narrow, so that one solver serves all workloads."""


def given(roles: Roles, plainly: bool) -> np.ndarray:
    """[K, d]: the coefficients that are given, and NaN for the others."""
    held = np.full((len(roles.weight), features.FEATURES), np.nan)
    linear = roles.is_throughput | roles.is_stream
    held[linear, SCALING] = 0
    held[linear, PARALLELISM] = 1
    # A stream ends at the roofline. Specifications would mimic that, and overshoot on desktops.
    held[roles.is_stream, features.SOCKETS :] = 0
    if plainly:
        held[:, SPEED], held[:, features.SOCKETS + 1 :] = 1, 0
        held[~roles.is_parallel, PARALLELISM : features.SOCKETS + 1] = 0
    return held


def regress(
    nesting: Nesting,
    k: np.ndarray,
    x: np.ndarray,
    y: np.ndarray,
    factor_variance: np.ndarray,
    prior_mean: np.ndarray,
    prior_precision: np.ndarray,
    held: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Each workload's intercept, theta, its covariance, and its mean features."""
    information, score = prior_precision.copy(), (prior_precision @ prior_mean[:, :, None])[:, :, 0]
    every = np.arange(score.shape[1])
    information[:, every, every] += np.isfinite(held) / _HELD_SD**2
    score += np.nan_to_num(held) / _HELD_SD**2
    rows = np.column_stack([x, y])
    pair_k = k[nesting.pairs.starts]
    cell_k = pair_k[nesting.cells.starts]
    of_pairs, of_cells = nesting.means(rows)
    centre = Groups.by(cell_k).means(of_cells, nesting.of_cells)
    # Most pairs have one result, which is their mean. Each workload keeps a row all the same.
    pair = nesting.pairs.of
    at = (np.bincount(pair)[pair] > 1) | (np.diff(k, prepend=-1) > 0)
    for own, apart, weights in (
        (k[at], rows[at] - of_pairs[pair[at]], nesting.of_results[at]),
        (pair_k, of_pairs - of_cells[nesting.cells.of], nesting.of_pairs),
        (cell_k, of_cells - centre[cell_k], nesting.of_cells),
    ):
        apart *= np.sqrt(weights)[:, None]
        squares = np.array([apart[of].T @ apart[of] for of in Groups.by(own).slices])
        information += squares[:, :-1, :-1]
        score += squares[:, :-1, -1]
    factors = np.arange(-FACTORS, 0)
    information[:, factors, factors] += Groups.by(pair_k).totals(
        factor_variance * nesting.of_pairs[:, None]
    )
    covariance = np.linalg.inv(information)
    theta = constrained((covariance @ score[:, :, None])[:, :, 0], covariance)
    return centre[:, -1] - (centre[:, :-1] * theta).sum(axis=1), theta, covariance, centre[:, :-1]
