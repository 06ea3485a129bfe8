"""`corecast phases`."""

from pathlib import Path
from typing import Annotated

import typer

from corecast.errors import InputError
from corecast.phases.classifiers import CLASSIFIERS, DEFAULT_CLASSIFIER


def phases(
    trace: Annotated[
        Path,
        typer.Argument(help="perf stat -I output, EMON output or a table; - is standard input."),
    ],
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
    """Find a trace's phases, say how predictable they are, and write labels and a page."""
    if classifier not in CLASSIFIERS:
        raise InputError(f"--classifier: no {classifier!r}. Use one of {', '.join(CLASSIFIERS)}.")
    if count and (labels or classifier == "table"):
        raise InputError("--count does not apply to --labels or to the table classifier. Omit it.")

    from corecast.phases.samples import read_samples, require_studied
    from corecast.readers.input_file import InputFile

    source = InputFile(trace)
    if labels and source.is_standard_input and InputFile(labels).is_standard_input:
        raise InputError("The trace and --labels cannot both be standard input. Name a file.")
    selection = read_samples(trace, source.label)
    require_studied(selection, source.label)

    from corecast.phases.analysis import analyse
    from corecast.report import phase_page

    folder = out or Path(f"{source.name}-phases")
    outputs = {(folder / name).resolve() for name in phase_page.FILES}
    for given in filter(None, (trace, labels)):
        if given.resolve() in outputs:
            raise InputError(f"{given}: would be overwritten. Rename it, or give another --out.")

    analysis = analyse(selection, classifier, count, horizon, labels)
    for section in phase_page.sections(analysis):
        print(section.as_text())
    try:
        phase_page.write_outputs(analysis, source.name, folder)
    except OSError as error:
        problem = f"cannot be written to ({error.strerror}). Give another --out."
        raise InputError(f"{folder}: {problem}") from error
    print(f"Wrote report.html, labels.csv, phases.csv and forecast.csv to {folder}")
