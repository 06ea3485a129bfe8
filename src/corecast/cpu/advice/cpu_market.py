"""CPUs as a market: their specifications as covariates, and traits for those without results."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from corecast.cpu.advice import specifications
from corecast.cpu.advice.machines import SIZE, log_sizes, machines_of
from corecast.cpu.advice.market import Market, blank_products
from corecast.cpu.advice.model.fitted import Products
from corecast.cpu.data.market import never_for_sale
from corecast.cpu.data.microarchitectures import UNIDENTIFIED
from corecast.cpu.data.names import CpuIndex
from corecast.cpu.data.programs import programs
from corecast.cpu.data.schemas import SPECIFICATIONS
from corecast.tables import Schema, stack

CPUS: Schema = {**SPECIFICATIONS, "price_kind": str, "price_date": str, "candidate": bool}


@dataclass(frozen=True)
class CpuMarket(Market):
    name = "cpu"

    @classmethod
    def of_suites(cls, catalog: pd.DataFrame, suites: Sequence[pd.DataFrame]) -> Self:
        """From CPUS, and from the MEASUREMENTS of suites, which may describe further CPUs."""
        described = [suite.drop_duplicates("cpu") for suite in suites]
        cpus = stack([catalog, *described], CPUS)
        # A suite whose runs all had a CPU's second threads off does not know of them.
        cpus = cpus.assign(**cpus.groupby("cpu")[["threads", "hyper_threading"]].transform("max"))
        cpus = cpus.groupby("cpu", as_index=False).first()
        rows = pd.concat(suites, ignore_index=True)
        seen = cpus["cpu"].map(rows.groupby("cpu")["sockets"].max())
        # A CPU that only its results describe is on offer, unless its name says otherwise.
        unsold = cpus["cpu"].str.contains(" masked CPU ") | never_for_sale(cpus["cpu"])
        cpus = cpus.assign(
            max_sockets=cpus["max_sockets"].fillna(seen).fillna(1),
            candidate=cpus["candidate"].astype("boolean").fillna(~unsold).astype(bool),
        )
        return cls.fit(cpus, _merged(rows, pd.Index(cpus["cpu"])))

    @cached_property
    def index(self) -> CpuIndex:
        return CpuIndex(self.table["cpu"])

    @cached_property
    def newest(self) -> float:
        """The latest launch of a CPU that has results."""
        return self.table["launch_year"][self.benchmarked(self.table.index)].max()

    def machines(self, rows: np.ndarray, sizes: pd.DataFrame | None = None) -> pd.DataFrame:
        given = () if sizes is None else sizes[SIZE].to_numpy(float).T
        return machines_of(self.table.iloc[rows].assign(row=rows), *given)

    def slices(self, rows: np.ndarray, threads: np.ndarray | float) -> np.ndarray:
        """The cores behind so many threads of cloud-only CPUs, which some clouds run without their
        second threads; NaN for other CPUs."""
        results = self.results[~self.table["candidate"].to_numpy()[self.results["row"]]]
        per_core = (results["enabled_threads"] / results["enabled_cores"]).groupby(results["row"])
        return np.where(per_core.median().reindex(rows) == 1, threads, np.nan)

    def samples(self, rows: pd.Series) -> np.ndarray:
        """How many runs the CPUs' results rest on, which shows how common they are."""
        return self.results.groupby("row")["samples"].sum().reindex(rows, fill_value=0).to_numpy()

    def whole_machines(self, rows: np.ndarray, sockets: Sequence[int]) -> pd.DataFrame:
        """Each CPU at each socket count that it supports; none that is known only by its slices."""
        cpus = self.table.iloc[rows].assign(row=rows).dropna(subset="cores")
        cpus = cpus.assign(max_sockets=cpus["max_sockets"].fillna(1))
        machines = [machines_of(cpus[cpus["max_sockets"] >= count], count) for count in sockets]
        return pd.concat(machines, ignore_index=True)

    def evidence(self, machines: pd.DataFrame) -> np.ndarray:
        """What the estimates for each rest on."""
        tested = self.table["microarchitecture"][self.benchmarked(self.table.index)]
        generations = set(tested.dropna()) - {UNIDENTIFIED}
        return np.select(
            [self.benchmarked(machines["row"]), machines["microarchitecture"].isin(generations)],
            ["benchmarked", "same generation"],
            "unseen generation",
        )

    def with_unreleased(self, cpus: pd.DataFrame) -> Self:
        """With further CPUs, known by their specifications alone, as the last rows."""
        own = cpus["price_usd"].notna().map({True: "own", False: None})
        # What is not out yet is at least as new as the newest that is.
        launches = self.table.groupby("microarchitecture")["launch_year"].median()
        dates = cpus["launch_year"].fillna(cpus["microarchitecture"].map(launches))
        # A design's first word, such as Zen, gives away its vendor.
        known, new = (
            of["microarchitecture"].str.replace(r" .*", "", regex=True) for of in (self.table, cpus)
        )
        lines = self.table.groupby(known)["vendor"]
        makers = new.map(lines.first()[lines.nunique() == 1])
        cpus = cpus.assign(vendor=cpus["vendor"].fillna(makers.astype(str)))
        cpus = cpus.assign(price_kind=own, candidate=True, launch_year=dates.fillna(self.newest))
        table = stack([self.table, cpus], CPUS)
        products = self._described(table, self.results)[0]
        products.traits[: len(self.table)] = self.products.traits
        products.variance[: len(self.table)] = self.products.variance
        products.dispersion[: len(self.table)] = self.products.dispersion
        return replace(self, table=table, products=products)._completed()

    @classmethod
    def _described(
        cls, table: pd.DataFrame, results: pd.DataFrame
    ) -> tuple[Products, np.ndarray, np.ndarray]:
        space = specifications.Space.of(table, np.unique(results["row"]))
        vendor = pd.factorize(table["vendor"])[0]
        products = blank_products(space.covariates, vendor, space.points.family)
        return products, space.basis(space.points), space.log_cores

    @staticmethod
    def _sizes(specifications: pd.DataFrame, sizes: pd.DataFrame) -> np.ndarray:
        return log_sizes(machines_of(specifications, *sizes[SIZE].to_numpy(float).T))

    def _completed(self) -> Self:
        space = specifications.Space.of(self.table, np.unique(self.results["row"]))
        return replace(self, products=space.extrapolated(self.products))


def _merged(rows: pd.DataFrame, cpus: pd.Index) -> pd.DataFrame:
    """The median submission over memory sizes and clocks.

    A single-thread benchmark sees no machine size.
    """
    sized = rows["parallel"] | rows["workload"].isin(programs()["program"])
    rows = rows.assign(
        **rows[SIZE].where(sized),
        row=cpus.get_indexer(rows["cpu"]),
        log_speed=-np.log(rows["runtime"]),
    )
    keys = ["suite", "workload", "unit", "parallel", "row", *SIZE]
    rows = rows.sort_values("log_speed", kind="stable")
    counts = rows.groupby(keys, dropna=False)["submissions"]
    rows = rows.assign(samples=counts.transform("sum"), through=counts.cumsum())
    half = rows["samples"] / 2
    middle = rows[(rows["through"] >= half) & (rows["through"] - rows["submissions"] <= half)]
    groups = middle.groupby(keys, dropna=False, as_index=False)
    return groups.agg(log_speed=("log_speed", "mean"), samples=("samples", "first"))
