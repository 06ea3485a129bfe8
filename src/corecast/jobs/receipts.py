"""What each finished job was made from, kept beside the results so that it travels with them.

Snakemake's own records are in .snakemake/, and without them it takes every output for current.
"""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from corecast.outputs import write_text
from corecast.paths import file_digest

_FOR_PROGRAMS = (".parquet", ".json", ".npz")
"""A change to such an output is damage. Users may well edit the others."""

_digest_once = cache(file_digest)


class Receipt:
    def __init__(self, log: str) -> None:
        """That of the job which logs to results/NAME/logs/JOB.log."""
        results, name, _, *job = Path(log).with_suffix(".json").parts
        self.path = Path(results, name, "receipts", *job)

    def write(self, spec: str, inputs: Iterable[str], outputs: Iterable[str]) -> None:
        write_text(self.path, json.dumps(_contents(spec, inputs, outputs, file_digest)))

    def matches(self, spec: str, inputs: Iterable[str], outputs: Iterable[str]) -> bool:
        """A file that is gone does not count: Snakemake makes it again when it is needed."""
        with suppress(OSError, ValueError, KeyError, TypeError):
            stored = json.loads(self.path.read_bytes())
            now = _contents(spec, inputs, outputs, _digest_once)
            same = all(stored["files"].get(path) == hash for path, hash in now["files"].items())
            return same and (stored["spec"], stored["inputs"]) == (spec, now["inputs"])
        return False


def _contents(
    spec: str, inputs: Iterable[str], outputs: Iterable[str], digest: Callable[[Path], str]
) -> dict:
    inputs = sorted(map(str, inputs))
    files = [*_files(inputs), *(path for path in _files(outputs) if path.suffix in _FOR_PROGRAMS)]
    return {"spec": spec, "inputs": inputs, "files": {str(path): digest(path) for path in files}}


def _files(paths: Iterable[str]) -> Iterator[Path]:
    for path in (Path(str(path)) for path in paths):
        inside = path.glob("[!.]*") if path.is_dir() else [path]
        yield from (file for file in inside if file.is_file())
