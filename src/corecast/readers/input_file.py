"""A user's file as bytes or text, compressed or not, within the size limits."""

import bz2
import gzip
import io
import lzma
import zlib
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any, BinaryIO

from bs4.dammit import UnicodeDammit

from corecast.errors import InputError

STREAM_LIMIT_BYTES = 16 << 30
"""Decompressed size of a file that is read piece by piece (traces)."""
WHOLE_LIMIT_BYTES = 1 << 30
"""Decompressed size of a file that is held in memory at once (results and catalogs)."""

_HEAD_BYTES = 256 << 10
_OPENERS: dict[bytes, Callable[..., Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ\x00": lzma.open,
}


class InputFile:
    def __init__(self, path: str | Path, label: str | None = None) -> None:
        self.path = Path(path)
        self.label = label or str(path)

    def error(self, problem: str, place: str = "") -> InputError:
        """An error that names this file and, if given, a place in it such as `line 12`."""
        return InputError(f"{self.label}{', ' + place if place else ''}: {problem}")

    def open(self, limit: int = STREAM_LIMIT_BYTES) -> BinaryIO:
        """The decompressed bytes as a stream."""
        try:
            with self.path.open("rb") as raw:
                magic = raw.read(8)
        except OSError as error:
            raise self.error(f"cannot be opened ({error.strerror}). Check the path.") from error
        opener = next((use for start, use in _OPENERS.items() if magic.startswith(start)), open)
        if opener is open and self.path.stat().st_size > limit:
            raise self.too_large(limit)
        return io.BufferedReader(_Guarded(self, opener(self.path, "rb"), limit), 1 << 20)

    @cached_property
    def head_bytes(self) -> bytes:
        with self.open() as stream:
            return stream.read(_HEAD_BYTES)

    @cached_property
    def head(self) -> str:
        """The start of the file as text, for recognising it. Its last line may be cut."""
        start = self.head_bytes
        if len(start) == _HEAD_BYTES:
            # Cut at a line, and at a whole UTF-16 unit, so that no character is split.
            start = start[: max(start.rfind(b"\n"), 0) // 2 * 2] or start
        return decode(start)

    @cached_property
    def content(self) -> bytes:
        with self.open(WHOLE_LIMIT_BYTES) as stream:
            return stream.read()

    @cached_property
    def text(self) -> str:
        return self.text_within(WHOLE_LIMIT_BYTES)

    def text_within(self, limit: int) -> str:
        if len(self.head_bytes) < _HEAD_BYTES:
            return self.head
        with self.open(limit) as stream:
            return decode(stream.read())

    def too_large(self, limit: int) -> InputError:
        return self.error(f"holds more than the limit of {limit >> 20:,} MB. Split it.")


def decode(content: bytes) -> str:
    """Text in the encoding of its byte-order mark, else UTF-8, else Windows-1252."""
    return UnicodeDammit(content, user_encodings=["utf-8", "cp1252"]).unicode_markup or ""


class _Guarded(io.RawIOBase):
    """Counts decompressed bytes, and turns a damaged archive into a message."""

    def __init__(self, file: InputFile, stream: BinaryIO, limit: int) -> None:
        self._file, self._stream, self._limit, self._seen = file, stream, limit, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            chunk = self._stream.read(len(buffer))
        except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
            raise self._file.error(f"is damaged or cut off ({error}). Copy it again.") from error
        self._seen += len(chunk)
        if self._seen > self._limit:
            raise self._file.too_large(self._limit)
        buffer[: len(chunk)] = chunk
        return len(chunk)

    def close(self) -> None:
        self._stream.close()
        super().close()
