"""Instances of two fictional providers, whose scores follow from their design in a known way."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from corecast.example.cpus import as_table
from corecast.seeds import derive_seed

UNPRICED = "orbit-m2-8"
_NOTICE = "Synthetic data: these providers and instances do not exist"
_NOISE = 0.02


class Family(NamedTuple):
    provider: str
    cpu: str
    architecture: str
    threads_per_core: int
    scalar: float  # one core's speed, as are the next two
    vector: float
    memory: float
    gb_per_vcpu: int
    usd_per_vcpu_hour: float
    sizes: tuple[int, ...] = (2, 4, 8, 16, 32)


class Workload(NamedTuple):
    """The score grows with each resource to the power given here."""

    scalar: float
    vector: float
    memory: float
    cores: float


FAMILIES = {
    "puff-g1": Family("toycloud", "Fictium Rack R1500", "x86_64", 2, 1.0, 1.0, 1.0, 4, 0.048),
    "puff-g3": Family("toycloud", "Fictium Rack R3500", "x86_64", 2, 1.35, 1.8, 1.3, 4, 0.052),
    "puff-a2": Family("toycloud", "Fictium Leaf L2", "arm64", 1, 1.05, 0.8, 1.5, 4, 0.039),
    "puff-c4": Family("toycloud", "Fictium Rack R4500", "x86_64", 1, 1.6, 2.6, 1.4, 2, 0.061),
    "puff-b1": Family("toycloud", "Fictium Rack R1500", "x86_64", 2, 1.0, 1.0, 1.0, 2, 0.02, (2,)),
    "orbit-m2": Family("mockhost", "Fictium Rack R2500", "x86_64", 2, 1.15, 1.4, 1.1, 8, 0.063),
    "orbit-a1": Family("mockhost", "Fictium Leaf L1", "arm64", 1, 0.8, 0.55, 1.05, 2, 0.031),
}
_BURSTABLE = "puff-b1"
SUITES = {
    "toy-mark": {
        "CPU Mark": Workload(0.6, 0.3, 0.1, 0.9),
        "toy-thread": Workload(0.9, 0.05, 0.05, 0),
        "toy-integer": Workload(1, 0, 0, 1),
        "toy-vector": Workload(0.1, 0.9, 0, 0.98),
        "toy-stream": Workload(0.05, 0.05, 0.9, 0.6),
    },
    "toy-apps": {
        "toy-script": Workload(0.75, 0, 0.25, 0),
        "toy-compile": Workload(0.7, 0, 0.3, 0.85),
        "toy-encode": Workload(0.4, 0.55, 0.05, 0.7),
        "toy-query": Workload(0.45, 0.1, 0.45, 0.5),
    },
    "toy-store": {
        "toy-get": Workload(0.5, 0, 0.5, 0.97),
        "toy-batch": Workload(0.7, 0, 0.3, 1),
    },
}


def true_score(family: Family, vcpus: int, workload: Workload) -> float:
    """The score without noise. A core's second thread adds a quarter."""
    cores = vcpus / family.threads_per_core * (1.25 if family.threads_per_core == 2 else 1)
    return float(
        1000
        * family.scalar**workload.scalar
        * family.vector**workload.vector
        * family.memory**workload.memory
        * cores**workload.cores
    )


def instances() -> Iterator[tuple[str, str, int]]:
    """The name, the family's name and the vCPUs of each."""
    return ((f"{name}-{n}", name, n) for name, family in FAMILIES.items() for n in family.sizes)


def _results() -> str:
    random = np.random.default_rng(derive_seed("example", "instances"))
    rows = []
    for instance, name, vcpus in instances():
        family = FAMILIES[name]
        described = {
            "instance": instance,
            "provider": family.provider,
            "family": name,
            "cpu": family.cpu,
            "architecture": family.architecture,
            "vcpus": vcpus,
            "cores": vcpus // family.threads_per_core,
            "memory_gb": vcpus * family.gb_per_vcpu,
            "burstable": "yes" if name == _BURSTABLE else "no",
        }
        for suite, workloads in SUITES.items():
            neighbours = random.lognormal(0, _NOISE / 2)
            for title, workload in workloads.items():
                score = true_score(family, vcpus, workload) * random.lognormal(0, _NOISE)
                result = {"suite": suite, "workload": title, "score": round(score * neighbours)}
                rows.append(described | result | {"parallel": "yes" if workload.cores else "no"})
    return as_table(list(rows[0]), (list(row.values()) for row in rows), notice=_NOTICE)


def _prices() -> str:
    rows: list[list[object]] = [
        [instance, f"{vcpus * FAMILIES[name].usd_per_vcpu_hour:.4f}", "nowhere-1", "2026-01-01"]
        for instance, name, vcpus in instances()
        if instance != UNPRICED
    ]
    return as_table(["instance", "price_usd_per_hour", "region", "date"], rows, notice=_NOTICE)


FILES: dict[str, Callable[[], str]] = {"cloud/results.csv": _results, "cloud/prices.csv": _prices}
