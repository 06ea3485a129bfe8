"""A user's file or pipe as bytes or text, compressed or not, within the size limits."""

import bz2
import gzip
import io
import lzma
import re
import zlib
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, TextIO

from corecast.errors import InputError
from corecast.readers.pipe import Spool, too_large

if TYPE_CHECKING:
    from bs4.dammit import UnicodeDammit

STREAM_LIMIT_BYTES = 16 << 30
"""Decompressed size of a file that is read piece by piece (traces)."""
WHOLE_LIMIT_BYTES = 1 << 30
"""Decompressed size of a file that is held in memory at once (results and catalogs)."""

_HEAD_BYTES = 256 << 10
_STANDARD_INPUT = ("-", "/dev/stdin", "/dev/fd/0")
_OPENERS: dict[bytes, Callable[..., Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ\x00": lzma.open,
}


class InputFile:
    """`-` is standard input. A pipe gives its bytes once, so only to one InputFile."""

    def __init__(self, path: str | Path, label: str | None = None) -> None:
        self.path = Path(path)
        self.is_standard_input = str(path) in _STANDARD_INPUT
        self.label = label or ("standard input" if str(path) == "-" else str(path))

    @property
    def name(self) -> str:
        """What to name outputs after. A shell calls `<(...)` something like /dev/fd/63."""
        if self.is_standard_input:
            return "stdin"
        return (
            "pipe" if re.fullmatch(r"/(dev|proc/\w+)/fd", str(self.path.parent)) else self.path.name
        )

    def error(self, problem: str, place: str = "") -> InputError:
        """An error that names this file and, if given, a place in it such as `line 12`."""
        return InputError(f"{self.label}{', ' + place if place else ''}: {problem}")

    def open_stored(self) -> BinaryIO:
        """The bytes as they are stored, compressed or not, as a stream that can seek."""
        try:
            return self._spool.open() if self._spool else self.path.open("rb")
        except OSError as error:
            raise self.error(f"cannot be opened ({error.strerror}). Check the path.") from error
        except ValueError as error:  # a NUL, as in a file's content given for its path
            raise InputError(f"{self.label[:60]!r}: is no path. Name a file.") from error

    @cached_property
    def _spool(self) -> Spool | None:
        if self.is_standard_input:
            return Spool(open(0, "rb", closefd=False), self.label, STREAM_LIMIT_BYTES)
        if self.path.is_file():
            return None
        return Spool(self.path.open("rb"), self.label, STREAM_LIMIT_BYTES)

    def open(self, limit: int = STREAM_LIMIT_BYTES) -> BinaryIO:
        """The decompressed bytes as a stream."""
        stored = self.open_stored()
        magic = stored.read(8)
        stored.seek(0)
        opener = next((use for start, use in _OPENERS.items() if magic.startswith(start)), None)
        if not (opener or self._spool) and self.path.stat().st_size > limit:
            stored.close()
            raise self.too_large(limit)
        return io.BufferedReader(_Guarded(self, stored, opener, limit), 1 << 20)

    def open_text(self) -> TextIO:
        """The text as a stream, in the encoding of its start. A byte-order mark stays in it."""
        return io.TextIOWrapper(self.open(), self._start.original_encoding, "replace")

    @cached_property
    def head_bytes(self) -> bytes:
        with self.open() as stream:
            return stream.read(_HEAD_BYTES)

    @cached_property
    def _start(self) -> "UnicodeDammit":
        start, end = self.head_bytes, len(self.head_bytes)
        # Half a character at the end would make valid text look invalid.
        while len(start) == _HEAD_BYTES and not start[end - 2 : end].isascii():
            end -= 4
        return _decoded(start[:end] or start)

    @cached_property
    def head(self) -> str:
        """The start of the file as text, for recognising it. Its last line may be cut."""
        text = self._start.unicode_markup or ""
        return text if len(self.head_bytes) < _HEAD_BYTES else text.rpartition("\n")[0] or text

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
        return too_large(self.label, limit)


def decode(content: bytes) -> str:
    return _decoded(content).unicode_markup or ""


def _decoded(content: bytes) -> "UnicodeDammit":
    """Text in the encoding of its byte-order mark, else in the first of these that fits."""
    from bs4.dammit import UnicodeDammit  # slow to import, and many jobs read only Parquet

    encodings = ["utf-8", "cp1252", "latin-1"]
    # Given no bytes, the library would log a failure.
    return UnicodeDammit(content or "", user_encodings=encodings)  # type: ignore[arg-type]


class _Guarded(io.RawIOBase):
    """Counts decompressed bytes, and turns a damaged archive into a message."""

    def __init__(
        self, file: InputFile, stored: BinaryIO, opener: Callable[..., Any] | None, limit: int
    ) -> None:
        self._file, self._stored, self._limit, self._seen = file, stored, limit, 0
        self._stream: BinaryIO = opener(stored, "rb") if opener else stored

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
        self._stored.close()
        super().close()
