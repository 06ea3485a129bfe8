"""The benchmark results that a CPU has, or would get."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from corecast.cpu.advice import answers
from corecast.cpu.advice.answers import Answer, Remark
from corecast.cpu.advice.machines import SIZE
from corecast.cpu.advice.market import Market
from corecast.cpu.advice.model.features import COLUMN, bends, loadings
from corecast.cpu.advice.siblings import from_siblings
from corecast.cpu.models.gaussian.regression import Z90
from corecast.errors import InputError

_HEAVY_TAILS = 1.4
"""A workload's noise is a Student-t scale, which covers less than a Gaussian one would."""
_UNPUBLISHED_SD = 0.06
"""The traits are fitted to the published results, whose residuals so understate a new one's."""
_UNTESTED_SD = 0.1
"""A design that never ran a workload lies so much further off than the quirks of those that did."""


class Estimates(NamedTuple):
    """Each is [machines, workloads]."""

    log_speed: np.ndarray
    variance: np.ndarray
    """Of one more run."""
    is_measured: np.ndarray

    def quantiles(self) -> np.ndarray:
        """The log speed and its 5% and 95% points, on a last axis."""
        return self.log_speed[..., None] + np.sqrt(self.variance)[..., None] * [0, -Z90, Z90]


def predict(
    market: Market, rows: np.ndarray, suite: str | None, sockets: int, remarks: list[Remark]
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
    found = published_or_fitted(market, machines, columns)
    log_speed = found.quantiles().reshape(-1, 3)
    table = machines[
        ["instance"] * bool(machines["instance"].notna().any()) + ["cpu", "sockets"]
    ].merge(wanted[["suite", "workload", "unit"]], how="cross")
    is_score = (table["unit"] == "score").to_numpy()[:, None]
    table[["estimate", "low", "high"]] = np.exp(
        np.where(is_score, log_speed, -log_speed[:, [0, 2, 1]])
    )
    table["kind"] = np.where(found.is_measured.ravel(), "measured", "estimated")
    return Answer(table.astype({"sockets": int}), remarks)


def published_or_fitted(market: Market, machines: pd.DataFrame, columns: np.ndarray) -> Estimates:
    """A published result; else what the CPU's siblings suggest; else the market's model."""
    results, rows = market.results[market.results["column"].isin(columns)], machines["row"]
    fitted = _fitted(market, machines, columns, results)
    whole = market.machines(rows.to_numpy(), machines[["sockets"]].reindex(columns=SIZE))
    near, of_near = from_siblings(market, whole, columns)
    is_part = (machines["configuration"].to_numpy() != whole["configuration"].to_numpy())[:, None]
    if is_part.any():  # only the model knows how a part of a CPU relates to the whole
        near += fitted - _fitted(market, whole, columns, results)
    published = _published(market, machines, columns, results)
    is_measured, is_near = np.isfinite(published), np.isfinite(near)
    doubt, noise = _variances(market, machines, columns, results)
    is_resized = is_part & market.workloads["parallel"].to_numpy()[columns]
    # A published result is a run too, and as far from the truth as the next.
    variance = doubt + noise + np.where(is_measured, noise, _UNPUBLISHED_SD**2)
    variance = np.where(is_near & ~is_resized, of_near, variance)
    log_speed = np.select([is_measured, is_near], [published, near], fitted)
    return Estimates(log_speed, variance, is_measured)


def _published(
    market: Market, machines: pd.DataFrame, columns: np.ndarray, results: pd.DataFrame
) -> np.ndarray:
    """A result counts on the same machine, and one without a size on any."""
    results = results[results["row"].isin(machines["row"])]
    names = market.machines(results["row"].to_numpy(), results)["configuration"].to_numpy()
    on_own = results["log_speed"].groupby([names, results["column"]]).median()
    on_any = results[results["sockets"].isna()].groupby(["row", "column"])["log_speed"].first()
    serial = ~market.workloads["parallel"].to_numpy()[columns]
    found = _at(on_own, machines["configuration"], columns)
    return np.where(np.isnan(found) & serial, _at(on_any, machines["row"], columns), found)


def _fitted(
    market: Market, machines: pd.DataFrame, columns: np.ndarray, results: pd.DataFrame
) -> np.ndarray:
    fits, rows, products = market.fits, machines["row"], machines["product"].to_numpy()
    fitted = np.empty((len(rows), len(columns)))
    for sizes, own in _by_sizing(market, machines, columns):
        x = market.products.features(products, sizes)
        fitted[:, own] = fits.intercept[columns[own]] + x @ fits.theta[columns[own]].T
    fitted += fits.quirks[:, columns][market.design(machines).quirk]
    # What the CPU's own residuals, on other sizes, have beyond the quirk of its line.
    results = results[results["row"].isin(rows)]
    of = market.table["product"].to_numpy()[results["row"]]
    left = results["residual"] - fits.quirks[market.products.quirk[of], results["column"]]
    own = left[~market.products.is_host[of]].groupby([results["row"], results["column"]])
    median, count = (np.nan_to_num(_at(each, rows, columns)) for each in (own.median(), own.size()))
    return fitted + median * count / (count + 2)


def _at(values: pd.Series, keys: np.ndarray | pd.Series, columns: np.ndarray) -> np.ndarray:
    return values.unstack().reindex(index=keys, columns=columns).to_numpy(float)


def _by_sizing(
    market: Market, machines: pd.DataFrame, columns: np.ndarray
) -> list[tuple[np.ndarray, np.ndarray]]:
    """A single-thread benchmark's results were learned without their machines' sizes."""
    sized = (market.workloads["parallel"] | market.workloads["kind"].notna()).to_numpy()[columns]
    counts, products = machines[SIZE].to_numpy(float), machines["product"].to_numpy()
    whole = np.where(machines["instance"].isna().to_numpy()[:, None], np.nan, counts)
    return [
        (market.products.sizes(products, of), own) for of, own in ((counts, sized), (whole, ~sized))
    ]


def _variances(
    market: Market, machines: pd.DataFrame, columns: np.ndarray, results: pd.DataFrame
) -> tuple[np.ndarray, np.ndarray]:
    """[machines, workloads]: that of the model's estimate, and that of a run about the truth."""
    fits, products, rows = market.fits, market.products, machines["product"].to_numpy()
    variance = np.empty((len(rows), len(columns)))
    for sizes, own in _by_sizing(market, machines, columns):
        x = products.features(rows, sizes)
        for at, k in zip(np.flatnonzero(own), columns[own], strict=True):
            slopes = loadings(bends(x), sizes[:, -1], np.tile(fits.theta[k], (len(rows), 1)))
            apart = x - fits.centre[k]
            variance[:, at] = (slopes**2 * products.variance[rows]).sum(axis=1)
            variance[:, at] += ((apart @ fits.theta_covariance[k]) * apart).sum(axis=1)
    designs = products.design[market.table["product"].to_numpy()[results["row"]]]
    is_tested = _at(results.groupby([designs, "column"]).size(), products.design[rows], columns) > 0
    variance += ~is_tested * (fits.quirk_sd[columns] ** 2 + _UNTESTED_SD**2)
    # A CPU differs from the hosts of its design as much as they do among themselves.
    on_hosts = fits.centre[columns, COLUMN["cloud"]] > 0.999
    variance += np.outer(~products.is_host[rows], on_hosts * fits.quirk_sd[columns] ** 2)
    return variance, np.outer(products.dispersion[rows], (_HEAVY_TAILS * fits.noise[columns]) ** 2)
