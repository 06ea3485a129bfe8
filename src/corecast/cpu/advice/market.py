"""The things to choose among, CPUs and cloud instances, with the model fitted to their results."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from corecast.cpu.advice.instance_index import InstanceIndex
from corecast.cpu.advice.machines import SIZE, machines_of
from corecast.cpu.advice.model.features import Design
from corecast.cpu.advice.model.fitted import Products, WorkloadFits
from corecast.cpu.advice.products import Space
from corecast.cpu.advice.regions import regions_meant
from corecast.cpu.data.instance_prices import chosen
from corecast.cpu.data.microarchitectures import UNIDENTIFIED
from corecast.cpu.data.names import CpuIndex
from corecast.cpu.data.schemas import FITTING, INSTANCES, SPECIFICATIONS
from corecast.cpu.models.gaussian.suite import SuiteGP
from corecast.errors import InputError
from corecast.readers.cloud.prices.table import ON_DEMAND, PRICES
from corecast.tables import Schema, stack

OFFERS: Schema = {
    **SPECIFICATIONS,
    **FITTING,
    "price_kind": str,
    "candidate": bool,
    **INSTANCES,  # missing for a CPU. An instance's `cores` and `threads` are its own
    "product": int,  # its place in `Products`: the CPU itself, or the instance's host
    "quirk": float,  # a whole instance's row of `WorkloadFits.quirks`
}
WORKLOADS: Schema = {
    "suite": str,
    "workload": str,
    "unit": str,  # "seconds" where lower is better, else "score"
    "parallel": bool,
    "kind": str,  # of a real program; missing for a benchmark
    "family": str,  # the same for relatives
    "description": str,
    "marker": bool,  # whether it is the widest benchmark on one thread, or on all
    "machines": int,
}
RESULTS: Schema = {
    "column": int,  # the workload's row in WORKLOADS
    "row": int,  # the CPU's or instance's row in OFFERS
    "sockets": float,
    "enabled_cores": float,
    "enabled_threads": float,
    "log_speed": float,
    "samples": float,
    "residual": float,
}
KEY = ["suite", "workload", "unit", "parallel"]
_FEW_RESULTS = 5
"""Runs of a CPU, over all workloads, below which its estimate rests mostly on its siblings."""


@dataclass(frozen=True)
class Market:
    """A *machine* is a row of `table` at some size, with its `row` and a `configuration` name."""

    table: pd.DataFrame
    workloads: pd.DataFrame
    results: pd.DataFrame
    products: Products
    fits: WorkloadFits
    moves: list[float] = field(default_factory=list)
    """How far each round of the fit moved the fitted log speeds."""
    processes: dict[str, list[SuiteGP]] = field(default_factory=dict)
    """By suite. `siblings.processes_of` fits them when they are first needed."""
    prices: pd.DataFrame = field(default_factory=lambda: stack([], PRICES))
    """The instances' in every region and of every kind. `table` has the ones in use."""

    @cached_property
    def is_instance(self) -> np.ndarray:
        return self.table["instance"].notna().to_numpy()

    @cached_property
    def rows(self) -> dict[str, int]:
        """By the name of the CPU or the instance."""
        names = self.table["instance"].fillna(self.table["cpu"])
        return dict(zip(names.tolist(), range(len(names)), strict=True))

    @cached_property
    def cpu_index(self) -> CpuIndex:
        return CpuIndex(self.table["cpu"][~self.is_instance])

    @cached_property
    def instance_index(self) -> InstanceIndex:
        return InstanceIndex(self.table[self.is_instance])

    @cached_property
    def newest(self) -> float:
        """The latest launch of a CPU that has results."""
        return self.table["launch_year"][self.samples > 0].max()

    @cached_property
    def samples(self) -> np.ndarray:
        """How many runs each offer's results rest on, which shows how common it is."""
        return np.bincount(self.results["row"], self.results["samples"], len(self.table))

    def machines(self, rows: np.ndarray, sizes: pd.DataFrame | None = None) -> pd.DataFrame:
        """`sizes` has RESULTS' sockets, cores and threads; by default they are whole."""
        given = () if sizes is None else sizes[SIZE].to_numpy(float).T
        return machines_of(self.table.iloc[rows].assign(row=rows), *given)

    def whole_machines(self, rows: np.ndarray, sockets: Sequence[int]) -> pd.DataFrame:
        """Each offer at each socket count that it supports; no CPU that is known only by slices."""
        offers = self.table.iloc[rows].assign(row=rows).dropna(subset="cores")
        most, rented = offers["max_sockets"].fillna(1), offers["instance"].notna()
        machines = [machines_of(offers[(most >= count) & ~rented], count) for count in sockets]
        return pd.concat([*machines, machines_of(offers[rented])], ignore_index=True)

    def design(self, machines: pd.DataFrame) -> Design:
        product, row = machines[["product", "row"]].to_numpy(int).T
        own = machines["quirk"].where(machines["whole"]).to_numpy(float)
        quirk = np.where(np.isnan(own), self.products.quirk[product], own).astype(int)
        return self.fits.design(self.products, product, row, quirk, machines[SIZE].to_numpy(float))

    def check_comparable(self, *machines: pd.DataFrame) -> None:
        """Only a workload that ran on both puts CPUs and instances on one scale."""
        if len({kind for some in machines for kind in self.is_instance[some["row"]]}) < 2:
            return
        rented = self.is_instance[self.results["row"]]
        if not set(self.results["column"][rented]) & set(self.results["column"][~rented]):
            raise InputError(
                "No benchmark in these results ran on both CPUs and instances, so the two cannot "
                "be compared. Ask about one of them, or add a suite such as PassMark's chart."
            )

    def real_programs(self) -> np.ndarray:
        return (self.workloads["kind"].notna() & (self.workloads["kind"] != "synthetic")).to_numpy()

    def benchmarked(self, rows: np.ndarray | pd.Series) -> np.ndarray:
        return self.samples[rows] > 0

    def is_well_known(self, rows: np.ndarray | pd.Series) -> np.ndarray:
        """An instance is, since its host has run on other sizes."""
        return (self.samples[rows] >= _FEW_RESULTS) | self.is_instance[rows]

    def evidence(self, machines: pd.DataFrame) -> np.ndarray:
        """What the estimates for each rest on."""
        designs = set(self.table["microarchitecture"][self.samples > 0].dropna()) - {UNIDENTIFIED}
        samples, rented = self.samples[machines["row"]], machines["instance"].notna()
        return np.select(
            [
                samples >= _FEW_RESULTS,
                samples > 0,
                rented,
                machines["microarchitecture"].isin(designs),
            ],
            ["benchmarked", "few results", "same family", "same generation"],
            "unseen generation",
        )

    def prices_of(
        self, instances: Sequence[str], region: Sequence[str] | str = (), kind: str = ON_DEMAND
    ) -> pd.DataFrame:
        """The columns of PRICE for each of these instances, missing where it has no such price.

        `region` is as users write it. Of several the cheapest counts, and of none each provider's
        default. InputError says if a region has no price of this `kind` at all.
        """
        regions = regions_meant(self.prices, region, kind)
        found = chosen(self.prices, regions, kind).set_index("instance")
        return found.drop(columns="provider").reindex(instances)

    def with_prices(self, rows: np.ndarray, **columns: object) -> Self:
        table = self.table.copy()
        for name, values in columns.items():
            table.loc[rows, name] = values
        return replace(self, table=table)

    def repriced(self, machines: pd.DataFrame) -> pd.DataFrame:
        """Machines that were placed before `with_prices`."""
        now = self.table.iloc[machines["row"]].filter(regex="price|own_over_listed")
        return machines.assign(**now.set_axis(machines.index))

    def with_unreleased(self, cpus: pd.DataFrame) -> Self:
        """With further CPUs, known by their specifications alone, as the last rows."""
        own, listed = (
            cpus["price_usd"].notna().map({True: "own", False: None}),
            self.table[~self.is_instance],
        )
        # What is not out yet is at least as new as the newest that is.
        launches = listed.groupby("microarchitecture")["launch_year"].median()
        dates = cpus["launch_year"].fillna(cpus["microarchitecture"].map(launches))
        # A design's first word, such as Zen, gives away its vendor.
        known, new = (
            of["microarchitecture"].str.replace(r" .*", "", regex=True) for of in (listed, cpus)
        )
        lines = listed.groupby(known)["vendor"]
        makers = new.map(lines.first()[lines.nunique() == 1])
        added = len(self.products) + np.arange(len(cpus))
        cpus = cpus.assign(vendor=cpus["vendor"].fillna(makers.astype(str)), product=added)
        cpus = cpus.assign(price_kind=own, candidate=True, launch_year=dates.fillna(self.newest))
        table = stack([self.table, cpus], OFFERS)
        space = Space.of(table, np.flatnonzero(self.samples))
        both = zip(vars(self.products).values(), vars(space.prior()[added]).values(), strict=True)
        products = space.extrapolated(Products(*map(np.concatenate, both)), added)
        return replace(self, table=table, products=products)
