"""`corecast phases`."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from corecast.cli.output import Format, wrapped
from corecast.cli.text_table import print_table
from corecast.errors import InputError
from corecast.phases.classifiers import CLASSIFIERS, DEFAULT_CLASSIFIER

if TYPE_CHECKING:
    from corecast.report.phase_result import Phases


def phases(
    trace: Annotated[
        Path,
        typer.Argument(
            help="A recording, perf.data, the output of perf script, perf stat -I, toplev or EMON, "
            "a table, or a folder of repeats; - is standard input."
        ),
    ],
    other: Annotated[
        Path | None, typer.Argument(help="The same of a later version, to compare with TRACE.")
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
    core: Annotated[
        str | None, typer.Option(help="Whose top-down formulas to use, such as neoverse-v2.")
    ] = None,
    fail_above: Annotated[
        str | None,
        typer.Option(help="Exit with 1 if OTHER is surely slower by more than this, such as 5%."),
    ] = None,
    export: Annotated[
        list[str] | None,
        typer.Option(
            help="Also write this format: perfetto, folded or speedscope; may be repeated."
        ),
    ] = None,
    output: Annotated[Format, typer.Option("--format", help="What to print.")] = Format.table,
) -> None:
    """Say where a program's time goes and why, or what changed between two versions."""
    from corecast import api
    from corecast.readers.traces.stacks.recorded import is_recording
    from corecast.report.phase_result import FILES

    with _apart_from_slowdowns() if fail_above is not None else nullcontext():
        found = api.phases(
            trace,
            other,
            classifier=classifier,
            count=count,
            horizon=horizon,
            labels=labels,
            core=core,
            fail_above=fail_above,
            export=export or (),
        )
        folder = out or Path(f"{'-vs-'.join(found.names)}-phases")
        outputs = {(folder / name).resolve() for name in FILES}
        for given in filter(None, (trace, other, labels)):
            if given.resolve() in outputs:
                raise InputError(
                    f"{given}: would be overwritten. Rename it, or give another --out."
                )
            if given.resolve() == folder.resolve() and given.is_dir() and not is_recording(given):
                raise InputError(f"{given}: must hold only traces. Give another --out.")
        found.write(folder)
    said = sys.stdout if output == Format.table else sys.stderr
    extra = "".join(f"{name}, " for name in found.exported)
    with suppress(BrokenPipeError):  # the verdict stands, even if nobody reads it
        print_phases(found, output)
        print(f"Wrote report.html, {extra}the figures and the tables to {folder}", file=said)
    if found.failed:
        raise typer.Exit(1)


@contextmanager
def _apart_from_slowdowns() -> Iterator[None]:
    """A gate's exit code 1 means a slowdown, so what is wrong with its input gets 2."""
    try:
        yield
    except (InputError, OSError) as error:
        print(f"corecast: error: {error}", file=sys.stderr)
        raise typer.Exit(2) from error


def print_phases(found: "Phases", output: Format) -> None:
    from corecast.tables import spreadsheet_safe

    if output == Format.json:
        print(json.dumps(found.summary(), indent=1))
    elif output == Format.csv:
        print(*map(wrapped, found.sections[0].before), sep="\n", file=sys.stderr)
        table = found.comparison if len(found.runs) > 1 else found.phases
        spreadsheet_safe(table).to_csv(sys.stdout, index=False, float_format="%.15g")
    else:
        for number, section in enumerate(found.sections):
            print(*[section.title] * bool(number), *map(wrapped, section.before), "", sep="\n")
            if len(section.table):
                print_table(section.table, section.numeric)
                print()
            print(*map(wrapped, section.after), sep="\n", end="\n\n" * bool(section.after))
