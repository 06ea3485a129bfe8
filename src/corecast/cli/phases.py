"""`corecast phases`."""

from pathlib import Path
from textwrap import fill
from typing import Annotated

import typer

from corecast.cli.text_table import print_table
from corecast.errors import InputError
from corecast.phases.classifiers import CLASSIFIERS, DEFAULT_CLASSIFIER


def phases(
    trace: Annotated[
        Path,
        typer.Argument(help="perf stat -I output, EMON output or a table; - is standard input."),
    ],
    other: Annotated[
        Path | None, typer.Argument(help="A later run of the program, to compare with TRACE.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(help="Folder to write to.  [default: ./TRACE-phases]")
    ] = None,
    classifier: Annotated[
        str, typer.Option(help=f"One of {', '.join(CLASSIFIERS)}.")
    ] = DEFAULT_CLASSIFIER,
    count: Annotated[
        int | None, typer.Option(min=2, max=32, help="Number of phases, instead of a search.")
    ] = None,
    horizon: Annotated[int, typer.Option(min=1, max=100, help="Samples to forecast.")] = 20,
    labels: Annotated[
        Path | None, typer.Option(help="Your own labels (interval, phase), not a classifier's.")
    ] = None,
) -> None:
    """Say where a program is slow, why, and what comes next; or what changed between two runs."""
    from corecast import api
    from corecast.report.phase_result import FILES

    found = api.phases(
        trace, other, classifier=classifier, count=count, horizon=horizon, labels=labels
    )
    folder = out or Path(f"{'-vs-'.join(found.names)}-phases")
    outputs = {(folder / name).resolve() for name in FILES}
    for given in filter(None, (trace, other, labels)):
        if given.resolve() in outputs:
            raise InputError(f"{given}: would be overwritten. Rename it, or give another --out.")

    found.write(folder)
    for section in found.sections:
        print(section.title, *map(_wrapped, section.before), "", sep="\n")
        if len(section.table):
            print_table(section.table, section.numeric)
            print()
        print(*map(_wrapped, section.after), sep="\n", end="\n\n" * bool(section.after))
    print(f"Wrote report.html, the figures and the tables to {folder}")


def _wrapped(text: str) -> str:
    return fill("".join(c if c.isprintable() else " " for c in text), 100, break_on_hyphens=False)
