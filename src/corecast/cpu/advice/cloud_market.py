"""Cloud instances as a market. Each type ran once, so it borrows from its family's other sizes."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from corecast.cpu.advice.machines import SIZE
from corecast.cpu.advice.market import Market, blank_products
from corecast.cpu.advice.model.fitted import Products
from corecast.cpu.data.schemas import INSTANCE_RESULTS, INSTANCES
from corecast.cpu.data.spellings import unaliased
from corecast.errors import InputError
from corecast.tables import conform

SPECIAL = {"burstable": "burstable", "gpu": "GPU", "bare_metal": "bare metal"}
"""Types whose price buys something other than steady CPU time."""


@dataclass(frozen=True)
class CloudMarket(Market):
    name = "instance"

    @classmethod
    def of_results(cls, instances: pd.DataFrame, results: pd.DataFrame) -> Self:
        instances, results = conform(instances, INSTANCES), conform(results, INSTANCE_RESULTS)
        results = results[results["threads"].isna()]  # the model knows only whole instances
        # Commands know an instance by its name alone, which two providers may share.
        keys = ["provider", "instance"]
        table = instances.merge(results[keys].drop_duplicates())
        shared = table["instance"].duplicated(keep=False)
        results = results.merge(table[keys].reset_index(names="row"))
        table["instance"] = table["instance"].mask(
            shared, table["provider"] + ":" + table["instance"]
        )
        results = results.assign(
            log_speed=np.log(results["score"]),
            unit="score",
            samples=1.0,
            **dict.fromkeys(SIZE, np.nan),
        )
        return cls.fit(table, results)

    def with_programs(self, cpus: Market | None) -> Self:
        """With the real programs known from CPUs, as few have run on instances."""
        if cpus is None or not (real := cpus.real_programs()).any():
            return self
        workloads = pd.concat([self.workloads, cpus.workloads[real]], ignore_index=True)
        return replace(self, workloads=workloads, fits=self.fits.joined(cpus.fits, real))

    @cached_property
    def index(self) -> "InstanceIndex":
        return InstanceIndex(self.table)

    def machines(self, rows: np.ndarray, sizes: pd.DataFrame | None = None) -> pd.DataFrame:
        machines = self.table.iloc[rows].reset_index(drop=True)
        cores, threads = _used(machines, machines[[]] if sizes is None else sizes)
        whole = threads == machines["vcpus"]
        size = "/" + cores.astype(str) + "/" + threads.astype(str)
        return machines.assign(
            row=rows,
            sockets=1.0,
            enabled_cores=cores,
            enabled_threads=threads,
            whole=whole,
            configuration=machines["instance"] + size.mask(whole, ""),
            price_kind=machines.reindex(columns=["price_kind"])["price_kind"]
            .astype(str)
            .fillna("on-demand"),
        )

    @staticmethod
    def _sizes(specifications: pd.DataFrame, sizes: pd.DataFrame) -> np.ndarray:
        (cores, threads), (all_cores, vcpus) = (
            _used(specifications, of) for of in (sizes, specifications[[]])
        )
        share = cores / all_cores
        return np.log(np.column_stack([np.ones(len(share)), share, threads / vcpus / share]))

    @classmethod
    def _described(
        cls, table: pd.DataFrame, results: pd.DataFrame
    ) -> tuple[Products, np.ndarray, np.ndarray]:
        vcpus = table["vcpus"].to_numpy(float)
        log_cores = np.log(table["cores"].fillna(table["vcpus"]).to_numpy(float))
        second_threads = np.log(vcpus) - log_cores
        memory = np.nan_to_num(np.log(table["memory_gb"].to_numpy(float) / vcpus / 4))
        arm = (table["architecture"] == "arm64").to_numpy(float)
        generation = table["microarchitecture"].fillna(table["cpu"]).fillna(table["instance"])
        # One family's sizes may have landed on different CPUs, which then have little in common.
        family = (
            table["provider"] + "/" + table["family"].fillna(table["instance"]) + "/" + generation
        )
        covariates = np.column_stack([3 * second_threads, memory, 2 * arm])
        products = blank_products(covariates, pd.factorize(generation)[0], pd.factorize(family)[0])
        bends = (log_cores[:, None] - np.log([1, 2, 8, 32, 64])).clip(min=0)
        generations, cpus, families = (
            pd.get_dummies(of).to_numpy(float) for of in (generation, table["cpu"], family)
        )
        slopes = generations * (log_cores[:, None] - np.log(8)) / 3
        basis = np.column_stack(
            [np.ones(len(table)), covariates, bends, generations, slopes, cpus, families]
        )
        return products, basis, log_cores


class InstanceIndex:
    """Finds an instance type by its name, in any letter case and without Azure's `Standard_`."""

    def __init__(self, instances: pd.DataFrame) -> None:
        self._instances = instances
        self._cpus = instances["cpu"].fillna("").map(_plain)
        self._names = {_plain(name): name for name in instances["instance"]}

    def matches(self, text: str) -> list[str]:
        return [self._names[_plain(text)]] if _plain(text) in self._names else []

    def usual_on(self, cpu: str, vcpus: float) -> str | None:
        """Of the plain types with this CPU and size, the cheapest with 4 GB to a vCPU."""
        types = self._on(cpu)
        types = types[(types["vcpus"] == vcpus) & ~types[list(SPECIAL)].any(axis="columns")]
        types = types.assign(apart=(types["memory_gb"] / vcpus - 4).abs())
        return next(iter(types.sort_values(["apart", "price_usd_per_hour"])["instance"]), None)

    def _on(self, cpu: str) -> pd.DataFrame:
        wanted = _plain(cpu).removeprefix("aws")
        named = self._cpus.str.endswith(wanted) | (self._cpus == _plain(unaliased(cpu)))
        return self._instances[named & (len(wanted) > 3)]

    def find(self, text: str) -> str:
        if found := self.matches(text):
            return found[0]
        if len(on_it := self._on(text)):
            examples = ", ".join(on_it.sort_values("vcpus")["instance"][:3])
            raise InputError(f"{text!r} is a CPU. Name the instance type, such as {examples}.")
        from rapidfuzz import process

        close = process.extract(_plain(text), list(self._names), limit=3, score_cutoff=70)
        names = " or ".join(self._names[name] for name, *_ in close)
        hint = f"Did you mean {names}?" if close else "Check its spelling."
        raise InputError(f"{text!r} is not an instance type with published results. {hint}")


def _used(instances: pd.DataFrame, sizes: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
    """The cores and threads in use. Where `sizes` gives one of them, the other follows."""
    vcpus = instances["vcpus"].astype(float)
    per_core = vcpus / instances["cores"].fillna(vcpus)
    cores, threads = sizes.reindex(columns=SIZE[1:]).to_numpy(float).T
    threads = np.fmin(vcpus, np.fmin(threads, cores * per_core))
    cores = np.fmin(vcpus / per_core, np.where(np.isnan(cores), np.ceil(threads / per_core), cores))
    return cores, threads


def _plain(name: str) -> str:
    return "".join(name.casefold().split()).removeprefix("standard_")
