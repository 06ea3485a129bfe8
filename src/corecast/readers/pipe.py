"""A pipe that can be read again, as every format looks at a file's start before one reads it."""

import io
import tempfile
import weakref
from typing import Any, BinaryIO

from corecast.errors import InputError

_CHUNK_BYTES = 1 << 20


def too_large(label: str, limit: int) -> InputError:
    return InputError(f"{label}: holds more than the limit of {limit >> 20:,} MB. Split it.")


class Spool:
    """What a pipe has given so far, in a file that has no name and so cannot be left behind.

    It takes only as much as is asked for, so endless input of a wrong kind is refused at once.
    """

    def __init__(self, pipe: BinaryIO, label: str, limit: int) -> None:
        self._pipe, self._label, self._limit, self._size = pipe, label, limit, 0
        self._copy = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._copy.close)
        weakref.finalize(self, pipe.close)

    def open(self) -> BinaryIO:
        return io.BufferedReader(_Replay(self))

    def fill(self, size: float) -> int:
        """Take from the pipe until `size` bytes are held or it ends. Returns the bytes held."""
        while self._size < size and not self._pipe.closed:
            chunk = self._pipe.read(_CHUNK_BYTES)
            if self._size + len(chunk) > self._limit:
                raise too_large(self._label, self._limit)
            try:
                self._copy.seek(self._size)
                self._size += self._copy.write(chunk)
                self._copy.flush()
            except OSError as error:
                raise InputError(
                    f"{self._label}: cannot be held in {tempfile.gettempdir()} "
                    f"({error.strerror}). Set TMPDIR to a folder with more room, or give a file."
                ) from error
            if len(chunk) < _CHUNK_BYTES:
                self._pipe.close()
        return self._size

    def read_into(self, buffer: Any, position: int) -> int:
        self.fill(position + len(buffer))
        self._copy.seek(position)
        return self._copy.readinto(buffer)


class _Replay(io.RawIOBase):
    """One reader's position in a spool."""

    def __init__(self, spool: Spool) -> None:
        self._spool, self._position = spool, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        if whence == io.SEEK_END:
            offset += self._spool.fill(float("inf"))
        self._position = offset + (self._position if whence == io.SEEK_CUR else 0)
        return self._position

    def readinto(self, buffer: Any) -> int:
        size = self._spool.read_into(buffer, self._position)
        self._position += size
        return size
