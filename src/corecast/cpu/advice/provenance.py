"""What an advisor was built from, and whether that has changed since.

The record is a JSON object. `tables` has the SHA-256 of each data table, by its path below the
results folder. `files` has the hash, size and time of each of the user's own files, by its path
from the folder of the run, and `patterns` is how the config named those.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from corecast.errors import InputError
from corecast.paths import file_digest, file_stamp
from corecast.rerun import run_folder
from corecast.sources.local import expand
from corecast.sources.manifest import Entry


def record(
    results: Path, tables: Iterable[str], entries: Iterable[Entry], patterns: list[str]
) -> dict[str, Any]:
    local = (entry for entry in entries if entry.path == entry.origin)
    return {
        "tables": {str(Path(path).relative_to(results)): file_digest(path) for path in tables},
        "files": {entry.path: [entry.sha256, *_stamp_if_as_read(entry)] for entry in local},
        "patterns": patterns,
    }


def changes(results: Path, built_from: dict[str, Any]) -> Iterator[str]:
    """What is no longer as it was. An advisor that has been moved without its data has none."""
    run, now = run_folder(results) or results.resolve().parent.parent, set()
    for pattern in built_from.get("patterns", []):
        with suppress(InputError):
            now |= set(map(Path, expand(pattern, run)))
    before = {run / name: (name, facts) for name, facts in built_from.get("files", {}).items()}
    for path, (name, (digest, *stamp)) in before.items():
        if path in now and file_stamp(path) != stamp and file_digest(path) != digest:
            yield f"{name} has changed"
        elif now and path not in now:
            yield f"{name} is gone"
    for path in sorted(now - set(before)):
        yield f"{path.name} is new"
    for name, digest in built_from.get("tables", {}).items():
        if (results / name).is_file() and file_digest(results / name) != digest:
            yield f"{name} has changed"


def _stamp_if_as_read(entry: Entry) -> list[int]:
    """A stamp spares reading a file that nobody has written to. One saved since gets none."""
    stamp = file_stamp(entry.path)
    with suppress(InputError):
        return stamp if file_digest(entry.path) == entry.sha256 else []
    return []
