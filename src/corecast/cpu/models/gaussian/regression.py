"""Gaussian process regression of several workloads that ran on nearly the same machines.

They share a kernel, so one factorisation serves them all. With precision = (K + noise)^-1 and
alpha = precision y (GPML 2.25 and 2.26),

    mean(x) = k(x, X) alpha        variance(x) = k(x, x) - k(x, X) precision k(X, x)

Leaving out a group g of rows needs no new fit: its errors are precision[g, g]^-1 alpha[g] (GPML
5.12, for one row). Those errors serve to winsorise outliers and to calibrate the intervals.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from corecast.cpu.models.gaussian.features import Points
from corecast.cpu.models.gaussian.kernel import Kernel, best_scales, invert

Z90 = 1.6449
_CLIP_Z, _CLIP_ROUNDS = 1.5, 3
"""Huber's usual threshold, in standard deviations of the leave-one-out errors."""
_SMALLEST_SPREAD = 0.02
"""Of a workload's log runtime: about the noise between resubmissions."""
_FEWEST_TO_CALIBRATE = 20
"""With fewer CPUs a 90% quantile is luck, so intervals stay as wide as the likelihood has them."""
_FEWEST_GENERATIONS = 3
_SLOPE_RIDGE = 0.02
"""For each machine, since specifications are nearly collinear."""
_SMALLEST_GENERATION_STEP = 0.1
"""Log runtime that a new microarchitecture may gain or lose beyond its specifications."""


@dataclass(frozen=True)
class MultiOutputGP:
    kernel: Kernel
    points: Points
    replicates: np.ndarray
    """[n, 2], as in `Kernel.noise`."""
    targets: np.ndarray
    """[n, w]: standardized log runtimes, winsorised; NaN where not measured."""
    centre: np.ndarray
    spread: np.ndarray
    calibration: np.ndarray
    """[w]: the factor from the kernel's variance to that of log runtime."""
    generation_variance: np.ndarray
    """[w]: what an unseen microarchitecture adds."""
    slopes: np.ndarray
    """[d, w], of a ridge regression: how much a missing specification matters."""

    @classmethod
    def fit(
        cls, points: Points, replicates: np.ndarray, values: np.ndarray, sample: np.ndarray
    ) -> Self:
        """Fit to log runtimes, and the hyperparameters to the rows in `sample`."""
        centre = np.nanmean(values, axis=0)
        spread = np.maximum(np.nanstd(values, axis=0), _SMALLEST_SPREAD)
        targets = (values - centre) / spread
        gaps = np.isnan(targets)
        row_means = np.nanmean(targets, axis=1, keepdims=True)
        imputed = np.where(gaps, row_means, targets)
        kernel = Kernel.fit(points[sample], replicates[sample], imputed[sample])

        precision = invert(_covariance(kernel, points, replicates))[0]
        cleaned = _winsorised(precision, targets)
        alpha = precision @ _fill(precision, cleaned)
        own_noise = kernel.noise(replicates) - _typical_noise(kernel, replicates)

        # Calibrate on what leaving out each CPU, and each microarchitecture, would have missed.
        errors, variance = _leave_group_out(precision, alpha, points.cpu)
        variance = np.maximum(variance - own_noise, variance / 4)
        z = np.abs(errors + targets - cleaned) / np.sqrt(variance)[:, None]
        calibration = (np.nanquantile(z, 0.9, axis=0) / Z90) ** 2
        if len(np.unique(points.cpu)) < _FEWEST_TO_CALIBRATE:
            calibration = np.maximum(calibration, best_scales(imputed, alpha))
        step = _generation_step(precision, alpha, points.family) * spread
        ridge = points.position.T @ points.position
        ridge += _SLOPE_RIDGE * len(points) * np.eye(len(ridge))
        slopes = np.linalg.solve(ridge, points.position.T @ imputed) * spread
        process = cls(
            *(kernel, points, replicates, cleaned, centre, spread),
            calibration=calibration * spread**2,
            generation_variance=np.maximum(step, _SMALLEST_GENERATION_STEP) ** 2,
            slopes=slopes,
        )
        vars(process)["precision"] = precision
        return process

    @cached_property
    def precision(self) -> np.ndarray:
        """Of a stored process. NumPy inverts it in less time than SciPy takes to load."""
        return np.linalg.inv(_covariance(self.kernel, self.points, self.replicates))

    def predict(self, points: Points) -> tuple[np.ndarray, np.ndarray]:
        """Mean and variance of a typical submission's log runtime, each [n, w]."""
        cross = self.kernel.between(points, self.points)
        if "precision" in vars(self) or _gaps(self.targets):
            weights, targets = cross @ self.precision, _fill(self.precision, self.targets)
        else:  # a stored process is asked once, and solving takes a third as long as inverting
            covariance = _covariance(self.kernel, self.points, self.replicates)
            weights, targets = np.linalg.solve(covariance, cross.T).T, self.targets
        mean = weights @ targets
        shared = self.kernel.diagonal(points) - np.einsum("ij,ij->i", weights, cross)
        shared = np.maximum(shared, 0) + _typical_noise(self.kernel, self.replicates)
        variance = np.repeat(shared[:, None], mean.shape[1], axis=1)
        for column, gaps in _gaps(self.targets):
            # A filled gap is no measurement: give back the certainty that it lent.
            lent = np.linalg.solve(self.precision[np.ix_(gaps, gaps)], weights[:, gaps].T)
            variance[:, column] += np.einsum("ij,ji->i", weights[:, gaps], lent)
        unseen = ~np.isin(points.family, self.points.family)
        variance = variance * self.calibration + np.outer(unseen, self.generation_variance)
        return mean * self.spread + self.centre, variance


