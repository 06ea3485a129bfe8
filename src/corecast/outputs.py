"""Telling corecast's own files from the user's.

Every folder that corecast fills holds a hidden marker, a JSON object whose `outputs` are the names
in that folder that it wrote. `corecast phases` maps each to its hash, so that it can tell an edit.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from corecast.errors import InputError
from corecast.paths import file_digest, write_text

MARKER = ".corecast.json"
STUDY_OUTPUTS = [
    *("report.html", "findings.txt", "advisor", "cpu", "data", "phases", "figures"),
    *("sources", "crawls", "synthetic", "logs", "benchmarks", "receipts", "checks", "earlier"),
]


def read_marker(folder: Path) -> dict[str, Any]:
    """Empty for a folder that is not corecast's."""
    with suppress(OSError, ValueError):
        marker = json.loads((folder / MARKER).read_bytes())
        if isinstance(marker, dict) and "outputs" in marker:
            return marker
    # A study that was copied without its hidden files, or that release 0.1 made.
    if (folder / "sources").is_dir() and folder.absolute().parent.name == "results":
        return {"outputs": STUDY_OUTPUTS, "synthetic": (folder / "synthetic").is_dir()}
    return {}


def write_marker(folder: Path, outputs: Any, **facts: Any) -> None:
    write_text(folder / MARKER, json.dumps({"outputs": outputs, **facts}))


@contextmanager
def replacing_own_files(folder: Path) -> Iterator[Path]:
    """Yield an empty folder, whose files then take the place of an earlier call's in `folder`."""
    folder.mkdir(parents=True, exist_ok=True)
    if not isinstance(earlier := read_marker(folder).get("outputs", {}), dict):
        raise InputError(f"{folder}: holds a study of the workflow. Write to another folder.")
    own = [
        path
        for path in folder.iterdir()
        if path.name in earlier and path.is_file() and file_digest(path) == earlier[path.name]
    ]
    with TemporaryDirectory(prefix=".", dir=folder) as staging:
        yield Path(staging)
        new = {path: folder / path.name for path in sorted(Path(staging).iterdir())}
        if taken := [path.name for path in new.values() if path.exists() and path not in own]:
            raise InputError(
                f"{folder}: corecast did not write {', '.join(taken)} there, or you have edited "
                "that since, so nothing was replaced. Move it away, or write to another folder."
            )
        for path in own:
            path.unlink()
        write_marker(folder, {path.name: file_digest(path) for path in new})
        for path, target in new.items():
            path.replace(target)
