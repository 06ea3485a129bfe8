"""Where the traits start, and the centres of their priors: regressions on specifications."""

from dataclasses import replace

import numpy as np
import pandas as pd

from corecast.cpu.advice.model.data import Results, Roles
from corecast.cpu.advice.model.features import DROOP, FACTORS, PARALLELISM, SPEED
from corecast.cpu.advice.model.fitted import Products

_PENALTY, _PENALISED_SCALE = 0.5, 0.1
"""The ridge penalty at residuals of this scale. It eases where they are smaller."""
_DEGREES_OF_FREEDOM, _ROUNDS = 4.0, 5
"""Of the robust regression, which is only a start and need not converge."""
_MAD_TO_SD, _LEAST_SD = 1.48, 0.01
_FIRST_LOADING = 0.4
"""The size of the first loadings, in units of a workload's noise."""
_TRUSTED_RUNS, _FAR = 10, 2
"""So many runs, beyond so many deviations of the prior, outweigh a product's description."""
LONE_SAMPLE = 2
"""The variance of one sample, as a multiple of what is left with very many."""


def first_traits(
    prior: Products,
    basis: np.ndarray,
    of: np.ndarray,
    sizes: np.ndarray,
    results: Results,
    roles: Roles,
) -> tuple[Products, Products]:
    """The products with a first speed, and their prior with a centre for it."""
    serial = ~roles.is_parallel[results.workload]
    used = serial if serial.any() else ~serial
    y = results.log_speed - ~serial * prior.features(of, sizes)[:, PARALLELISM]
    levels = _levels(of[used], results.workload[used], y[used], len(prior))
    speed = _medians(of[used], levels, len(prior))
    known, first = np.isfinite(speed), prior.traits.copy()
    # Demand is set for a speed of 0 on the fastest cores.
    speed = speed - (fastest := np.quantile(speed[known], 0.98))
    centre = basis @ robust_ridge(basis[known], speed[known], np.ones(known.sum()))[0]
    first[:, SPEED] = np.where(known, speed, centre)
    common = (roles.is_marker[results.workload] & (results.samples >= _TRUSTED_RUNS))[used]
    variance = prior.variance.copy()
    shown = _medians(of[used][common], levels[common] - fastest, len(prior))
    first[:, SPEED] = np.where(np.isnan(shown), first[:, SPEED], shown)
    variance[:, SPEED] += np.fmax((shown - centre) ** 2 - _FAR**2 * variance[:, SPEED], 0)
    prior = replace(prior, traits=np.column_stack([centre, prior.traits[:, 1:]]), variance=variance)
    return replace(prior, traits=first), prior


def recentred(
    prior: Products, products: Products, basis: np.ndarray, tested: np.ndarray
) -> Products:
    """The prior of speed and droop, from a regression of the products that are known best."""
    centre = prior.traits.copy()
    for trait in (SPEED, DROOP):
        known = (prior.variance / products.variance)[tested, trait]
        apart = (products.traits - prior.traits)[tested, trait]
        centre[:, trait] += basis @ robust_ridge(basis[tested], apart, known)[0]
    centre[:, DROOP] = centre[:, DROOP].clip(max=0)
    return replace(prior, traits=centre)


def first_loadings(
    of: np.ndarray, k: np.ndarray, z: np.ndarray, trait_weight: np.ndarray, products: int
) -> np.ndarray:
    """The principal components of standardized residuals, to start the factors from."""
    table = np.zeros((products, len(trait_weight)))
    table[of, k] = z.clip(-2, 2)
    table *= np.sqrt(trait_weight) / np.maximum((table != 0).sum(axis=0), 1) ** 0.4
    axes = np.linalg.eigh(table.T @ table)[1][:, ::-1][:, :FACTORS]
    axes = np.pad(axes, [(0, 0), (0, FACTORS - axes.shape[1])])
    return _FIRST_LOADING * np.sqrt(len(trait_weight)) * axes


def robust_ridge(
    basis: np.ndarray, y: np.ndarray, samples: np.ndarray
) -> tuple[np.ndarray, np.ndarray, float]:
    """Coefficients, residuals and their scale, by Student-t reweighting. Column 0 is constant."""
    penalty = np.diag(np.r_[0, np.full(basis.shape[1] - 1, _PENALTY)])
    weights = reliability = 1 / (1 + LONE_SAMPLE / samples)
    scale = _PENALISED_SCALE
    for _ in range(_ROUNDS):
        ease = min(scale / _PENALISED_SCALE, 1) ** 2
        weighted = basis.T * weights
        coefficients = np.linalg.solve(weighted @ basis + ease * penalty, weighted @ y)
        residuals = y - basis @ coefficients
        scale = _MAD_TO_SD * np.median(np.abs(residuals) * np.sqrt(reliability)) + _LEAST_SD
        weights = (
            reliability
            * (_DEGREES_OF_FREEDOM + 1)
            / (_DEGREES_OF_FREEDOM + reliability * (residuals / scale) ** 2)
        )
    return coefficients, residuals, scale


def _levels(product: np.ndarray, workload: np.ndarray, y: np.ndarray, count: int) -> np.ndarray:
    """What each result says of the level in y = level[product] + offset[workload].

    Workloads that ran on both CPUs and instances put the two on one scale.
    """
    workload = np.unique(workload, return_inverse=True)[1]
    pairs, of = np.unique(workload * count + product, return_inverse=True)
    (column, at), typical = np.divmod(pairs, count), _medians(of, y, len(pairs))
    seen = np.zeros((count, column.max() + 1))
    seen[at, column] = 1
    counts = seen.sum(axis=1).clip(min=1)
    means = np.bincount(at, typical, count) / counts
    # The normal equations of the offsets, with the levels eliminated.
    system = np.diag(seen.sum(axis=0)) - (seen.T / counts) @ seen
    return y - np.linalg.lstsq(system, np.bincount(column, typical - means[at]))[0][workload]


def _medians(group: np.ndarray, values: np.ndarray, count: int) -> np.ndarray:
    """NaN for an empty group."""
    return pd.Series(values).groupby(group).median().reindex(range(count)).to_numpy()
