"""Recognising a file by its content, and reading it."""

from collections.abc import Iterator
from pathlib import Path

from corecast.readers.base import Format, Kind, NoTimeSeriesError, Reading, UnusableFileError
from corecast.readers.input_file import InputFile
from corecast.registry import load

_HOLDS: dict[Kind, str] = {
    "traces": "a counter trace",
    "results": "benchmark results",
    "catalogs": "a CPU catalog",
}
# Results come by the thousand, and only a trace may follow pages of a program's output.
_SEARCHED: dict[Kind | None, int] = {None: 20_000, "traces": 20_000}
_SEARCHED |= {"results": 1500, "catalogs": 1500}


def read_file(path: str | Path, kind: Kind, label: str | None = None) -> Reading:
    """Read a file that must hold `kind`. Messages call it `label`, or by its path."""
    file = InputFile(path, label)
    return recognise(file, kind).read(file)


def recognise(file: InputFile, kind: Kind | None = None) -> Format:
    if not file.head_bytes.strip():
        raise UnusableFileError(file, "is empty. Save or record it again.")
    # Asked first, as such a file can pass for a table of counts or of benchmarks.
    if cause := load("corecast.readers.traces.neighbours:refusal")(file, _SEARCHED[kind]):
        raise NoTimeSeriesError(file, cause)
    found = next((format for format in _formats(kind) if format.recognises(file)), None)
    if found is None:
        known = ", ".join(f.name for f in _formats(kind) if kind in (None, f.kind))
        raise UnusableFileError(
            file,
            "is in no format that corecast knows. If it is your own table, check the names of its "
            f"columns (results and catalogs need `cpu`). The formats are: {known}.",
        )
    if kind not in (None, found.kind):
        raise UnusableFileError(
            file,
            f"holds {_HOLDS[found.kind]} ({found.name}), where {_HOLDS[kind or found.kind]} "
            "belongs. Name it under the right key of the config, or give another file.",
        )
    return found


def _formats(first: Kind | None) -> Iterator[Format]:
    # Loaded by name, so that a change to a trace reader reruns no CPU job.
    for kind in sorted(_HOLDS, key=lambda kind: kind != first):
        yield from load(f"corecast.readers.{kind}:FORMATS")
