"""What `measure` found, in words."""

from math import inf
from statistics import median

import pandas as pd

from corecast.cpu.advice.usage import LOADED
from corecast.cpu.measuring.sweep import NOISE, Sweep, noise
from corecast.cpu.measuring.table import RunsTable
from corecast.report.numbers import counted, dollars, number

_SHORT_SECONDS = 0.02
"""In a shorter run, starting the process is a notable part of the time."""
_NOISY, _CHANGED = 3 * NOISE, 1.15


def machine(sweep: Sweep) -> str:
    found = sweep.machine
    size = found.size(len(found.cpus))
    parts = [counted(size["sockets"], "socket")] * (size["sockets"] > 1)
    small = len({cpu.core for cpu in found.cpus if cpu.is_small})
    parts.append(counted(size["cores"], "core") + f" ({small} of them small)" * bool(small))
    parts += [counted(size["threads"], "thread")] * (size["threads"] > size["cores"])
    limits = [f"{len(found.cpus)} of the machine's {found.online} CPUs"] * (
        len(found.cpus) < found.online
    )
    limits += [f"the time of {found.quota:g} CPUs"] * (found.quota < len(found.cpus))
    limits += [f"{found.memory_limit_gb:.3g} GB"] * (found.memory_limit_gb < inf)
    name = f"{found.instance} ({found.cpu})" if found.instance else found.cpu
    text = f"{sweep.link.host or 'This machine'}: {name}, with {', '.join(parts)}."
    return text + f" It may use {' and '.join(limits)}." * bool(limits)


def remarks(sweep: Sweep, table: RunsTable) -> list[str]:
    done, said = {size: runs for size, runs in sweep.runs.items() if runs}, []
    every = [(size, run) for size, runs in done.items() for run in runs]
    loads = [sweep.other_load(size, run) for size, run in every]
    if loaded := [load for load in loads if load > LOADED]:
        said.append(
            f"Other load took up to {max(loaded):.0%} of the CPUs during {len(loaded)} of "
            f"{counted(len(loads), 'run')}. Such runs count only where a size has no others."
        )
    if skipped := sorted(set(sweep.runs) - set(done)):
        sizes = ",".join(map(str, skipped))
        said.append(f"The time did not suffice for every size. To add the rest: --cores {sizes}")
    if (worst := max(noise(runs) for runs in done.values())) > _NOISY:
        said.append(f"The times are still uncertain by {worst:.0%}. Measure again to add runs.")
    if min(run.seconds for _, run in every) < _SHORT_SECONDS:
        said.append("Runs this short mostly time the start of a process. Give it more work.")
    if any(run.left_running for _, run in every):
        said.append("The command left processes running. They were ended after each run.")
    size, name = max(done), sweep.job.name
    own = (sweep.machine.cpu, sweep.machine.instance or "", str(size), name)
    keys = ("cpu", "instance", "threads", "workload")
    before = [row["seconds"] for row in table.earlier if tuple(map(row.get, keys)) == own]
    old = pd.to_numeric(pd.Series(before, dtype=str), errors="coerce").median()
    if (
        not 1 / _CHANGED < (new := median(run.seconds for run in done[size])) / old < _CHANGED
        and old > 0
    ):
        said.append(
            f"Earlier runs in {table.path} took {number(old)} s where these took {number(new)} s, "
            "and all count as repeats. If the program has changed, remove them or use a new --out."
        )
    return [f"{sweep.link.host}: {text}" if sweep.link.host else text for text in said]


def kept(table: RunsTable) -> list[str]:
    return [f"{table.path} has the {counted(len(table.added), 'run')} that ended well."] * bool(
        table.added
    )


def summary(runs: pd.DataFrame) -> pd.DataFrame:
    """A row for each host and size, with its medians."""
    runs = runs.assign(host=runs["host"].fillna(""), busy=runs["cpu_seconds"] / runs["seconds"])
    table = runs.groupby(["host", "threads"], as_index=False).agg(
        runs=("seconds", "size"),
        seconds=("seconds", "median"),
        fastest=("seconds", "min"),
        slowest=("seconds", "max"),
        busy_cpus=("busy", "median"),
        peak_memory_gb=("peak_memory_gb", "max"),
    )
    table.insert(
        6, "speedup", table.groupby("host")["seconds"].transform("first") / table["seconds"]
    )
    table.attrs = {
        "verdict": "",
        "understood": runs.attrs["machines"],
        "caveats": runs.attrs["remarks"],
        "remarks": [],
    }
    return table if table["host"].any() else table.drop(columns="host")


def suggestion(plan: pd.DataFrame) -> str:
    """Of a plan's instances."""
    named = [
        f"{row.instance} ({row.provider}, {row.cpu}, "
        + (
            f"{dollars(row.price_usd_per_hour)} an hour)"
            if row.price_usd_per_hour > 0
            else "no price known)"
        )
        for row in plan.itertuples()
    ]
    return (
        f"To learn most, rent {' and '.join(named)}. Copy the program there, and repeat this "
        "command with --host for each."
    )
