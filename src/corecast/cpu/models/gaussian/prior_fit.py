"""Empirical Bayes for `prior`, by small trials in which a known workload plays the new one.

L-BFGS maximises the trials' log marginal likelihood, sum_t log sum_j p(y_t | component j), plus a
log-normal prior on the variances. Further trials calibrate the intervals.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from corecast.cpu.models.gaussian.posterior import LEAST_NOISE, Posterior
from corecast.cpu.models.gaussian.prior import (
    DEGREES_OF_FREEDOM,
    Components,
    WorkloadPrior,
    log_evidence,
)
from corecast.cpu.models.gaussian.profiles import Profiles

_VARIANCES = np.array([1.0, 0.1, 0.02, 0.4, 0.2, 0.05, 0.05, 0.1])
"""The medians of `WorkloadPrior.variances`, and their values where no trial is possible."""
_PRIOR_SD, _LOG_BOUNDS = 1.5, (-6, 4)
"""Of their logs, about those medians."""
_FEWEST_WORKLOADS = 3
"""A trial hides one, and needs two to be neighbours."""
_UNTRIED_INTERVAL_SCALE = 2.0
"""Wide, since nothing has checked the intervals."""
_TRIALS, _CPUS, _ROWS, _TEST_ROWS = 48, 12, 24, 100
"""A trial is about as large as a user's question."""


def fit_prior(known: Profiles, seed: int) -> WorkloadPrior:
    covariance = np.atleast_2d(np.cov(known.mean, rowvar=False, bias=True))
    prior = WorkloadPrior(known.mean.mean(axis=0), covariance, _VARIANCES)
    usable = np.flatnonzero((known.variance == 0).sum(axis=0) >= _ROWS)
    if len(prior.centre) < _FEWEST_WORKLOADS or not len(usable):
        return replace(prior, interval_scale=_UNTRIED_INTERVAL_SCALE)
    rng = np.random.default_rng(seed)
    hidden = np.resize(rng.permutation(usable), _TRIALS)
    fits = []
    for components, machines, values, turn in _trials(prior, known, hidden, rng):
        rows = np.argsort(turn // _CPUS, kind="stable")[:_ROWS]
        residuals = values[rows] - components.mean(machines[rows])
        fits.append((*components.terms(machines[rows]), residuals - residuals.mean(1)[:, None]))
    prior = replace(prior, variances=_fitted_variances(*map(np.array, zip(*fits, strict=True))))
    return replace(prior, interval_scale=_interval_scale(_trials(prior, known, hidden, rng)))


Trial = tuple[Components, Profiles, np.ndarray, np.ndarray]
"""The prior and the machines without one workload, its values, and each CPU's random turn."""


def _trials(
    prior: WorkloadPrior, known: Profiles, hidden: np.ndarray, rng: np.random.Generator
) -> Iterator[Trial]:
    for column in hidden:
        rows = rng.permutation(np.flatnonzero(known.variance[:, column] == 0))
        cpus, which = np.unique(known.points.cpu[rows], return_inverse=True)
        others = np.arange(len(prior.centre)) != column
        turn = rng.permutation(len(cpus))[which]
        yield (
            prior.only(others).components,
            known[rows].only(others),
            known.mean[rows, column],
            turn,
        )


def _interval_scale(trials: Iterator[Trial]) -> float:
    """The stretch at which 90% of values fall inside, after five or ten measured CPUs."""
    stretches = []
    for number, (components, machines, values, turn) in enumerate(trials):
        given = turn < min(5 + 5 * (number % 2), (turn.max() + 1) // 2)
        rows, test = np.flatnonzero(given)[: 2 * _ROWS], np.flatnonzero(~given)[:_TEST_ROWS]
        if len(rows):
            noise = np.full(len(rows), LEAST_NOISE)
            posterior = Posterior.fit(components, machines[rows], values[rows], noise)
            median, low, high = posterior.quantiles(machines[test]).T
            miss = values[test] - median
            stretches.append(miss / np.where(miss > 0, high - median, low - median))
    return (
        max(1.0, np.quantile(np.concatenate(stretches), 0.9))
        if stretches
        else _UNTRIED_INTERVAL_SCALE
    )


def _fitted_variances(terms: np.ndarray, rest: np.ndarray, residuals: np.ndarray) -> np.ndarray:
    from scipy.optimize import minimize  # slow to import, and only fitting needs it

    flat, start = terms.reshape(*terms.shape[:3], -1), np.log(_VARIANCES)

    def objective(logs: np.ndarray) -> tuple[float, np.ndarray]:
        covariance = (np.exp(logs) @ flat).reshape(rest.shape) + rest
        precision = np.linalg.inv(covariance)
        alpha = (precision @ residuals[..., None])[..., 0]
        mahalanobis = (alpha * residuals).sum(axis=-1)
        evidence = log_evidence(np.linalg.slogdet(covariance)[1], mahalanobis, _ROWS)
        total = np.logaddexp.reduce(evidence, axis=1, keepdims=True)
        t_weight = ((DEGREES_OF_FREEDOM + _ROWS - 1) / (DEGREES_OF_FREEDOM + mahalanobis))[
            ..., None, None
        ]
        slope = (precision - t_weight * alpha[..., :, None] * alpha[..., None, :]) / 2
        by_term = (flat @ slope.reshape(*flat.shape[:2], -1, 1))[..., 0]
        gradient = np.einsum("tj,tja->a", np.exp(evidence - total), by_term) * np.exp(logs)
        off = (logs - start) / _PRIOR_SD
        return (off @ off / 2 - total.sum()) / _TRIALS, (gradient + off / _PRIOR_SD) / _TRIALS

    bounds = start[:, None] + _LOG_BOUNDS
    options = {"maxiter": 15, "ftol": 1e-4}
    return np.exp(minimize(objective, start, jac=True, bounds=bounds, options=options).x)
