"""The offline example: seeded, synthetic files in the formats that real data comes in."""

from collections.abc import Callable
from pathlib import Path

from corecast.errors import InputError
from corecast.outputs import atomic
from corecast.registry import load

GENERATORS = {
    "": "corecast.example.cpus",
    "traces": "corecast.example.traces",
    "cloud": "corecast.example.instances",
}
"""By folder, modules whose `FILES` maps a file's name to a function that returns its text."""


def generator_of(name: str) -> str:
    return GENERATORS.get(name.rpartition("/")[0], GENERATORS[""])


def write_example(name: str, path: str | Path) -> None:
    files: dict[str, Callable[[], str]] = load(f"{generator_of(name)}:FILES")
    if name not in files:
        raise InputError(f"The example has no file {name}. It has: {', '.join(files)}.")
    with atomic(path) as partial:
        partial.write_text(files[name](), encoding="utf-8")
