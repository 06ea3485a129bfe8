"""Each rule's time and memory in a run from an empty folder, and how it would fill 16 cores.

uv run python benchmarks/critical_path.py .snakemake/log/FIRST_RUN.snakemake.log
"""

import heapq
import re
import sys
from functools import cache
from pathlib import Path

import pandas as pd

CORES = 16


def recorded(log: Path) -> pd.DataFrame:
    """A row for each job, with the jobs that it `needs`."""
    rows, maker = {}, dict[str, str]()
    for block in re.split(r"rule \w+:\n", log.read_text(encoding="utf-8")):
        said = dict(re.findall(r"^    (input|output|benchmark): (.*)", block, re.M))
        if "benchmark" in said:
            job = said["benchmark"].partition("/benchmarks/")[2].removesuffix(".tsv")
            used = pd.read_csv(log.parents[2] / said["benchmark"], sep="\t", na_values="-").iloc[0]
            needs = {maker[path] for path in said.get("input", "").split(", ") if path}
            rows[job] = {"s": used["s"], "mb": used["max_rss"], "needs": needs}
            maker |= dict.fromkeys(said["output"].split(", "), job)
    return pd.DataFrame.from_dict(rows, orient="index")


def critical_path(jobs: pd.DataFrame) -> list[str]:
    @cache
    def longest_to(job: str) -> tuple[float, list[str]]:
        seconds, path = max(map(longest_to, jobs["needs"][job]), default=(0, []))
        return seconds + jobs["s"][job], [*path, job]

    return max(map(longest_to, jobs.index))[1]


def simulated_s(jobs: pd.DataFrame, cores: int) -> float:
    """A free core takes any job that is ready, in the order of their names."""
    waiting, done, now = dict(jobs["needs"].sort_index()), set[str](), 0.0
    running: list[tuple[float, str]] = []
    while waiting or running:
        for job in [job for job in waiting if waiting[job] <= done][: cores - len(running)]:
            heapq.heappush(running, (now + jobs["s"][job], job))
            del waiting[job]
        now, finished = heapq.heappop(running)
        done.add(finished)
    return now


if __name__ == "__main__":
    table = recorded(Path(sys.argv[1]))
    rules = table.groupby(table.index.str.replace(r"/.*", "", regex=True))
    sizes = rules.agg(jobs=("s", "size"), s=("s", "sum"), longest_s=("s", "max"), mb=("mb", "max"))
    print(sizes.sort_values("s", ascending=False).round().to_string())
    path = table["s"][critical_path(table)]
    print(f"\nCritical path, {path.sum():.0f} s:\n{path.round().to_string()}")
    total, wall = table["s"].sum(), simulated_s(table, CORES)
    print(f"\n{total:.0f} s of jobs take {wall:.0f} s on {CORES} cores: {total / wall:.1f} busy")
