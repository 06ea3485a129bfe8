"""What is known of the products and of the workloads that ran on them."""

from dataclasses import dataclass, fields

import numpy as np

from corecast.cpu.advice.model import features
from corecast.cpu.advice.model.features import FACTORS, SIZE_BASE, Design

CLASSES = 3
_REACH = 0.6
"""An instance reaches its share of a socket's bandwidth and cache, to this power."""
_TYPICAL_LOADINGS = np.array([0.9, 0.5, 0.02])
"""Mean squares, over workloads, of the loadings on speed, droop and bandwidth."""


@dataclass(frozen=True)
class Products:
    """Every array has a row for each product."""

    traits: np.ndarray
    variance: np.ndarray
    """Of each trait."""
    dispersion: np.ndarray
    """As in `Design`: above 1 for laptops, whose cooling decides their speed."""
    covariates: np.ndarray
    cores: np.ndarray
    threads: np.ndarray
    """Of one socket."""
    vendor: np.ndarray
    design: np.ndarray
    line: np.ndarray
    """Numbers. A design is a microarchitecture, and a line its clients, servers or hosts."""
    quirk: np.ndarray
    """The row of `WorkloadFits.quirks`: a host's own, or that of a CPU's line. Row 0 has none."""

    is_host: np.ndarray

    def __len__(self) -> int:
        return len(self.traits)

    def __getitem__(self, rows: np.ndarray) -> "Products":
        return Products(*(getattr(self, field.name)[rows] for field in fields(self)))

    def sizes(self, products: np.ndarray, counts: np.ndarray) -> np.ndarray:
        """For `features`, from the sockets, cores and threads. Missing ones are whole."""
        whole, per_core = self.cores[products], (self.threads / self.cores)[products]
        sockets, cores, threads = counts.T
        sockets = np.nan_to_num(sockets, nan=1)
        cores = np.where(
            np.isnan(cores), np.fmin(np.ceil(threads / per_core), whole * sockets), cores
        )
        threads = np.where(np.isnan(threads), cores * per_core, threads)
        is_host = self.is_host[products]
        sockets = np.where(is_host, np.maximum(cores / whole, 1), sockets)
        share = ((cores / sockets - 1) / np.maximum(whole - 1, 1)).clip(0, 1)
        reach = is_host * _REACH * np.log(cores / sockets / whole)
        return np.column_stack([*np.log([sockets, cores, threads / cores]), reach, share])

    def features(self, products: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        return features.features(self.traits[products], sizes, self.covariates[products])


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
    quirks: np.ndarray
    """[lines, hosts and their sizes, K]: what a workload's residuals there have in common."""
    noise: np.ndarray
    """The scale of a result's deviation from the fit and its quirks."""
    quirk_sd: np.ndarray
    weight: np.ndarray
    """How likely a new workload is to resemble each, up to a factor."""
    is_marker: np.ndarray
    """Whether it is the widest benchmark on one thread, or the widest on all."""
    scaling_class: np.ndarray
    """0 if the workload does not scale, 1 if it does in part, else 2."""
    class_mean: np.ndarray
    class_covariance: np.ndarray
    """Of theta within each class."""
    profiles: np.ndarray
    """For each row of `quirks`: machines that are near in these coordinates deviate alike."""

    @property
    def scales(self) -> np.ndarray:
        return self.scaling_class > 0

    def design(
        self,
        products: Products,
        product: np.ndarray,
        offer: np.ndarray,
        quirk: np.ndarray,
        counts: np.ndarray,
    ) -> Design:
        """Each machine is an `offer` of a `product`, with these sockets, cores and threads."""
        sizes = products.sizes(product, counts)
        factors = np.average(self.theta[:, -FACTORS:] ** 2, axis=0, weights=self.weight)
        variance = products.variance[product] * np.r_[_TYPICAL_LOADINGS, factors]
        variance[:, features.DROOP] *= sizes[:, -1] ** 2
        sockets, cores, threads = np.exp([*sizes.T[:2], sizes[:, 1] + sizes[:, 2]]).round()
        sockets[products.is_host[product]] = 1
        machine = offer * 100 + sockets.astype(int)
        return Design(
            products.features(product, sizes),
            variance.sum(axis=1),
            products.dispersion[product],
            quirk,
            self.profiles[quirk],
            products.vendor[product],
            products.design[product],
            product,
            offer,
            machine,
            (machine * SIZE_BASE + cores.astype(int)) * SIZE_BASE + threads.astype(int),
        )
