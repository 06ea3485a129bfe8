"""Downloads that are pinned by hash, kept in a cache that configs share."""

import hashlib
import os
import shutil
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote, urlsplit

import requests

from corecast.errors import InputError
from corecast.paths import atomic, slug
from corecast.sources import web
from corecast.sources.manifest import file_digest

LIMIT_BYTES = 16 << 30
_PROGRESS_EVERY_S = 5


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
            _download_with_retries(pin.url, partial, say)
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


def _download_with_retries(url: str, target: Path, say: Callable[[str], None]) -> None:
    for wait_s in (*web.RETRY_WAITS_S, None):
        try:
            return _download(url, target, say)
        except requests.RequestException as error:
            response, cause = error.response, web.cause_of(error)
            asked_s = 0 if response is None else web.retry_after_s(response)
            is_final = response is not None and not web.is_temporary(response.status_code)
            if wait_s is None or is_final or asked_s > web.LONGEST_WAIT_S:
                raise InputError(
                    f"{url}: the download failed ({cause}). Check the URL and the network, or set "
                    "CORECAST_MIRROR to a folder that holds the file at the path of its URL."
                ) from error
            if asked_s > _PROGRESS_EVERY_S:
                say(f"{url}: {cause}; next try in {asked_s:.0f} s")
            time.sleep(max(wait_s, asked_s))


def _download(url: str, target: Path, say: Callable[[str], None]) -> None:
    # The hash is of the stored bytes, so nothing may be unpacked on the way.
    headers = {"User-Agent": web.USER_AGENT, "Accept-Encoding": "identity"}
    with (
        requests.get(url, stream=True, timeout=web.TIMEOUT_S, headers=headers) as response,
        target.open("wb") as file,
    ):
        response.raise_for_status()
        reported = time.monotonic()
        for chunk in response.iter_content(1 << 16):
            file.write(chunk)
            if file.tell() > LIMIT_BYTES:
                raise InputError(f"{url}: larger than the limit of {LIMIT_BYTES >> 30} GB.")
            if time.monotonic() - reported > _PROGRESS_EVERY_S:
                size = response.headers.get("Content-Length", "")
                of = f" of {int(size) / 1e6:.1f}" if size.isdecimal() else ""
                say(f"{url}: {file.tell() / 1e6:.1f}{of} MB")
                reported = time.monotonic()