def _covariance(kernel: Kernel, points: Points, replicates: np.ndarray) -> np.ndarray:
    covariance = kernel.between(points, points)
    covariance[np.diag_indices(len(points))] += kernel.noise(replicates)
    return covariance


def _typical_noise(kernel: Kernel, replicates: np.ndarray) -> float:
    per_configuration = np.column_stack(
        [np.ones(len(replicates)), replicates[:, 1] / replicates[:, 0]]
    )
    return kernel.noise(per_configuration).mean()


def _gaps(targets: np.ndarray) -> list[tuple[int, np.ndarray]]:
    return [(column, gaps) for column, gaps in enumerate(np.isnan(targets).T) if gaps.any()]


def _fill(precision: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Gaps at their conditional means, which gives the same predictions as leaving them out."""
    filled = np.nan_to_num(targets)
    for column, gaps in _gaps(targets):
        pull = precision[gaps] @ filled[:, column]
        filled[gaps, column] = -np.linalg.solve(precision[np.ix_(gaps, gaps)], pull)
    return filled


def _winsorised(precision: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Huber's rule: no value may lie too far from what all the others predict for it."""
    sd = np.diag(precision)[:, None] ** -0.5
    cleaned = targets
    for _ in range(_CLIP_ROUNDS):
        expected = cleaned - precision @ _fill(precision, cleaned) * sd**2
        z = (targets - expected) / sd
        limit = _CLIP_Z * np.sqrt(np.nanmean(z**2, axis=0))
        # Half steps, or two neighbours that disagree would each jump to the other.
        cleaned = (cleaned + expected + np.clip(z, -limit, limit) * sd) / 2
    return cleaned


def _leave_group_out(
    precision: np.ndarray, alpha: np.ndarray, groups: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's error, and its variance, when its whole group is predicted from the others."""
    errors, variance = np.empty_like(alpha), np.empty(len(alpha))
    for group in np.unique(groups):
        rows = np.flatnonzero(groups == group)
        covariance = np.linalg.inv(precision[np.ix_(rows, rows)])
        errors[rows], variance[rows] = covariance @ alpha[rows], np.diag(covariance)
    return errors, variance


def _generation_step(precision: np.ndarray, alpha: np.ndarray, families: np.ndarray) -> np.ndarray:
    """The typical miss of a left-out microarchitecture's level, for each workload."""
    names = np.unique(families)
    if len(names) < _FEWEST_GENERATIONS:
        return np.zeros(alpha.shape[1])
    errors, _ = _leave_group_out(precision, alpha, families)
    levels = np.array([errors[families == name].mean(axis=0) for name in names])
    return np.sqrt((levels**2).mean(axis=0))
