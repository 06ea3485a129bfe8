"""`corecast watch`."""

import json
import os
import sys
from contextlib import suppress
from typing import Annotated

import typer

from corecast.errors import InputError


def watch(
    horizon: Annotated[int, typer.Option(min=1, max=100, help="Samples to forecast.")] = 20,
) -> None:
    """Read perf stat -I on standard input, and print each interval's phase and forecast as JSON."""
    if os.isatty(0):
        raise InputError(
            "watch reads a pipe, as in: perf stat -I 100 -x, -e task-clock,page-faults,cycles,"
            "instructions PROGRAM 2>&1 >/dev/null | corecast watch"
        )
    from corecast.phases.online.watcher import Watcher
    from corecast.readers.input_file import InputFile
    from corecast.readers.traces.perf.live import live_intervals

    watcher, remarks = Watcher(horizon), list[str]()
    with suppress(BrokenPipeError):  # `head` has what it wants
        for intervals in live_intervals(InputFile("-"), 0, remarks):
            print("\n".join(map(json.dumps, watcher.records(intervals))), flush=True)
    for remark in remarks:
        print(remark, file=sys.stderr)
