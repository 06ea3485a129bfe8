"""Fictional CPUs, and two suites whose results depend on their specifications in a known way."""

import csv
import io
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from corecast.seeds import derive_seed

REFERENCE = "Fictium Desk D1400"
_NOTICE = "Synthetic data: these CPUs and workloads do not exist"
_NOISE = 0.02


class Generation(NamedTuple):
    code_name: str
    year: int
    work_per_cycle: float
    memory: str
    transfers_per_us: int
    extensions: str


class Workload(NamedTuple):
    """Runtime falls with each resource to the power given here."""

    seconds: float  # on a machine with one unit of each resource
    clock: float
    cache: float
    bandwidth: float
    cores: float


@dataclass(frozen=True)
class Cpu:
    name: str
    generation: Generation
    server: bool
    cores: int
    threads: int
    base_ghz: float
    turbo_ghz: float
    l3_mb: float
    channels: int
    quarter: int
    price_usd: int

    @property
    def bandwidth_gbs(self) -> float:
        return self.channels * self.generation.transfers_per_us * 8 / 1000


GENERATIONS = (
    Generation("Alder Brook", 2018, 1.0, "DDR4", 2400, "AVX"),
    Generation("Birch Brook", 2020, 1.1, "DDR4", 3200, "AVX2"),
    Generation("Cedar Brook", 2022, 1.24, "DDR5", 4400, "AVX2"),
    Generation("Dogwood Brook", 2024, 1.35, "DDR5", 5600, "AVX-512"),
)
SERVER_WORKLOADS = {
    "toy-parser": Workload(900, 0.95, 0.04, 0.02, 0),
    "toy-graph": Workload(2600, 0.45, 0.3, 0.12, 0),
    "toy-ledger": Workload(1500, 0.7, 0.18, 0.05, 0),
    "toy-render": Workload(9000, 0.95, 0.02, 0.0, 0.93),
    "toy-fluid": Workload(30000, 0.25, 0.08, 0.65, 0.3),
    "toy-build": Workload(7000, 0.75, 0.12, 0.1, 0.65),
}
DESKTOP_WORKLOADS = {
    "toy-cipher (single-core)": Workload(2, 1.0, 0.0, 0.0, 0),
    "toy-sheet (single-core)": Workload(3, 0.8, 0.14, 0.03, 0),
    "toy-copy (single-core)": Workload(6, 0.35, 0.05, 0.35, 0),
    "toy-cipher (multi-core)": Workload(2, 1.0, 0.0, 0.0, 0.97),
    "toy-photo (multi-core)": Workload(4, 0.7, 0.06, 0.2, 0.55),
    "toy-game (multi-core)": Workload(3, 0.8, 0.22, 0.05, 0.2),
}


@cache
def cpus() -> tuple[Cpu, ...]:
    random = np.random.default_rng(derive_seed("example", "cpus"))
    lines = [(False, cores) for cores in (4, 2, 4, 6, 6, 8, 8, 12, 16)]
    lines += [(True, cores) for cores in (8, 8, 12, 16, 16, 20, 24, 28, 32, 40, 48)]
    return tuple(
        _cpu(number, place, server, cores, random)
        for number in range(len(GENERATIONS))
        for place, (server, cores) in enumerate(lines)
    )


