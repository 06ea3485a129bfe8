"""The things to choose among, CPUs or cloud instances, with the model fitted to their results."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, Protocol, Self

import numpy as np
import pandas as pd

from corecast.cpu.advice.model import markers
from corecast.cpu.advice.model.features import FACTORS, Design
from corecast.cpu.advice.model.fit import Results, fit
from corecast.cpu.advice.model.fitted import Products, WorkloadFits
from corecast.cpu.data.programs import programs
from corecast.errors import InputError
from corecast.tables import Schema, conform

WORKLOADS: Schema = {
    "suite": str,
    "workload": str,
    "unit": str,  # "seconds" where lower is better, else "score"
    "parallel": bool,
    "kind": str,  # of a real program; missing for a benchmark
    "family": str,  # the same for relatives
    "description": str,
    "marker": bool,  # whether a trait of speed starts from it
    "machines": int,
}
RESULTS: Schema = {
    "column": int,  # the workload's row in WORKLOADS
    "row": int,  # the CPU's or instance's row in the market's table
    "sockets": float,
    "enabled_cores": float,
    "enabled_threads": float,
    "log_speed": float,
    "samples": float,
    "residual": float,
}
_KEY = ["suite", "workload", "unit", "parallel"]
_PASSMARK = ("Single Thread", "CPU Mark")
_BENCHMARKS_A_SUITE = 6
"""The workloads of one benchmark share its runs, so together they count as at most so many."""
_HALF_WEIGHT_MACHINES = 50
"""A workload that ran on so few machines is fitted loosely, and has half the prior weight."""
_RECENT_YEARS, _RECENT_GAIN = 4, 1
"""Buyers ask about today's CPUs, so a workload that ran only on those has twice the weight."""
_MOST_PROBLEMS = 50


class Index(Protocol):
    def find(self, text: str) -> str: ...

    def matches(self, text: str) -> list[str]: ...


