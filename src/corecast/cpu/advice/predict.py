"""The benchmark results that a CPU has, or would get."""

import numpy as np
import pandas as pd

from corecast.cpu.advice import answers
from corecast.cpu.advice.answers import Answer, Remark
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
    market: CpuMarket, rows: np.ndarray, suite: str | None, sockets: int, remarks: list[Remark]
) -> Answer:
    """A row for each of these CPUs and each workload."""
    workloads = market.workloads
    if suite is not None and suite not in set(workloads["suite"]):
        known = ", ".join(sorted(set(workloads["suite"])))
        raise InputError(f"These results have no suite '{suite}'. Choose from: {known}.")
    machines = market.machines(rows, pd.DataFrame({"sockets": sockets}, rows).reindex(columns=SIZE))
    if len(small := machines[machines["max_sockets"] < sockets]):
        name, most = small.iloc[0][["cpu", "max_sockets"]]
        raise InputError(f"{name} is known to fit only {most:.0f} socket(s). Ask for fewer.")
    unseen = machines["cpu"][market.evidence(machines) == "unseen generation"]
    remarks += [answers.PredictedSize(sockets), *map(answers.UnseenGeneration, unseen)]

    wanted = workloads if suite is None else workloads[workloads["suite"] == suite]
    columns = wanted.index.to_numpy()
    centre, is_measured, is_tested = published_or_fitted(market, machines, columns)
    variance = _variance(market, machines, columns, is_measured) + ~is_tested * _UNTESTED_FAMILY**2
    log_speed = centre.reshape(-1, 1) + np.outer(np.sqrt(variance), [0, -_Z90, _Z90])
    table = machines[["cpu", "sockets"]].merge(wanted[["suite", "workload", "unit"]], how="cross")
    is_score = (table["unit"] == "score").to_numpy()[:, None]
    table[["estimate", "low", "high"]] = np.exp(
        np.where(is_score, log_speed, -log_speed[:, [0, 2, 1]])
    )
    table["kind"] = np.where(is_measured.ravel(), "measured", "estimated")
    return Answer(table.astype({"sockets": int}), remarks)


def published_or_fitted(
    market: CpuMarket, machines: pd.DataFrame, columns: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """[machines, workloads]: the log speed, whether it is a published result, and whether the
    workload ran on the machine's family at all."""
    fits, rows = market.fits, machines["row"].to_numpy()
    fitted = np.empty((len(rows), len(columns)))
    for sizes, own in _by_sizing(market, machines, columns):
        x = market.products.features(rows, sizes)
        fitted[:, own] = fits.intercept[columns[own]] + x @ fits.theta[columns[own]].T
    results = market.results[market.results["column"].isin(columns)]
    results = results.assign(family=market.products.family[results["row"]])

    def at(values: pd.Series, keys: np.ndarray | pd.Series) -> np.ndarray:
        return values.unstack().reindex(index=keys, columns=columns).to_numpy(float)

    # What the residuals on the family, and then on the CPU itself, have in common.
    shift, counts = np.zeros_like(fitted), []
    for key, keys in (("family", market.products.family[rows]), ("row", rows)):
        residuals = results.groupby([key, "column"])["residual"]
        median, count = (
            np.nan_to_num(at(of, keys)) for of in (residuals.median(), residuals.size())
        )
        shift += (median - shift) * count / (count + 2)
        counts.append(count)
    # A result counts on the same machine, and one without a size on any.
    results = results[results["row"].isin(rows)]
    names = market.machines(results["row"].to_numpy(), results)["configuration"].to_numpy()
    on_own = results["log_speed"].groupby([names, results["column"]]).median()
    on_any = results[results["sockets"].isna()].groupby(["row", "column"])["log_speed"].first()
    serial = ~market.workloads["parallel"].to_numpy()[columns]
    found = at(on_own, machines["configuration"])
    found = np.where(np.isnan(found) & serial, at(on_any, rows), found)
    return np.where(np.isnan(found), fitted + shift, found), ~np.isnan(found), counts[0] > 0


def _by_sizing(
    market: CpuMarket, machines: pd.DataFrame, columns: np.ndarray
) -> list[tuple[np.ndarray, np.ndarray]]:
    """A single-thread benchmark's results were learned without their machines' sizes."""
    sized = (market.workloads["parallel"] | market.workloads["kind"].notna()).to_numpy()[columns]
    return [(market.sizes(machines), sized), (np.zeros((len(machines), len(SIZE))), ~sized)]


def _variance(
    market: CpuMarket, machines: pd.DataFrame, columns: np.ndarray, is_measured: np.ndarray
) -> np.ndarray:
    """[machines, workloads]: that of one more run."""
    fits, products, rows = market.fits, market.products, machines["row"].to_numpy()
    variance = np.empty(is_measured.shape)
    for sizes, own in _by_sizing(market, machines, columns):
        x = products.features(rows, sizes)
        for at, k in zip(np.flatnonzero(own), columns[own], strict=True):
            slopes = loadings(products.traits[rows], sizes, np.tile(fits.theta[k], (len(rows), 1)))
            apart = x - fits.centre[k]
            variance[:, at] = (slopes**2 * products.variance[rows]).sum(axis=1)
            variance[:, at] += ((apart @ fits.theta_covariance[k]) * apart).sum(axis=1)
    # A published result is a run too, and as far from the truth as the next.
    noise = np.outer(products.dispersion[rows], (_HEAVY_TAILS * fits.noise[columns]) ** 2)
    return variance + noise * (1 + is_measured)