def _cpu(number: int, place: int, server: bool, cores: int, random: np.random.Generator) -> Cpu:
    cores += 2 * (number * cores // 8) if cores > 8 else 0
    base = round((3.9 - 0.3 * np.log2(cores) + 0.08 * number) * random.uniform(0.8, 1.2), 1)
    l3_mb = round(cores * random.choice([1, 1.5, 2.5, 4]) * (1 + 0.15 * number))
    worth = cores**0.95 * base**1.5 * (l3_mb / cores) ** 0.25 * (20 if server else 9)
    model = 1000 * (number + 1) + 400 + 10 * place
    return Cpu(
        name=f"Fictium Rack R{model}" if server else f"Fictium Desk D{model}",
        generation=GENERATIONS[number],
        server=server,
        cores=cores,
        threads=cores * (2 if server or place % 3 != 1 else 1),
        base_ghz=base,
        turbo_ghz=round(base + random.uniform(0.3, 1.2), 1),
        l3_mb=l3_mb,
        channels=int(random.choice([4, 6, 8])) if server else 2,
        quarter=int(random.integers(1, 5)),
        price_usd=int(round(worth * random.lognormal(0, 0.15), -1)) - 1,
    )


def true_seconds(cpu: Cpu, workload: Workload, sockets: int = 1) -> float:
    """The runtime without noise. One thread runs at the turbo clock, and on one socket."""
    parallel = workload.cores > 0
    ghz = 0.7 * cpu.base_ghz + 0.3 * cpu.turbo_ghz if parallel else cpu.turbo_ghz
    cores = sockets * cpu.cores * (cpu.threads / cpu.cores) ** 0.25
    return workload.seconds / (
        (ghz * cpu.generation.work_per_cycle) ** workload.clock
        * cpu.l3_mb**workload.cache
        * (cpu.bandwidth_gbs * (sockets if parallel else 1)) ** workload.bandwidth
        * cores**workload.cores
    )


def _submissions(
    suite: str, workloads: dict[str, Workload]
) -> Iterator[tuple[Cpu, int, int, list[float]]]:
    """The CPU, sockets, memory and each workload's seconds of every run of a suite."""
    random = np.random.default_rng(derive_seed("example", suite))
    for place, cpu in enumerate(cpus()):
        never_benchmarked = place % 20 == 13 or place == 66
        if never_benchmarked or (cpu.name != REFERENCE and random.random() < 0.06):
            continue
        for sockets in (1, 2) if cpu.server and random.random() < 0.45 else (1,):
            for _ in range(random.integers(1, 4)):
                noise = random.lognormal(0, _NOISE, len(workloads)) * random.lognormal(
                    0, _NOISE / 2
                )
                seconds = [true_seconds(cpu, workload, sockets) for workload in workloads.values()]
                yield cpu, sockets, 16 * cpu.channels * sockets, list(noise * seconds)


def as_table(
    header: list[str], rows: Iterable[list[object]], delimiter: str = ",", notice: str = _NOTICE
) -> str:
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator="\n").writerows([[notice], header, *rows])
    return text.getvalue()


def _catalog() -> str:
    """In the layout of a table saved from Intel ARK."""
    rows = [
        {
            "Product Name": f"{cpu.name} Processor",
            "Product Collection": cpu.name.rpartition(" ")[0],
            "Code Name": f"Products formerly {cpu.generation.code_name}",
            "Vertical Segment": "Server" if cpu.server else "Desktop",
            "Launch Date": f"Q{cpu.quarter}'{cpu.generation.year % 100}",
            "Recommended Customer Price": f"${cpu.price_usd}.00",
            "Total Cores": cpu.cores,
            "Total Threads": cpu.threads,
            "Processor Base Frequency": f"{cpu.base_ghz:.2f} GHz",
            "Max Turbo Frequency": f"{cpu.turbo_ghz:.2f} GHz",
            "Cache": f"{cpu.l3_mb} MB",
            "TDP": f"{5 * round(5 + cpu.cores**0.8 * cpu.base_ghz**2 / 3)} W",
            "Memory Types": f"{cpu.generation.memory}-{cpu.generation.transfers_per_us}",
            "Max # of Memory Channels": cpu.channels,
            "ECC Memory Supported": "Yes" if cpu.server else "No",
            "Scalability": "2S" if cpu.server else "1S Only",
            "Instruction Set Extensions": cpu.generation.extensions,
        }
        for cpu in cpus()
    ]
    return as_table(list(rows[0]), (list(row.values()) for row in rows))


def _server_results() -> str:
    """A long table of seconds, in which every tenth run was pasted twice."""
    rows: list[list[object]] = []
    for run, (cpu, sockets, memory, times) in enumerate(
        _submissions("server", SERVER_WORKLOADS), 1
    ):
        lscpu = f"{cpu.name.replace('Fictium', 'Fictium(R)')} CPU @ {cpu.base_ghz:.2f}GHz"
        lines: list[list[object]] = [
            [run, lscpu, sockets, memory, name, "yes" if workload.cores else "no", f"{seconds:.2f}"]
            for (name, workload), seconds in zip(SERVER_WORKLOADS.items(), times, strict=True)
        ]
        rows += lines * (2 if run % 10 == 0 else 1)
    return as_table(["run", "cpu", "sockets", "memory_gb", "workload", "parallel", "seconds"], rows)


def _desktop_results() -> str:
    """A wide table of scores."""
    rows: list[list[object]] = [
        [cpu.name, sockets, memory, *(round(1000 / seconds) for seconds in times)]
        for cpu, sockets, memory, times in _submissions("desktop", DESKTOP_WORKLOADS)
    ]
    header = ["cpu", "sockets", "memory_gb", *(f"{name} score" for name in DESKTOP_WORKLOADS)]
    return as_table(header, rows, "\t")


FILES: dict[str, Callable[[], str]] = {
    "catalog.csv": _catalog,
    "server-results.csv": _server_results,
    "desktop-results.tsv": _desktop_results,
}
