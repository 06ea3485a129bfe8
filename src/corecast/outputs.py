"""The one way to write: whole or not at all, and never over what corecast did not write.

A file that the user names carries its own hash. A folder holds a hidden marker, a JSON object whose
`outputs` are the names in it that corecast wrote: with their hashes, or for a study and a cache as
a list. A study's receipts have the hashes of its files.
"""

import errno
import hashlib
import json
import os
import stat
import uuid
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import Any

from corecast.errors import InputError
from corecast.paths import file_digest

MARKER = ".corecast.json"
STUDY_OUTPUTS = [
    *("report.html", "findings.txt", "advisor", "cpu", "data", "phases", "figures"),
    *("sources", "crawls", "synthetic", "logs", "benchmarks", "receipts", "checks", "earlier"),
]
NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
NOT_ALLOWED = (errno.EACCES, errno.EPERM, errno.EROFS)
NO_FOLDER = (errno.ENOTDIR, errno.EEXIST)
_PNG_START, _PNG_END = b"\x89PNG\r\n\x1a\n", b"\0\0\0\0IEND\xaeB`\x82"
_LONGEST_MARK = 200
BEFORE_REPLACING: list[Callable[[Path, Path], None]] = []
"""`atomic` calls each with the finished file and its place. A job guards its outputs so."""


class WriteError(InputError):
    def __init__(self, place: str | Path, error: OSError) -> None:
        self.place, self.error = place, error
        super().__init__(place, error)

    def __str__(self) -> str:
        # Arrow puts a paragraph of its own in `strerror`.
        cause = os.strerror(number) if (number := self.error.errno) else self.error
        remedy = "Check the path."
        if number in NO_ROOM:
            remedy = "Make room on that disk, or write to another."
        elif number in NOT_ALLOWED:
            remedy = "Use a folder that you can write to."
        elif number in NO_FOLDER and (file := _file_on_the_way_to(Path(self.place))):
            cause, remedy = f"{file} is a file, not a folder", "Rename that file."
        return f"{self.place}: cannot be written to ({cause}). {remedy}"


def _file_on_the_way_to(place: Path) -> Path | None:
    there = next(filter(os.path.lexists, (place, *place.parents)), None)
    return None if there is None or there.is_dir() else there


@contextmanager
def writing_to(place: str | Path) -> Iterator[None]:
    """A full disk or a read-only folder inside the block becomes a message about `place`."""
    try:
        yield
    except OSError as error:
        if error.errno is None:  # a library's own, such as a time-out or a damaged archive
            raise
        raise WriteError(place, error) from error


@contextmanager
def atomic(path: str | Path) -> Iterator[Path]:
    """Yield a temporary path that replaces `path` only if the block finishes.

    This is for places that are known to be corecast's, such as a job's outputs and the cache.
    """
    target = Path(path)
    partial = target.with_name(f".{uuid.uuid4().hex}.part")
    with writing_to(path):
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield partial
            for guard in BEFORE_REPLACING:
                guard(partial, target)
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)


def write_text(path: str | Path, text: str) -> None:
    with atomic(path) as partial:
        partial.write_text(text, encoding="utf-8")


def check_writable(path: Path, size: int = 1) -> None:
    """Try out the folder `path`, or the nearest that exists above it, and leave no trace."""
    with writing_to(path):
        folder = next(place for place in (path, *path.parents) if os.path.lexists(place))
        with TemporaryFile(dir=folder) as probe:
            probe.write(os.urandom(size))  # which no file system can compress


def check_replaceable(path: Path) -> None:
    """Raise InputError unless `write_named` may write there."""
    with writing_to(path):
        try:
            path.lstat()
        except FileNotFoundError:
            return check_writable(path)
        if not path.is_file():
            raise InputError(f"{path}: is a folder, a device or a broken link. Name a file.")
        if not _has_its_mark(path):
            raise InputError(
                f"{path}: corecast did not write it, or it has been edited since, or it is from "
                "an earlier corecast, so it was not replaced. Move it away, or name another file."
            )
        if not path.stat().st_mode & stat.S_IWUSR:
            raise InputError(f"{path}: is write-protected. Move it away, or name another file.")
    return check_writable(path.resolve().parent)


def check_output(path: str | Path | None, what: str, *suffixes: str) -> None:
    """Before the work for a file that the user names, if any."""
    if path is not None:
        if Path(path).suffix.lower() not in suffixes:
            raise InputError(f"{path}: {what}. Give a name that ends in {suffixes[0]}.")
        check_replaceable(Path(path))


def write_named(path: Path, content: bytes) -> None:
    """Write a page, a PNG or a CSV file that the user has named, with a mark that shows an edit."""
    check_replaceable(path)
    with atomic(path.resolve() if path.is_symlink() else path) as partial:
        partial.write_bytes(_marked(content, path))


