"""`corecast measure`."""

import re
import shlex
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from corecast import api
from corecast.cli import answers
from corecast.cli import options as o
from corecast.cli.environment import restore_the_environment
from corecast.cli.output import Format, show, wrapped
from corecast.errors import InputError
from corecast.report.numbers import counted

if TYPE_CHECKING:
    import pandas as pd

    from corecast.api.measuring import Progress

_ROWS, _SUGGESTED = 5, 2


def measure(
    command: Annotated[
        list[str],
        Argument(metavar="-- COMMAND...", help="{cores} in it becomes each run's number."),
    ],
    runs: Annotated[
        int | None, Option(min=1, help="Runs of each size; by default until the noise is 1%.")
    ] = None,
    cores: Annotated[
        str | None, Option(metavar="1,2,4", help="The sizes; by default a few up to all.")
    ] = None,
    prepare: Annotated[
        str | None, Option(metavar="CMD", help="A shell command before each run, not timed.")
    ] = None,
    host: Annotated[
        list[str] | None, Option(metavar="NAME", help="Measure there, over ssh; may be repeated.")
    ] = None,
    out: Annotated[Path, Option(help="The table to append to.")] = Path("runs.csv"),
    max_time: Annotated[
        float, Option(metavar="SECONDS", help="Start no run that would end later.")
    ] = 120,
    results: o.Results = None,
) -> None:
    """Time a command on several numbers of cores, and rank machines for it."""
    from corecast.report.sweeps import summary

    if cores is not None and not re.fullmatch(r" *\d{1,6} *(, *\d{1,6} *)*", cores):
        raise InputError(f"--cores is {cores!r}. Write whole numbers, such as 1,2,4.")
    measuring = api.measure  # which loads the libraries that the changes are for
    restore_the_environment()
    with _bars() as progress:
        measured = measuring(
            command,
            runs=runs,
            cores=[int(count) for count in cores.split(",")] if cores else (),
            prepare=prepare,
            host=host or (),
            out=out,
            max_time=max_time,
            results=results,
            progress=progress,
        )
    show(summary(measured), Format.table)
    print(f"\nAdded {counted(len(measured), 'run')} to {out}.\n")
    try:
        ranking = api.rank(out, workload={measured["workload"][0]: 1}, results=results)
    except InputError as error:  # the measuring itself went well
        print(wrapped(str(error)))
        return
    show(answers.first_rows(ranking, _ROWS), Format.table)
    if ranking["supported"][0]:
        _what_next(measured, out, results)


def _what_next(measured: "pd.DataFrame", out: Path, results: Path | None) -> None:
    from corecast.cpu.advice.usage import MemoryNeed
    from corecast.report.sweeps import suggestion

    words = ["corecast", "rank", str(out), *["--results", str(results)] * bool(results)]
    words += ["--workload", measured["workload"][0]] * measured.attrs["has_other_commands"]
    print(f"\nFor the best value: {shlex.join(words)} --by dollar")
    need = MemoryNeed.of(measured.rename(columns={"threads": "enabled_threads"}))
    filters = api.Filters(min_memory=need.on(measured["threads"]).max() if need else None)
    with suppress(InputError):  # an advisor may know no instances, or none with that memory
        plan = api.plan(_SUGGESTED, measured=out, filters=filters, cloud=True, results=results)
        print(wrapped(suggestion(plan)))


@contextmanager
def _bars() -> Iterator["Progress"]:
    """One for each host, on a terminal. They move with the clock, since runs may be long."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskID, TextColumn, TimeElapsedColumn

    console, tasks = Console(stderr=True), dict[str | None, TaskID]()
    label = TextColumn("{task.description}", markup=False)
    rest = TextColumn("of about {task.total:.0f} s")
    columns = label, BarColumn(), TimeElapsedColumn(), rest
    bars = Progress(
        *columns,
        console=console,
        transient=True,
        refresh_per_second=1,
        disable=not console.is_terminal,
    )

    def progress(host: str | None, threads: int, spent: float, expected: float) -> None:
        bars.start()  # only now, as ssh may have had questions
        if host not in tasks:
            tasks[host] = bars.add_task("", total=0)
        text = f"{host or 'Timing'} on {counted(threads, 'thread')}"
        bars.update(
            tasks[host],
            description=text,
            completed=spent,
            total=max(expected, spent + 1),
            refresh=True,
        )

    try:
        yield progress
    finally:
        bars.stop()
