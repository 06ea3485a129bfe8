"""What the workloads that ran only on instances say of the CPUs that one can buy.

Their coefficients for factors and specifications, and their quirks, are fitted to hosts alone, and
mislead on other CPUs. So a Gaussian process carries the sum of all three to each CPU: by the units
of its cores, its design, the width of its memory, and hosts that have that very CPU.
"""

from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd

from corecast.cpu.advice.model.features import BANDWIDTH, COVARIATES, FACTORS, SOCKETS
from corecast.cpu.advice.model.fitted import Products, WorkloadFits

_UNITS = ("vector", "avx2", "avx512", "matrix", "aes", "sha", "amd", "arm")
_NARROW_GBS = 110
"""Up to two channels of memory."""
_RATIOS = list(product([0.03, 1, 30], [0.1, 1, 10], [0.1, 3]))
"""The variances of a unit, of a design, and of narrow memory, over that of one host."""
_OF_ONE_CPU = 1.0
"""The same for a CPU model, which too few hosts share for its variance to be chosen."""


def with_lessons_of_hosts(
    names: np.ndarray, results: pd.DataFrame, products: Products, fits: WorkloadFits
) -> tuple[Products, WorkloadFits]:
    """With a row of quirks for each group of like CPUs. `names` are those of the products' CPUs."""
    on_hosts = products.is_host[results["product"]]
    rented = np.flatnonzero(np.bincount(results["column"], ~on_hosts) == 0)
    if not len(rented) or not len(cpus := np.flatnonzero(~products.is_host)):
        return products, fits
    units = products.covariates[:, [list(COVARIATES).index(name) for name in _UNITS]]
    hosted = np.where(np.isin(names, names[products.is_host]), pd.factorize(names)[0], -1)
    is_narrow = products.traits[:, BANDWIDTH] < np.log(_NARROW_GBS)
    keys = np.column_stack([products.design, is_narrow, hosted, units])
    latent = np.hstack([products.covariates, products.traits[:, -FACTORS:]])
    latent = latent @ fits.theta[:, SOCKETS + 1 :].T
    alike = np.column_stack([products.quirk, keys])[cpus]
    _, first, group = np.unique(alike, axis=0, return_index=True, return_inverse=True)
    quirks, profiles = (of[products.quirk[cpus[first]]] for of in (fits.quirks, fits.profiles))
    own = pd.DataFrame(latent[cpus]).groupby(group).mean().to_numpy()
    ran = results[on_hosts].groupby("column")["product"].unique()
    for k in rented:
        y = latent[ran[k], k] + fits.quirks[products.quirk[ran[k]], k]
        quirks[:, k] = _regressed(keys[ran[k]], y, keys[cpus[first]]) - own[:, k]
    rows = products.quirk.copy()
    rows[cpus] = len(fits.quirks) + group
    quirks, profiles = np.vstack([fits.quirks, quirks]), np.vstack([fits.profiles, profiles])
    return replace(products, quirk=rows), replace(fits, quirks=quirks, profiles=profiles)


def _regressed(hosts: np.ndarray, y: np.ndarray, cpus: np.ndarray) -> np.ndarray:
    """The posterior mean, with the likeliest of the `_RATIOS`."""
    both, count = np.vstack([hosts, cpus]), len(hosts)
    design, narrow, cpu = (both[:, [at]] == hosts[:, at] for at in range(3))
    units = (both[:, 3:] - hosts[:, 3:].mean(axis=0)) @ (hosts[:, 3:] - hosts[:, 3:].mean(axis=0)).T
    best, y, mean = (np.inf, np.zeros(len(cpus))), y - y.mean(), y.mean()
    for of_unit, of_design, of_width in _RATIOS:
        kernel = of_unit * units + of_design * design + of_width * narrow + _OF_ONE_CPU * cpu
        total = kernel[:count] + np.eye(count)
        alpha = np.linalg.solve(total, y)
        misfit = count * np.log(y @ alpha + 1e-12) + np.linalg.slogdet(total)[1]
        best = min(best, (misfit, kernel[count:] @ alpha), key=lambda pair: pair[0])
    return mean + best[1]
