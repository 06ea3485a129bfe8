"""The benchmark results that a CPU has, or would get."""

import numpy as np
import pandas as pd

from corecast.cpu.advice.cpu_market import CpuMarket
from corecast.cpu.advice.machines import SIZE
from corecast.cpu.advice.model.features import loadings
from corecast.errors import InputError

_Z90 = 1.645
_HEAVY_TAILS = 1.4
"""A workload's noise is a Student-t scale, which covers less than a Gaussian one would."""
_UNTESTED_FAMILY = 0.06
"""How far a microarchitecture may lie from the fit of a workload that never ran on it."""


def predict(
    market: CpuMarket, rows: np.ndarray, suite: str | None, sockets: int, remarks: list[str]
) -> pd.DataFrame:
    """A row for each of these CPUs and each workload."""
    workloads = market.workloads
    if suite is not None and suite not in set(workloads["suite"]):
        known = ", ".join(sorted(set(workloads["suite"])))
        raise InputError(f"These results have no suite '{suite}'. Choose from: {known}.")
    machines = market.machines(rows, pd.DataFrame({"sockets": sockets}, rows).reindex(columns=SIZE))
    if len(small := machines[machines["max_sockets"] < sockets]):
        name, most = small.iloc[0][["cpu", "max_sockets"]]
        raise InputError(f"{name} is known to fit only {most:.0f} socket(s). Ask for fewer.")
    for name in machines["cpu"][market.evidence(machines) == "unseen generation"]:
        remarks.append(f"{name}: no CPU of its generation was benchmarked, so intervals are wide.")

    wanted = workloads if suite is None else workloads[workloads["suite"] == suite]
    table = machines.assign(machine=machines.index, group=market.products.family[rows])
    table = table.merge(wanted.reset_index(names="column"), how="cross")
    mean, variance = _fitted(market, machines, table)
    shift, of_family = _shared_residuals(market, table)
    observed = _observed(market, table)
    centre = np.where(np.isnan(observed), mean + shift, observed)
    log_speed = centre[:, None] + np.outer(np.sqrt(variance + of_family), [0, -_Z90, _Z90])
    is_score = (table["unit"] == "score").to_numpy()[:, None]
    table[["estimate", "low", "high"]] = np.exp(
        np.where(is_score, log_speed, -log_speed[:, [0, 2, 1]])
    )
    table["kind"] = np.where(np.isnan(observed), "estimated", "measured")
    shown = ["cpu", "sockets", "suite", "workload", "unit", "estimate", "low", "high", "kind"]
    return table[shown].astype({"sockets": int})


def _fitted(
    market: CpuMarket, machines: pd.DataFrame, table: pd.DataFrame
) -> tuple[np.ndarray, np.ndarray]:
    """Each workload's regression at each machine, and the variance of one more run about it."""
    fits, products = market.fits, market.products
    row, k = table["row"].to_numpy(), table["column"].to_numpy()
    # A single-thread benchmark's results were learned without their machines' sizes.
    sized = (table["parallel"] | table["kind"].notna()).to_numpy()
    sizes = market.sizes(machines)[table["machine"]] * sized[:, None]
    x = products.features(row, sizes)
    variance = (
        loadings(products.traits[row], sizes, fits.theta[k]) ** 2 * products.variance[row]
    ).sum(1)
    for column, at in table.groupby("column").indices.items():
        apart = x[at] - fits.centre[column]
        variance[at] += ((apart @ fits.theta_covariance[column]) * apart).sum(axis=1)
    variance += (_HEAVY_TAILS * fits.noise[k]) ** 2 * products.dispersion[row]
    return fits.intercept[k] + (x * fits.theta[k]).sum(axis=1), variance


def _shared_residuals(market: CpuMarket, table: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """What the workload's residuals on the family, and then on the CPU itself, have in common."""
    results = market.results.assign(group=market.products.family[market.results["row"]])
    results = results[
        results["group"].isin(table["group"]) & results["column"].isin(table["column"])
    ]
    shift, counts = np.zeros(len(table)), []
    for keys in (["column", "group"], ["column", "row"]):
        found = results.groupby(keys)["residual"].agg(["median", "size"])
        own = table[keys].join(found, on=keys).fillna(0)
        shift += ((own["median"] - shift) * own["size"] / (own["size"] + 2)).to_numpy(float)
        counts.append(own["size"].to_numpy())
    return shift, (counts[0] == 0) * _UNTESTED_FAMILY**2


def _observed(market: CpuMarket, table: pd.DataFrame) -> np.ndarray:
    """A result counts on the same machine; one without a size on any."""
    results = market.results[market.results["row"].isin(table["row"])]
    if results.empty:
        return np.full(len(table), np.nan)
    results = results.assign(
        configuration=market.machines(results["row"].to_numpy(), results)[
            "configuration"
        ].to_numpy()
    )
    sizeless = results[results["sockets"].isna()].set_index(["column", "row"])["log_speed"]
    sized = results.groupby(["column", "configuration"])["log_speed"].median()
    on_any = table.join(sizeless[~sizeless.index.duplicated()], on=["column", "row"])["log_speed"]
    on_own = table.join(sized, on=["column", "configuration"])["log_speed"]
    return on_own.fillna(on_any.where(~table["parallel"])).to_numpy(float)
