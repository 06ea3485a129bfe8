"""What sets one size of a host apart: it may get more or fewer chiplets and memory channels."""

from dataclasses import replace

import numpy as np
import pandas as pd

from corecast.cpu.advice.model.fitted import Products, WorkloadFits

_PROFILES = 24
_LARGEST_SHARE = 0.97
"""Of a workload's noise variance, that may turn out to be quirks."""


def with_quirks_of_sizes(
    table: pd.DataFrame, results: pd.DataFrame, products: Products, fits: WorkloadFits
) -> tuple[pd.Series, WorkloadFits]:
    """Each instance's row of the quirks, and the fits with one more row for each size of a host.

    A size's quirk is the part of its residual that instances of one size are seen to share.
    """
    instances, quirks = table[table["instance"].notna()], fits.quirks
    of_products = products.quirk
    size = instances.groupby(["product", "vcpus"]).ngroup()
    own = results[results["enabled_threads"] == table["vcpus"].to_numpy(float)[results["row"]]]
    left = own["residual"] - quirks[of_products[own["product"]], own["column"]]
    runs = left.groupby([size[own["row"]].to_numpy(), own["column"]])
    medians = runs.median()
    at, workload = (medians.index.get_level_values(level).to_numpy(int) for level in (0, 1))
    # Without repeats, nothing shows that a residual is more than noise.
    within = runs.var().groupby(workload).transform("median")
    within = within.where(within.notna(), fits.noise[workload] ** 2) / runs.size()
    between = (medians**2 - within).groupby(workload).transform("mean").clip(lower=1e-6)
    shared = between / (between + within)
    host = instances["product"].groupby(size).first().to_numpy(int)
    of_sizes = np.full((len(host), len(fits.noise)), np.nan)
    of_sizes[at, workload] = medians * shared
    # A size that never ran a workload lies between its neighbours.
    of_hosts = pd.DataFrame(of_sizes).groupby(host)
    below, above = of_hosts.ffill(), of_hosts.bfill()
    of_sizes = ((below.fillna(above) + above.fillna(below)) / 2).fillna(0).to_numpy()
    of_sizes = of_sizes + quirks[of_products[host]]
    share = shared.groupby(workload).mean().reindex(range(len(fits.noise)), fill_value=0)
    share = share.to_numpy().clip(max=_LARGEST_SHARE)
    share = (
        share * np.bincount(own["column"], minlength=len(share)) / np.bincount(results["column"])
    )
    rows = np.vstack([quirks, of_sizes]).astype(np.float32)
    sd = np.hypot(fits.quirk_sd, fits.noise * np.sqrt(share))
    return size + len(quirks), replace(
        fits,
        quirks=rows,
        noise=fits.noise * np.sqrt(1 - share),
        quirk_sd=sd,
        profiles=_principal_components((rows / sd).clip(-3, 3) * np.sqrt(fits.weight)),
    )


def _principal_components(z: np.ndarray) -> np.ndarray:
    scores = z @ np.linalg.eigh(z.T @ z)[1][:, -_PROFILES:]
    return scores / np.sqrt((scores**2).sum(axis=1).mean() + 1e-12)
