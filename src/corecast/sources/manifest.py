"""The list of files that a job reads, with where each came from."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from datetime import date
from pathlib import Path

from corecast.errors import InputError
from corecast.outputs import WriteError, read_marker, write_marker, write_text
from corecast.paths import file_digest


@dataclass(frozen=True)
class Entry:
    path: str
    origin: str  # the path or URL that the user knows the file by
    sha256: str
    retrieved: str  # ISO date of the download, or of a local file's last change
    credit: str = ""
    synthetic: bool = False
    member: str = ""  # where `path` is the archive of a git source, the file in it


def describe(path: str | Path, origin: str, credit: str = "", synthetic: bool = False) -> Entry:
    retrieved = date.fromtimestamp(Path(path).stat().st_mtime).isoformat()
    return Entry(str(path), origin, file_digest(path), retrieved, credit, synthetic)


@contextmanager
def cache_folder(path: str) -> Iterator[Path]:
    """The config's cache. A full or read-only disk inside the block becomes a message."""
    folder = Path(path).expanduser()
    try:
        yield folder
    except (OSError, WriteError) as error:
        cause = error.error if isinstance(error, WriteError) else error
        raise InputError(
            f"{cause.filename or path}: cannot be used ({cause.strerror}). "
            "Make room, or set `cache` in the config to a folder that you can write to."
        ) from error
    finally:
        with suppress(OSError, WriteError):  # a cache that is complete may be read-only
            if folder.is_dir() and not read_marker(folder):
                write_marker(folder, ["downloads", "git", "pages"])


def write_manifest(entries: Iterable[Entry], path: str | Path) -> None:
    write_text(path, json.dumps([asdict(entry) for entry in entries], indent=1))


def read_manifest(path: str | Path) -> list[Entry]:
    return [Entry(**entry) for entry in json.loads(Path(path).read_text(encoding="utf-8"))]
