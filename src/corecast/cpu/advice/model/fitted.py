"""What is known of the products and of the workloads that ran on them."""

from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np

from corecast.cpu.advice.model import features
from corecast.cpu.advice.model.features import FACTORS, SCALING, Design

CLASSES = 3
_TYPICAL_LOADINGS = np.array([0.3, 0.5])
"""Mean squares, over workloads, of the loadings on the two speeds."""


@dataclass(frozen=True)
class Products:
    """Every array has a row for each product."""

    traits: np.ndarray
    variance: np.ndarray
    """Of each trait."""
    dispersion: np.ndarray
    """As in `Design`: above 1 for laptops, whose cooling decides their speed."""
    covariates: np.ndarray
    """Standardized specifications."""
    vendor: np.ndarray
    family: np.ndarray
    """Numbers. A family is a microarchitecture, or the sizes of one instance type."""

    def __len__(self) -> int:
        return len(self.traits)

    def __getitem__(self, rows: np.ndarray) -> "Products":
        return Products(*(getattr(self, field.name)[rows] for field in fields(self)))

    def features(self, rows: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        return features.features(self.traits[rows], sizes, self.covariates[rows])


@dataclass(frozen=True)
class WorkloadFits:
    """The K known workloads, on d features, in classes by how well they scale."""

    intercept: np.ndarray
    theta: np.ndarray
    """[K, d]"""
    theta_covariance: np.ndarray
    """[K, d, d], about `centre`."""
    centre: np.ndarray
    """[K, d]: the mean features of each workload's machines."""
    noise: np.ndarray
    """The standard deviation of a typical result about the fit."""
    weight: np.ndarray
    """How likely a new workload is to resemble each, up to a factor."""
    scaling_class: np.ndarray
    """Modulo `CLASSES`: 0 if the workload does not scale, 1 if it does in part, else 2."""
    class_mean: np.ndarray
    class_covariance: np.ndarray
    """Of theta within each class."""

    @property
    def scales(self) -> np.ndarray:
        return self.scaling_class % CLASSES > 0

    def joined(self, other: "WorkloadFits", chosen: np.ndarray) -> "WorkloadFits":
        """With the chosen workloads of another market, at the same weight in all as its own.

        They keep only how they scale. In all else they are plain members of their class here.
        """
        classes = other.scaling_class[chosen]
        means, covariances = self.class_mean.copy(), self.class_covariance.copy()
        means[:, SCALING] = other.class_mean[:, SCALING]
        covariances[:, SCALING] = covariances[:, :, SCALING] = 0
        covariances[:, SCALING, SCALING] = other.class_covariance[:, SCALING, SCALING]
        theta = means[classes]
        theta[:, SCALING] = other.theta[chosen, SCALING]
        weight = other.weight[chosen] * self.weight.sum() / other.weight[chosen].sum()
        unfitted = np.full(len(theta), np.nan), covariances[classes], np.full(theta.shape, np.nan)
        added = unfitted[0], theta, *unfitted[1:], other.noise[chosen], weight, classes + CLASSES
        pairs = zip(vars(self).values(), (*added, means, covariances), strict=True)
        return WorkloadFits(*map(np.concatenate, pairs))

    def among(self, chosen: np.ndarray) -> Self:
        """For a workload that is known to be like the chosen ones, and like each as much."""
        return replace(self, weight=chosen.astype(float))

    def design(self, products: Products, rows: np.ndarray, sizes: np.ndarray) -> Design:
        x = products.features(rows, sizes)
        factors = np.average(self.theta[:, -FACTORS:] ** 2, axis=0, weights=self.weight)
        size = np.round(sizes @ [1e2, 1e5, 1e8]).astype(np.int64)
        groups = [products.vendor[rows], products.family[rows], rows, rows + (size << 20)]
        variance = products.variance[rows] @ np.r_[_TYPICAL_LOADINGS, factors]
        return Design(
            x, variance, products.dispersion[rows], np.column_stack(groups), features.position(x)
        )
