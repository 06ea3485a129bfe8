"""Timing a command, here or on other machines."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from corecast.api import advisors
from corecast.api.arguments import checked
from corecast.cpu.advice.market import Market
from corecast.cpu.measuring.machine import Machine, detect
from corecast.cpu.measuring.sweep import Job, Sweep
from corecast.cpu.measuring.table import COLUMNS, RunsTable
from corecast.errors import InputError
from corecast.report import sweeps as words
from corecast.running.link import Link

Progress = Callable[[str | None, int, float, float], None]
_MOST_HOSTS = 64


@checked
def measure(
    command: Sequence[str],
    *,
    runs: int | None = None,
    cores: Sequence[int] | int = (),
    prepare: str | None = None,
    host: Sequence[str] | str = (),
    out: str | Path = "runs.csv",
    max_time: float = 120,
    results: str | Path | None = None,
    progress: Progress | None = None,
) -> pd.DataFrame:
    """Time a command on several numbers of cores, and append each run to a table.

    Args:
        command: A program and its arguments, in which `{cores}` becomes each run's number of cores.
        runs: The runs of each size. By default there are 3 to 50, until the median is known to 1%.
        cores: The numbers of logical CPUs. By default a few, from 1 up to all.
        prepare: A shell command to run before each run, which is not timed.
        host: Machines to measure on over ssh, in place of this one.
        out: The CSV file to append to.
        max_time: The seconds after which no further run should end.
        results: The study whose advisor knows the machines' names, if there is one.
        progress: Is called before each run with the host, the threads, the seconds spent so far and
            those expected in all.

    Returns:
        A row for each of this call's runs, which `rank` takes as its measurements.

    Raises:
        InputError: If the command cannot be started or fails, or a host cannot be reached. Other
            hosts finish first, and all finished runs are in `out`.
    """
    job = Job(list(command), prepare, sorted(map(int, np.unique(cores))), runs, max_time)
    named = [host] if isinstance(host, str) else host
    hosts: list[str | None] = [*dict.fromkeys(named)] if named else [None]
    _check(job, hosts)
    table, market = RunsTable(Path(out)), None
    with suppress(InputError):  # the runs are worth having without an advisor too
        market = advisors.open_advisor(results).advisor.market

    def timed(sweep: Sweep) -> None:
        tell = partial(progress, sweep.link.host) if progress else lambda *_: None
        for threads, run in sweep.timed(tell):
            table.add(sweep, threads, run)

    # The links close first, which ends the runs that the threads wait for.
    with ThreadPoolExecutor(len(hosts)) as pool, ExitStack() as links:
        # One at a time, since ssh may ask for a password.
        linked = [links.enter_context(closing(Link(name))) for name in hosts]
        sweeps = [Sweep(link, _as_known(detect(link.read), market), job) for link in linked]
        errors = [future.exception() for future in [pool.submit(timed, one) for one in sweeps]]
    if failures := [error for error in errors if error]:
        if bug := next((error for error in failures if not isinstance(error, InputError)), None):
            raise bug
        raise InputError("\n".join([*map(str, failures), *words.kept(table)]))
    found = pd.DataFrame(table.added, columns=COLUMNS)
    found.attrs = {
        "machines": list(map(words.machine, sweeps)),
        "remarks": [text for sweep in sweeps for text in words.remarks(sweep, table)],
        "has_other_commands": any(row["workload"] != job.name for row in table.earlier),
    }
    return found


def _check(job: Job, hosts: Sequence[str | None]) -> None:
    if not job.command or any("\0" in word for word in (*job.command, job.prepare or "")):
        raise InputError("Give a command, as in: corecast measure -- make -j{cores}")
    for option, least in (("--runs", job.runs), ("--cores", min(job.cores, default=None))):
        if least is not None and least < 1:
            raise InputError(f"{option} is {least}. Give 1 or more.")
    if not job.max_time > 0:
        raise InputError(f"--max-time is {job.max_time}. Give the seconds that measuring may take.")
    if len(hosts) > _MOST_HOSTS or "" in hosts:
        raise InputError(f"--host takes the names of up to {_MOST_HOSTS} machines.")


def _as_known(machine: Machine, market: Market | None) -> Machine:
    """What is newer than the advisor's catalogs goes by its CPU, or by that CPU's generation."""
    if market is None:
        return machine
    instances, cpu = market.instance_index, machine.cpu
    if machine.microarchitecture and not (
        "(" in cpu or market.cpu_index.matches(cpu) or instances.run_on(cpu)
    ):
        cpu = f"{cpu} ({machine.microarchitecture})"
    is_listed = machine.instance and instances.matches(machine.instance)
    return replace(machine, cpu=cpu, instance=machine.instance if is_listed else None)