@dataclass(frozen=True)
class Market:
    """A *machine* is a row of `table` at some size, with its `row` and a `configuration` name."""

    name: ClassVar[str]
    """The column that names a row of `table`."""
    table: pd.DataFrame
    workloads: pd.DataFrame
    results: pd.DataFrame
    products: Products
    fits: WorkloadFits

    @classmethod
    def fit(cls, table: pd.DataFrame, results: pd.DataFrame) -> Self:
        """`results` has each workload's `_KEY`, and those of RESULTS that describe a result."""
        results = results.assign(column=results.groupby(_KEY).ngroup()).reset_index(drop=True)
        workloads = results.groupby(_KEY).size().reset_index(name="machines")
        described = (
            programs()
            .rename(columns={"program": "workload"})
            .drop(columns=["parallel", "held_out"])
        )
        workloads = workloads.merge(described, how="left")
        products, basis, log_cores = cls._described(table, results)
        data = Results(
            results["column"].to_numpy(),
            results["row"].to_numpy(),
            cls._sizes(table.iloc[results["row"]].reset_index(drop=True), results),
            *results[["log_speed", "samples"]].to_numpy(float).T,
        )
        workloads["marker"], products = _from_markers(workloads, data, products, basis, log_cores)
        in_suite = workloads.groupby("suite")["kind"].transform(lambda kinds: kinds.isna().sum())
        share = np.where(workloads["kind"].isna(), _BENCHMARKS_A_SUITE / in_suite.clip(lower=1), 1)
        trait_weight = share.clip(max=1) * ~workloads["marker"].to_numpy()
        seen = workloads["machines"].to_numpy()
        weight = share.clip(max=1) * seen / (seen + _HALF_WEIGHT_MACHINES)
        if "launch_year" in table:
            launches = table["launch_year"].to_numpy(float)[data.product]
            recent = launches >= np.nanmax(launches, initial=0) - _RECENT_YEARS
            weight *= 1 + _RECENT_GAIN * np.bincount(data.workload, recent) / seen
        products, fits, results["residual"] = fit(products, data, weight, trait_weight)
        market = cls(
            table, conform(workloads, WORKLOADS), conform(results, RESULTS), products, fits
        )
        return market._completed()

    def without(self, hidden: pd.Series) -> Self:
        """Fitted anew, as if the workloads that are `hidden` had never been published."""
        kept = self.results[~hidden.to_numpy()[self.results["column"]]]
        return self.fit(self.table, kept.join(self.workloads[_KEY], on="column"))

    @cached_property
    def index(self) -> Index:
        raise NotImplementedError

    def machines(self, rows: np.ndarray, sizes: pd.DataFrame | None = None) -> pd.DataFrame:
        """`sizes` has RESULTS' sockets, cores and threads; by default they are whole."""
        raise NotImplementedError

    def sizes(self, machines: pd.DataFrame) -> np.ndarray:
        return self._sizes(machines, machines)

    def design(self, machines: pd.DataFrame) -> Design:
        return self.fits.design(self.products, machines["row"].to_numpy(), self.sizes(machines))

    def real_programs(self) -> np.ndarray:
        return (self.workloads["kind"].notna() & (self.workloads["kind"] != "synthetic")).to_numpy()

    def rows_named(self, names: pd.Series, places: pd.Series | None = None) -> np.ndarray:
        """The row of `table` that each name means. One error reports all that mean none."""
        found, problems = {}, []
        for at, name in enumerate(names):
            if name not in found:
                try:
                    found[name] = self.index.find(name)
                except InputError as error:
                    found[name] = ""
                    problems.append(str(error) if places is None else f"{places.iloc[at]}: {error}")
            if len(problems) == _MOST_PROBLEMS:
                problems.append("There may be more.")
                break
        if problems:
            raise InputError("\n".join(problems))
        return pd.Index(self.table[self.name]).get_indexer(names.map(found))

    def benchmarked(self, rows: np.ndarray | pd.Series) -> np.ndarray:
        return np.isin(rows, self.results["row"])

    def with_prices(self, rows: np.ndarray, **columns: object) -> Self:
        table = self.table.copy()
        for name, values in columns.items():
            table.loc[rows, name] = values
        return replace(self, table=table)

    def repriced(self, machines: pd.DataFrame) -> pd.DataFrame:
        """Machines that were placed before `with_prices`."""
        now = self.machines(machines["row"].to_numpy()).filter(regex="price|own_over_listed")
        return machines.assign(**now.set_axis(machines.index))

    @classmethod
    def _described(
        cls, table: pd.DataFrame, results: pd.DataFrame
    ) -> tuple[Products, np.ndarray, np.ndarray]:
        """Products whose traits are yet to be set, the basis on which to regress their speeds, with
        a constant first, and the log of their cores."""
        raise NotImplementedError

    @staticmethod
    def _sizes(specifications: pd.DataFrame, sizes: pd.DataFrame) -> np.ndarray:
        return np.zeros((len(sizes), 3))

    def _completed(self) -> Self:
        return self


def blank_products(covariates: np.ndarray, vendor: np.ndarray, family: np.ndarray) -> Products:
    traits = np.zeros((len(vendor), 2 + FACTORS))
    return Products(traits, np.ones_like(traits), np.ones(len(vendor)), covariates, vendor, family)


def _from_markers(
    workloads: pd.DataFrame,
    data: Results,
    products: Products,
    basis: np.ndarray,
    log_cores: np.ndarray,
) -> tuple[pd.Series, Products]:
    """Which workloads are the markers, and the products with the speeds that those give."""
    cover = pd.Series(data.product).groupby(data.workload).nunique()
    # PassMark's totals win a near tie with their own subtests.
    cover = cover * np.where(workloads["workload"].isin(_PASSMARK), 1.2, 1)
    chosen = cover.groupby(workloads["parallel"]).idxmax()
    found = {}
    for parallel, column in chosen.items():
        own = data.workload == column
        measured = data.product[own], data.sizes[own], data.log_speed[own], data.samples[own]
        found[parallel] = markers.marker_speed(basis, *measured)
    # With workloads of one kind only, the other speed is that of perfect scaling.
    single = found.get(False) or (found[True][0] - log_cores, found[True][1])
    every = found.get(True) or (single[0] + log_cores, single[1])
    traits, variance = products.traits.copy(), products.variance.copy()
    flattens = _PASSMARK[1] in set(workloads["workload"][chosen])
    traits[:, :2] = markers.aligned(np.column_stack([single[0], every[0]]), log_cores, flattens)
    variance[:, :2] = np.column_stack([single[1], every[1]])
    return workloads.index.to_series().isin(chosen), replace(
        products, traits=traits, variance=variance
    )