def _marked(content: bytes, path: Path) -> bytes:
    digest = hashlib.sha256(content).hexdigest().encode()
    if not (content.startswith(_PNG_START) and content.endswith(_PNG_END)):
        comment = b"# corecast %s\n" if path.suffix.lower() == ".csv" else b"<!-- corecast %s -->\n"
        return content + comment % digest
    text = b"corecast\0" + digest
    chunk = len(text).to_bytes(4) + b"tEXt" + text + zlib.crc32(b"tEXt" + text).to_bytes(4)
    return content.removesuffix(_PNG_END) + chunk + _PNG_END


def _has_its_mark(path: Path) -> bool:
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - _LONGEST_MARK))
        if b"corecast" not in file.read():  # spares reading a large file of the user's
            return False
    stored = path.read_bytes()
    start, end = (_PNG_START, _PNG_END) if stored.endswith(_PNG_END) else (b"", b"")
    size = len(_marked(start + end, path)) - len(start)
    return _marked(stored[:-size] + end, path) == stored


def read_marker(folder: Path) -> dict[str, Any]:
    """Empty for a folder that is not corecast's."""
    with suppress(OSError, ValueError):
        marker = json.loads((folder / MARKER).read_bytes())
        if isinstance(marker, dict) and isinstance(marker.get("outputs"), list | dict):
            return marker
    # A study that was copied without its hidden files, or that release 0.1 made.
    if os.path.isdir(folder / "sources") and folder.absolute().parent.name == "results":  # noqa: PTH112
        return {"outputs": STUDY_OUTPUTS, "synthetic": (folder / "synthetic").is_dir()}
    return {}


def write_marker(folder: Path, outputs: Any, **facts: Any) -> None:
    write_text(folder / MARKER, json.dumps({"outputs": outputs, **facts}))


def written_in(folder: Path) -> list[Path]:
    """What `replacing_own_files` last wrote there, whatever has become of it."""
    names = read_marker(folder).get("outputs", ())
    return [folder / name for name in sorted(names) if Path(name).name == name]


def own_files(folder: Path) -> list[Path]:
    """Those that are still as corecast wrote them."""
    hashes = read_marker(folder).get("outputs")
    if not isinstance(hashes, dict):
        return []
    return [path for path in written_in(folder) if is_as_written(path, hashes[path.name])]


def remove_own_files(folder: Path) -> None:
    """And the folder itself, unless something else is in it."""
    for path in own_files(folder) + [folder / MARKER] * bool(read_marker(folder)):
        path.unlink(missing_ok=True)
    with suppress(OSError):
        folder.rmdir()


def is_as_written(path: Path, digest: str | None) -> bool:
    return path.is_file() and not path.is_symlink() and file_digest(path) == digest


def check_own(folder: Path, names: Iterable[str]) -> None:
    """Before costly work, raise what `replacing_own_files` would raise for these files."""
    if taken := _taken(folder, names):
        _refuse(taken)


def _taken(folder: Path, names: Iterable[str]) -> list[Path]:
    own = own_files(folder) + [folder / MARKER] * bool(read_marker(folder))
    paths = (folder / name for name in (*names, MARKER))
    return [path for path in paths if os.path.lexists(path) and path not in own]


def _refuse(paths: list[Path]) -> None:
    raise InputError(
        f"{paths[0].parent}: corecast did not write {', '.join(path.name for path in paths)} "
        "there, or you have edited that since, so nothing was replaced. Move it away, or write "
        "to another folder."
    )


@contextmanager
def replacing_own_files(
    folder: Path, in_the_way: Callable[[list[Path]], None] = _refuse
) -> Iterator[Path]:
    """Yield an empty folder, whose files then take the place of an earlier call's in `folder`.

    Other files of the same names go to `in_the_way`, which has to move them or raise.
    """
    if isinstance(read_marker(folder).get("outputs"), list):
        raise InputError(f"{folder}: holds a study or a cache. Write to another folder.")
    is_new = not os.path.lexists(folder)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".", dir=folder) as staging:
            yield Path(staging)
            _move_in(Path(staging), folder, in_the_way)
    except (OSError, WriteError) as error:  # the user does not know the hidden folder
        raise WriteError(folder, error if isinstance(error, OSError) else error.error) from error
    finally:
        if is_new and not read_marker(folder):
            with suppress(OSError):
                folder.rmdir()


def _move_in(staging: Path, folder: Path, in_the_way: Callable[[list[Path]], None]) -> None:
    hashes = {path.name: file_digest(path) for path in sorted(staging.iterdir())}
    write_marker(staging, hashes)
    if taken := _taken(folder, hashes):
        in_the_way(taken)
    for path in own_files(folder):
        path.unlink()
    for name in (MARKER, *hashes):
        (staging / name).replace(folder / name)
