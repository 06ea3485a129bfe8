"""Downloads that are pinned by hash, kept in a cache that configs share."""

import gzip
import hashlib
import os
import shutil
import time
import zlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote, urlsplit

import requests

from corecast import locks
from corecast.errors import InputError
from corecast.outputs import atomic
from corecast.paths import file_digest, slug
from corecast.sources import web

LIMIT_BYTES = 16 << 30
DELAY_S = 0.5
"""Between two downloads from one host."""
_PROGRESS_EVERY_S = 5
_PIECE_BYTES = 1 << 16
_MIRROR_HINT = "set CORECAST_MIRROR to a folder that holds the file at the path of its URL."


@dataclass(frozen=True)
class Pin:
    url: str
    sha256: str | None = None
    git_blob: str | None = None

    @property
    def url_path(self) -> str:
        return unquote(urlsplit(self.url).path).lstrip("/")

    @property
    def expected(self) -> str:
        return (self.sha256 or self.git_blob or "").lower()

    def hash_of(self, path: Path) -> str:
        if self.sha256:
            return file_digest(path)
        header = b"blob %d\0" % path.stat().st_size
        with path.open("rb") as file:
            return hashlib.file_digest(file, lambda: hashlib.sha1(header)).hexdigest()


def fetch(pin: Pin, cache: Path, say: Callable[[str], None] = print) -> Path:
    """The file's place in the cache, filled from CORECAST_MIRROR if set, else the network."""
    target = cache / "downloads" / pin.expected / slug(Path(pin.url_path).name)
    if target.is_file() and pin.hash_of(target) == pin.expected:
        return target
    with atomic(target) as partial:
        if mirror := os.environ.get("CORECAST_MIRROR"):
            origin = _copy_from_mirror(pin, Path(mirror).expanduser(), partial)
        else:
            origin = pin.url
            _download_in_turn(pin, partial, cache / "downloads", say)
        if (found := pin.hash_of(partial)) != pin.expected:
            raise InputError(
                f"{origin}: wrong hash. The config pins {pin.expected}, but the file has {found}. "
                "If the file was meant to change, put the new hash in the config."
            )
    return target


def _copy_from_mirror(pin: Pin, mirror: Path, target: Path) -> str:
    source = mirror / pin.url_path
    if ".." in Path(pin.url_path).parts or not source.is_file():
        raise InputError(
            f"{pin.url}: not in CORECAST_MIRROR. Save it as {source}, or unset CORECAST_MIRROR."
        )
    shutil.copyfile(source, target)
    return str(source)


def _download_in_turn(pin: Pin, target: Path, notes: Path, say: Callable[[str], None]) -> None:
    """One download at a time from a host, among all jobs that share the cache."""
    host = notes / f".{slug(urlsplit(pin.url).netloc)}"
    pace = web.Pace(Path(f"{host}.not-before"), DELAY_S, say)
    try:
        with locks.held(Path(f"{host}.lock")):
            was_gzip = pace.retried(pin.url, lambda: _download(pin.url, target, say))
    except web.PausedError as error:
        raise InputError(f"{error} Or {_MIRROR_HINT}") from error
    except web.UnavailableError as error:
        raise _failed(pin.url, str(error)) from error
    if was_gzip and pin.hash_of(target) != pin.expected:
        _unpack(pin.url, target)


def _download(url: str, target: Path, say: Callable[[str], None]) -> bool:
    """Store the bytes as they are sent, and return whether the server calls them gzip-encoded.

    Some say that of a stored .gz, and others of what they have packed for the way.
    """
    headers = {"User-Agent": web.USER_AGENT, "Accept-Encoding": "identity"}
    with requests.get(url, stream=True, timeout=web.TIMEOUT_S, headers=headers) as response:
        if not response.ok and not web.is_temporary(response.status_code):
            raise _failed(url, f"HTTP {response.status_code}")
        response.raise_for_status()
        if is_gzip := response.headers.get("Content-Encoding", "").lower().endswith("gzip"):
            del response.raw.headers["Content-Encoding"]
        size = response.headers.get("Content-Length", "")
        of = f" of {int(size) / 1e6:.1f}" if size.isdecimal() else ""
        pieces = response.iter_content(_PIECE_BYTES)
        _store(url, pieces, target, lambda done: say(f"{url}: {done / 1e6:.1f}{of} MB"))
    return is_gzip


def _unpack(url: str, file: Path) -> None:
    """What is not gzip after all stays as it is, and fails the hash check."""
    damaged = gzip.BadGzipFile, EOFError, zlib.error
    with suppress(*damaged), atomic(file) as unpacked, gzip.open(file) as packed:
        _store(url, iter(lambda: packed.read(_PIECE_BYTES), b""), unpacked, lambda done: None)


def _store(url: str, pieces: Iterable[bytes], target: Path, report: Callable[[int], None]) -> None:
    with target.open("wb") as file:
        reported = time.monotonic()
        for piece in pieces:
            file.write(piece)
            if file.tell() > LIMIT_BYTES:
                raise InputError(f"{url}: larger than the limit of {LIMIT_BYTES >> 30} GB.")
            if time.monotonic() - reported > _PROGRESS_EVERY_S:
                report(file.tell())
                reported = time.monotonic()


def _failed(url: str, cause: str) -> InputError:
    remedy = "Check the URL and the network"
    if cause == web.TOO_MANY_REQUESTS:
        remedy = (
            "The host limits how much one network may download, on GitHub for up to half an hour. "
            "Finished downloads are kept, so wait and run again"
        )
    return InputError(f"{url}: the download failed ({cause}). {remedy}, or {_MIRROR_HINT}")
