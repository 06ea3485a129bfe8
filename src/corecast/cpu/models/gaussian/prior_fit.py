"""Learning the prior by small trials, in each of which a known workload plays the new one."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from corecast.cpu.models.gaussian.posterior import LEAST_NOISE, Posterior
from corecast.cpu.models.gaussian.prior import DEGREES, Components, WorkloadPrior, log_evidence
from corecast.cpu.models.gaussian.profiles import Profiles

_AMPLITUDES = np.array([1.0, 0.1, 0.02, 0.4, 0.2, 0.05, 0.05, 0.1])
_PRIOR_SD = 1.5
_FEWEST_WORKLOADS = 3
_UNTRIED_WIDENING = 2.0
_TRIALS, _CPUS, _ROWS, _TEST_ROWS = 48, 12, 24, 100


def fit_prior(known: Profiles, seed: int) -> WorkloadPrior:
    covariance = np.atleast_2d(np.cov(known.mean, rowvar=False, bias=True))
    prior = WorkloadPrior(known.mean.mean(axis=0), covariance, _AMPLITUDES)
    usable = np.flatnonzero((known.variance == 0).sum(axis=0) >= _ROWS)
    if len(prior.centre) < _FEWEST_WORKLOADS or not len(usable):
        return replace(prior, widening=_UNTRIED_WIDENING)
    rng = np.random.default_rng(seed)
    hidden = np.resize(rng.permutation(usable), _TRIALS)
    fits = []
    for components, machines, values, turn in _trials(prior, known, hidden, rng):
        rows = np.argsort(turn // _CPUS, kind="stable")[:_ROWS]
        residuals = values[rows] - components.mean(machines[rows])
        fits.append((*components.terms(machines[rows]), residuals - residuals.mean(1)[:, None]))
    prior = replace(prior, amplitudes=_amplitudes(*map(np.array, zip(*fits, strict=True))))
    return replace(prior, widening=_widening(_trials(prior, known, hidden, rng)))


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


def _widening(trials: Iterator[Trial]) -> float:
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
    return max(1.0, np.quantile(np.concatenate(stretches), 0.9)) if stretches else _UNTRIED_WIDENING


def _amplitudes(terms: np.ndarray, rest: np.ndarray, residuals: np.ndarray) -> np.ndarray:
    from scipy.optimize import minimize  # slow to import, and only fitting needs it

    flat, start = terms.reshape(*terms.shape[:3], -1), np.log(_AMPLITUDES)

    def objective(logs: np.ndarray) -> tuple[float, np.ndarray]:
        covariance = (np.exp(logs) @ flat).reshape(rest.shape) + rest
        precision = np.linalg.inv(covariance)
        solved = (precision @ residuals[..., None])[..., 0]
        misfit = (solved * residuals).sum(axis=-1)
        evidence = log_evidence(np.linalg.slogdet(covariance)[1], misfit, _ROWS)
        total = np.logaddexp.reduce(evidence, axis=1, keepdims=True)
        stiffness = ((DEGREES + _ROWS - 1) / (DEGREES + misfit))[..., None, None]
        slope = (precision - stiffness * solved[..., :, None] * solved[..., None, :]) / 2
        by_term = (flat @ slope.reshape(*flat.shape[:2], -1, 1))[..., 0]
        gradient = np.einsum("tj,tja->a", np.exp(evidence - total), by_term) * np.exp(logs)
        off = (logs - start) / _PRIOR_SD
        return (off @ off / 2 - total.sum()) / _TRIALS, (gradient + off / _PRIOR_SD) / _TRIALS

    bounds = np.column_stack([start - 6, start + 4])
    options = {"maxiter": 15, "ftol": 1e-4}
    return np.exp(minimize(objective, start, jac=True, bounds=bounds, options=options).x)
