"""What each finished job was made from, kept beside the results so that it travels with them.

Snakemake's own records are in .snakemake/, and without them it takes every output for current.
"""

import json
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from corecast.outputs import MARKER, is_as_written, write_text, written_in
from corecast.paths import file_digest

_FOR_PROGRAMS = (".parquet", ".json", ".npz")
"""A change to such an output is damage. Users may well edit the others."""

_digest_once = cache(file_digest)


class Receipt:
    """`files` has the hashes that must stay as they are, and `written` those of all outputs."""

    def __init__(self, path: Path) -> None:
        self.path = path

    @classmethod
    def of_log(cls, log: str) -> "Receipt":
        """That of the job which logs to results/NAME/logs/JOB.log."""
        results, name, _, *job = Path(log).with_suffix(".json").parts
        return cls(Path(results, name, "receipts", *job))

    def write_unfinished(self, written: Mapping[str, str]) -> None:
        """This matches no job, but what a failed or killed one leaves is known as corecast's."""
        write_text(self.path, json.dumps({"files": {}, "written": written}))

    def write(
        self, spec: str, inputs: Iterable[str], read: Mapping[str, str], outputs: Iterable[str]
    ) -> None:
        """`read` has the hashes of the inputs' files as the job found them."""
        early = self.hashes()  # the user may have edited an output already
        written = {p: early.get(p) or file_digest(p) for p in map(str, files_in(outputs))}
        files = {**read, **{p: h for p, h in written.items() if p.endswith(_FOR_PROGRAMS)}}
        contents = {"spec": spec, "inputs": sorted(map(str, inputs)), "files": files}
        write_text(self.path, json.dumps(contents | {"written": written}))

    def matches(self, spec: str, inputs: Iterable[str], outputs: Iterable[str]) -> bool:
        """An output that is gone does not count: Snakemake makes it again when it is needed.

        It cannot see that a file is gone from a folder, so that counts.
        """
        inputs, outputs = sorted(map(str, inputs)), list(map(str, outputs))
        folders = [folder for folder in map(Path, outputs) if folder.is_dir()]
        files = [*files_in(inputs), *(p for p in files_in(outputs) if p.suffix in _FOR_PROGRAMS)]
        stored = self._stored()
        return (
            (stored.get("spec"), stored.get("inputs")) == (spec, inputs)
            and all(path.is_file() for folder in folders for path in _inside(folder))
            and all(stored["files"].get(str(path)) == _digest_once(path) for path in files)
        )

    def hashes(self) -> dict[str, str]:
        """Of the files as corecast made them. Earlier releases noted only those for programs."""
        stored = self._stored()
        return stored.get("written", stored.get("files", {}))

    def others_among(self, files: Iterable[str]) -> list[Path]:
        """Those that exist, and are not known to be as the job wrote them."""
        hashes, present = self.hashes(), map(Path, filter(os.path.lexists, map(str, files)))
        return [p for p in present if not (_is_a_flag(p) or is_as_written(p, hashes.get(str(p))))]

    def _stored(self) -> dict[str, Any]:
        with suppress(OSError, ValueError, KeyError, TypeError):
            stored = json.loads(self.path.read_bytes())
            if isinstance(stored["files"], dict):
                return stored
        return {}


def spec_of(params: Mapping[str, Any]) -> str:
    """A job's params as one text. Snakemake compares their values without their names."""
    return json.dumps(dict(params.items()), sort_keys=True)


def files_in(paths: Iterable[str]) -> Iterator[Path]:
    """Of a folder, only corecast's files count."""
    for path in (Path(str(path)) for path in paths):
        yield from filter(Path.is_file, _inside(path) if path.is_dir() else [path])


def _inside(folder: Path) -> list[Path]:
    return [folder / MARKER, *written_in(folder)]


def _is_a_flag(path: Path) -> bool:
    """Snakemake makes these, after the job has ended."""
    return path.parent.name == "checks" and path.is_file() and not path.stat().st_size
