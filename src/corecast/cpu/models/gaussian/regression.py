"""One Gaussian process for workloads that were measured on nearly the same machines.

They share a kernel, so one factorisation serves them all.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from corecast.cpu.models.gaussian.features import Points
from corecast.cpu.models.gaussian.kernel import Kernel, best_scales, invert

Z90 = 1.6449
_CLIP_Z = 1.5
_CLIP_ROUNDS = 3
_SMALLEST_SPREAD = 0.02
_SMALLEST_GENERATION_STEP = 0.1
"""Log runtime that a new microarchitecture may gain or lose beyond its specifications."""


@dataclass(frozen=True)
class Block:
    kernel: Kernel
    points: Points
    support: np.ndarray
    targets: np.ndarray
    """Standardized log runtimes with outliers drawn in; NaN where not measured."""
    centre: np.ndarray
    spread: np.ndarray
    calibration: np.ndarray
    """For each workload, the factor from the kernel's variance to that of log runtime."""
    generation_variance: np.ndarray
    slopes: np.ndarray

    @classmethod
    def fit(
        cls, points: Points, support: np.ndarray, values: np.ndarray, sample: np.ndarray
    ) -> Self:
        """Fit to log runtimes, and the hyperparameters to the rows in `sample`."""
        centre = np.nanmean(values, axis=0)
        spread = np.maximum(np.nanstd(values, axis=0), _SMALLEST_SPREAD)
        targets = (values - centre) / spread
        gaps = np.isnan(targets)
        row_means = np.nanmean(targets, axis=1, keepdims=True)
        roughly = np.where(gaps, row_means, targets)
        kernel = Kernel.fit(points[sample], support[sample], roughly[sample])

        precision = _precision(kernel, points, support)
        cleaned = _draw_in_outliers(precision, targets)
        solved = precision @ _fill(precision, cleaned)
        own_noise = kernel.noise(support) - _typical_noise(kernel, support)

        # Calibrate on what leaving out each CPU, and each microarchitecture, would have missed.
        errors, variance = _left_out(precision, solved, points.cpu)
        variance = np.maximum(variance - own_noise, variance / 4)
        z = np.abs(errors + targets - cleaned) / np.sqrt(variance)[:, None]
        calibration = (np.nanquantile(z, 0.9, axis=0) / Z90) ** 2
        if len(np.unique(points.cpu)) < 20:
            calibration = np.maximum(calibration, best_scales(roughly, solved))
        step = _generation_step(precision, solved, points.family) * spread
        ridge = points.position.T @ points.position + 0.02 * len(points) * np.eye(
            len(kernel.lengths)
        )
        slopes = np.linalg.solve(ridge, points.position.T @ roughly) * spread
        block = cls(
            *(kernel, points, support, cleaned, centre, spread),
            calibration=calibration * spread**2,
            generation_variance=np.maximum(step, _SMALLEST_GENERATION_STEP) ** 2,
            slopes=slopes,
        )
        vars(block)["precision"] = precision
        return block

    @cached_property
    def precision(self) -> np.ndarray:
        return _precision(self.kernel, self.points, self.support)

    def predict(self, points: Points) -> tuple[np.ndarray, np.ndarray]:
        """Mean and variance of a typical submission's log runtime, a column for each workload."""
        cross = self.kernel.between(points, self.points)
        weights = cross @ self.precision
        mean = weights @ _fill(self.precision, self.targets)
        shared = self.kernel.diagonal(points) - np.einsum("ij,ij->i", weights, cross)
        shared = np.maximum(shared, 0) + _typical_noise(self.kernel, self.support)
        variance = np.repeat(shared[:, None], mean.shape[1], axis=1)
        for column, gaps in _gaps(self.targets):
            # A filled gap is no measurement: give back the certainty that it lent.
            lent = np.linalg.solve(self.precision[np.ix_(gaps, gaps)], weights[:, gaps].T)
            variance[:, column] += np.einsum("ij,ji->i", weights[:, gaps], lent)
        unseen = ~np.isin(points.family, self.points.family)
        variance = variance * self.calibration + np.outer(unseen, self.generation_variance)
        return mean * self.spread + self.centre, variance


def _precision(kernel: Kernel, points: Points, support: np.ndarray) -> np.ndarray:
    return invert(kernel.between(points, points) + np.diag(kernel.noise(support)))[0]


def _typical_noise(kernel: Kernel, support: np.ndarray) -> float:
    per_configuration = np.column_stack([np.ones(len(support)), support[:, 1] / support[:, 0]])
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


def _draw_in_outliers(precision: np.ndarray, targets: np.ndarray) -> np.ndarray:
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


def _left_out(
    precision: np.ndarray, solved: np.ndarray, groups: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's error, and its variance, when its whole group is predicted from the others."""
    errors, variance = np.empty_like(solved), np.empty(len(solved))
    for group in np.unique(groups):
        rows = np.flatnonzero(groups == group)
        covariance = np.linalg.inv(precision[np.ix_(rows, rows)])
        errors[rows], variance[rows] = covariance @ solved[rows], np.diag(covariance)
    return errors, variance


def _generation_step(precision: np.ndarray, solved: np.ndarray, families: np.ndarray) -> np.ndarray:
    """The typical miss of a left-out microarchitecture's level, for each workload."""
    names = np.unique(families)
    if len(names) < 3:
        return np.zeros(solved.shape[1])
    errors, _ = _left_out(precision, solved, families)
    levels = np.array([errors[families == name].mean(axis=0) for name in names])
    return np.sqrt((levels**2).mean(axis=0))
