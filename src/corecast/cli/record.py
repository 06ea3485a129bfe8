"""`corecast record`."""

import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from corecast import api
from corecast.cli.environment import restore_the_environment
from corecast.cli.output import Format
from corecast.cli.phases import print_phases


def record(
    command: Annotated[
        list[str] | None, Argument(metavar="-- COMMAND...", help="The program to run.")
    ] = None,
    pid: Annotated[
        int | None, Option(min=1, help="Record this process instead, until it ends or Ctrl-C.")
    ] = None,
    seconds: Annotated[float | None, Option(help="With --pid, stop after this time.")] = None,
    runs: Annotated[int, Option(help="How often to run the command; 5 for a comparison.")] = 1,
    out: Annotated[
        Path | None, Option(help="Folder to write to.  [default: a new PROGRAM-recording]")
    ] = None,
    call_graph: Annotated[
        str | None, Option(help="How perf finds the callers: dwarf, fp or lbr.  [default: chosen]")
    ] = None,
) -> None:
    """Record a program with Linux perf, and say which code runs in each of its phases."""
    recording = api.record  # which loads the libraries that the changes are for
    restore_the_environment()
    if pid and not (command or seconds):
        print(f"Recording process {pid} until it ends, or until Ctrl-C.", file=sys.stderr)
    found = recording(
        command or (), pid=pid, seconds=seconds, runs=runs, out=out, call_graph=call_graph
    )
    with suppress(BrokenPipeError):  # the exit code is still the command's
        print_phases(found, Format.table)
        print(f"Wrote the recording, report.html, the figures and the tables to {found.folder}")
    if (done := found.runs[0].repeats) < runs:
        print(f"Ctrl-C ended the recording, which has {done} of the {runs} runs.", file=sys.stderr)
        raise Exit(130)
    if found.exit_code:
        raise Exit(found.exit_code)
