"""A synthetic suite whose runtimes follow a known law."""

import numpy as np
import pandas as pd

from corecast.cpu.data.schemas import CATALOG, INSTANCES, MEASUREMENTS
from corecast.tables import conform

# The exponents of clock, cache, bandwidth and cores in each workload's speed.
LAWS = {
    "parse": (1.0, 0.0, 0.0, 0.0),
    "compile": (0.9, 0.1, 0.0, 0.0),
    "lookup": (0.5, 0.3, 0.1, 0.0),
    "stream": (0.2, 0.0, 0.7, 0.3),
    "render": (0.9, 0.0, 0.0, 0.9),
    "solve": (0.5, 0.1, 0.3, 0.6),
}
CHARTS = {"Single Thread": (1, 0, 0, 0), "CPU Mark": (1, 0, 0, 0.9)}
GHZ_OF_AN_INSTANCE = 2.5
"""A core of speed 1 in FAMILIES is as fast as one of the first generation at this clock."""
PROGRAMS = {
    "build-llvm": (1.0, 0.05, 0, 0.85),
    "build-gcc": (1.0, 0.05, 0, 0.7),
    "build-gdb": (1.0, 0.0, 0, 0.75),
    "build-php": (1.0, 0.05, 0, 0.65),
    "build-eigen": (1.0, 0.05, 0, 0),
    "pybench": (1.0, 0.0, 0, 0),
    "phpbench": (1.0, 0.05, 0, 0),
    "x264": (0.9, 0.0, 0, 0.5),
    "x265": (0.9, 0.0, 0, 0.45),
}
# A core's speed, threads to a core, GB to a vCPU and dollars for a vCPU's hour.
FAMILIES = {
    "ant": (1.0, 2, 4, 0.04),
    "bee": (1.3, 2, 4, 0.045),
    "cat": (1.2, 1, 4, 0.04),
    "dog": (1.7, 1, 4, 0.09),
    "eel": (1.25, 1, 1, 0.03),
    "fox": (1.1, 2, 8, 0.06),
    "gnu": (1.2, 2, 4, 0.01),  # burstable
    "hen": (1.5, 1, 4, np.nan),
}
GENERATION_SPEED = {"Ash": 1.0, "Birch": 1.12, "Cedar": 1.3}


def catalog(count=60, seed=0):
    rng = np.random.default_rng(seed)
    generation = np.arange(count) % 3
    cores = rng.choice([4, 8, 16, 32], count)
    base = rng.uniform(2, 3.6, count).round(1)
    columns = {
        "cpu": [f"Synthetica Q{1000 + number}" for number in range(count)],
        "vendor": np.where(np.arange(count) % 2, "Synthetica", "Planted"),
        "microarchitecture": np.array(list(GENERATION_SPEED))[generation],
        "generation": generation,
        "segment": np.where(cores > 8, "server", "desktop"),
        "launch_year": 2018 + 2 * generation + rng.choice([0, 0.25], count),
        "cores": cores,
        "efficient_cores": 0,
        "threads": 2 * cores,
        "base_ghz": base,
        "turbo_ghz": base + rng.choice([0.4, 0.8], count),
        "l3_mb": rng.choice([8, 16, 32, 64], count),
        "memory_bandwidth_gbs": rng.choice([40, 80, 160], count),
        "tdp_w": 40 + 5 * cores,
        "price_usd": 100 * cores,
        "max_sockets": np.where(cores > 8, 2, 1),
        "in_catalog": True,
    }
    return conform(pd.DataFrame(columns), CATALOG)


def true_seconds(cpus, law, sockets=1):
    clock, cache, bandwidth, cores = law
    speed = cpus["microarchitecture"].map(GENERATION_SPEED) * cpus["turbo_ghz"] ** clock
    speed *= cpus["l3_mb"] ** cache * (cpus["cores"] * sockets) ** cores
    return 1000 / (speed * (cpus["memory_bandwidth_gbs"] * (sockets if cores else 1)) ** bandwidth)


def suite(cpus=None, laws=LAWS, noise=0.01, name="planted", seed=1):
    """Every CPU on one socket, and those that can on two. The first CPU is the reference."""
    cpus, rng = catalog() if cpus is None else cpus, np.random.default_rng(seed)
    machines = pd.concat([cpus.assign(sockets=1), cpus[cpus["max_sockets"] > 1].assign(sockets=2)])
    machines = machines.reset_index(drop=True)
    parts = []
    for workload, law in laws.items():
        seconds = machines.groupby("sockets", group_keys=False).apply(
            lambda rows, law=law: true_seconds(rows, law, rows.name).to_frame("seconds")
        )["seconds"].sort_index() * rng.lognormal(0, noise, len(machines))
        parts.append(
            machines.assign(
                workload=workload,
                parallel=law[3] > 0,
                runtime=seconds,
                relative_runtime=seconds / seconds[0] - 1,
                reference=machines.index == 0,
            )
        )
    rows = pd.concat(parts, ignore_index=True)
    rows = rows.assign(
        suite=name,
        unit="seconds",
        submissions=1,
        configuration=rows["cpu"] + " x" + rows["sockets"].astype(str),
        reference_cpu=rows["cpu"] == cpus["cpu"].iloc[0],
        mhz=rows["base_ghz"] * 1000,
        memory_gb=64,
        enabled_cores=rows["cores"] * rows["sockets"],
        enabled_threads=rows["threads"] * rows["sockets"],
    )
    return conform(rows, MEASUREMENTS)


def instances():
    rows = [
        {
            "instance": f"{family}.{vcpus}x",
            "provider": "north" if family < "e" else "south",
            "family": family,
            "cpu": f"Synthetica {family.title()}",
            "microarchitecture": family,
            "architecture": "arm64" if family in ("cat", "eel") else "x86_64",
            "vcpus": vcpus,
            "cores": vcpus / threads,
            "memory_gb": vcpus * gb,
            "price_usd_per_hour": vcpus * usd,
            "burstable": family == "gnu",
            "gpu": False,
            "bare_metal": False,
        }
        for family, (_, threads, gb, usd) in FAMILIES.items()
        for vcpus in (2, 4, 8, 16, 32)
    ]
    return conform(pd.DataFrame(rows), INSTANCES)


def instance_speed(scaling):
    table = instances().set_index("instance")
    speed = table["family"].map({name: facts[0] for name, facts in FAMILIES.items()})
    return speed * (table["cores"] * (table["vcpus"] / table["cores"]) ** 0.3) ** scaling


def instance_results(noise=0.04):
    rng, table = np.random.default_rng(2), instances()[["instance", "provider"]]
    laws = [("mark", "CPU Mark", 1), ("mark", "Single Thread", 0), ("apps", "lex", 0)]
    laws += [("apps", "paint", 0.95), ("apps", "zip", 0.6), ("store", "set", 0.85)]
    return pd.concat(
        table.assign(
            suite=suite,
            workload=name,
            parallel=scaling > 0,
            score=1000 * instance_speed(scaling).to_numpy() * rng.lognormal(0, noise, len(table)),
        )
        for suite, name, scaling in laws
    )
