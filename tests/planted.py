"""A synthetic suite whose runtimes follow a known law."""

import numpy as np
import pandas as pd

from corecast.cpu.data.schemas import CATALOG, MEASUREMENTS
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
