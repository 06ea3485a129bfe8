"""How the cost of building a suite grows with the number of small result files, as in a crawl.

python benchmarks/crawl_reading.py [FILES]
"""

import resource
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from corecast.cpu.data.audit import CATALOGS, Audit
from corecast.cpu.data.catalog import build_catalog
from corecast.cpu.data.dataset import Recipe, build_dataset
from corecast.cpu.data.runs import read_runs
from corecast.readers.results.spec_workloads import REFERENCE_SECONDS
from corecast.sources.manifest import Entry

WORKLOADS = [name for name in REFERENCE_SECONDS if name.startswith("6")][:10]
NOTES = '" A line of the synthetic notes that make up most of a real disclosure."\n' * 400


def write_disclosure(folder: Path, number: int, random: np.random.Generator) -> Entry:
    ratios = dict(zip(WORKLOADS, random.uniform(5, 25, len(WORKLOADS)), strict=True))
    lines = [
        f'valid,{int(number % 500 != 7)}\n"Selected Results Table"',
        *(
            f"{name},8,{REFERENCE_SECONDS[name] / ratio},{ratio},1,S"
            for name, ratio in ratios.items()
        ),
        f'HARDWARE\n"CPU Name","Fictium Rack R{1000 + number % 600}"\n"  Nominal",2400',
        f'Enabled,"16 cores, 2 chips"\nMemory,"{64 << number % 7} GB"\nSOFTWARE',
    ]
    path = folder / f"cpu2017-20240101-{number:05}.csv"
    path.write_text("\n".join([*lines, NOTES]), encoding="utf-8")
    return Entry(str(path), path.name, "", "")


def cpu_seconds(entries: list[Entry]) -> float:
    listed, _ = build_catalog([], Audit(CATALOGS), 2011)
    start, audit = time.process_time(), Audit("crawl")
    build_dataset(read_runs(entries, audit)[0], listed, Recipe("crawl", 2011), audit)
    audit.table()
    return time.process_time() - start


def main(files: int) -> None:
    random = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as folder:
        entries = [write_disclosure(Path(folder), number, random) for number in range(files)]
        small, large = cpu_seconds(entries[: files // 10]), cpu_seconds(entries)
    print(f"{files // 10:,} files: {small:.1f} s of CPU; {files:,} files: {large:.1f} s")
    print(f"Ten times the files cost {large / small:.1f} times as much")
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10:,} MB")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 40_000)
