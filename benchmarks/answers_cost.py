"""The seconds of each piece of advice, as a command and in `api`, on small and large inputs.

uv run python benchmarks/answers_cost.py results/public

The timings that it asks about are synthetic. A command's time is also given over that of starting
Python with pandas, which every answer needs.
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from corecast import api

TURNS, SMALL, LARGE, INVENTORY = 3, 5, 300, 500
CORECAST = str(Path(sys.executable).with_name("corecast"))


def seconds(call: Callable[[], object]) -> float:
    times = []
    for _ in range(TURNS):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return float(np.median(times))


def write_inputs(results: Path, folder: Path) -> None:
    rng = np.random.default_rng(0)
    for key in ("cpu", "instance"):
        known = api.rank(like="compress-parallel", cloud=key == "instance", results=results)
        for count in (SMALL, LARGE):
            rows = known.sample(count, random_state=rng)
            rows["seconds"] = rng.lognormal(0, 0.1, count) * 100 / rows["estimate"]
            rows[[key, "seconds"]].to_csv(folder / f"{key}-{count}.csv", index=False)
    priced = known.dropna(subset="price_usd_per_hour").sample(INVENTORY, random_state=rng)
    priced[["instance"]].assign(count=10).to_csv(folder / "inventory.csv", index=False)


def questions(folder: Path) -> list[tuple[str, list[str], dict[str, Any]]]:
    """The function, its arguments and its keywords."""
    cpus, instances = (f"{folder}/{key}-{SMALL}.csv" for key in ("cpu", "instance"))
    pair = ["EPYC 7763", "Xeon 8490H"]
    return [
        ("workloads", [], {}),
        ("rank", [], {"like": "compile"}),
        *(("rank", [str(path)], {}) for path in sorted(folder.glob("*-*.csv"))),
        ("rank", [cpus], {"html": f"{folder}/page.html"}),
        ("rank", [cpus], {"plot": f"{folder}/plot.png"}),
        ("rank", [instances], {"demand": 500, "years": 3}),
        ("rank", [instances], {"current": f"{folder}/inventory.csv"}),
        ("compare", pair, {"measured": cpus}),
        ("plan", [], {"measured": cpus}),
        ("plan", [], {"measured": instances}),
        ("predict", pair, {"suite": "spec2017-rate"}),
    ]


if __name__ == "__main__":
    results = Path(sys.argv[1])
    run = partial(subprocess.run, check=True, capture_output=True)
    start_up = seconds(partial(run, [sys.executable, "-c", "import pandas"]))
    with tempfile.TemporaryDirectory() as folder:
        write_inputs(results, Path(folder))
        for name, arguments, keywords in questions(Path(folder)):
            options = [f"--{k.replace('current', 'from')}={v}" for k, v in keywords.items()]
            command = seconds(
                partial(run, [CORECAST, name, *arguments, *options, f"--results={results}"])
            )
            given = [arguments] if len(arguments) > 1 else arguments
            inside = seconds(partial(getattr(api, name), *given, **keywords, results=results))
            asked = " ".join([name, *arguments, *options]).replace(f"{folder}/", "")
            print(f"{asked}: {command:.2f} s, x{command / start_up:.1f}; api {inside:.2f} s")
