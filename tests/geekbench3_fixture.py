"""Synthetic Geekbench 3 results in the layout of Wang et al.'s geek_data.json.

The numbers are made up. Given the CPUs' specifications, they follow clock, cache and cores.
"""

import io
import json
import tarfile

import numpy as np

# Each workload's score rises with the clock, the cache and (multi-core) the cores to these powers.
WORKLOADS = {
    "AES": (1.0, 0.0, 0.9),
    "BZip2 Compress": (0.9, 0.08, 0.95),
    "Dijkstra": (0.7, 0.2, 0.7),
    "SGEMM": (1.0, 0.04, 0.85),
    "Stream Copy": (0.3, 0.05, 0.25),
}


def geekbench3_rows(cpus, seed=0, catalog=None):
    """Rows for the CPU names. Without a `catalog` table, their specifications are random."""
    random = np.random.default_rng(seed)
    listed = {} if catalog is None else {row.cpu: row for row in catalog.itertuples()}
    rows = []
    for cpu in cpus:
        ghz, l3_mb, cores = round(random.uniform(2, 3.8), 1), 8, int(random.choice([2, 4, 8]))
        if cpu in listed:
            ghz, l3_mb, cores = listed[cpu].base_ghz, listed[cpu].l3_mb, listed[cpu].cores
        for memory_mb in random.choice([8192, 16384], random.integers(1, 4)).tolist():
            for workload, (clock, cache, scaling) in WORKLOADS.items():
                for multi in (0, 1):
                    score = 900 * ghz**clock * l3_mb**cache * cores ** (scaling * multi)
                    score = round(score * random.lognormal(0, 0.03))
                    machine = [cpu, ghz, "256 KB x 4", l3_mb * 1024, memory_mb]
                    rows.append([*machine, workload, multi, str(score), str(score / 50)])
    return rows


def write_geekbench3(path, cpus, seed=0, catalog=None):
    """Write geek_data.json to `path`, inside an archive if that ends in .tar.gz."""
    content = json.dumps(geekbench3_rows(cpus, seed, catalog)).encode()
    if not path.name.endswith(".tar.gz"):
        path.write_bytes(content)
        return path
    member = tarfile.TarInfo("geek_data.json")
    member.size = len(content)
    with tarfile.open(path, "w:gz") as archive:
        archive.addfile(member, io.BytesIO(content))
    return path
