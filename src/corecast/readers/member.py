"""Opening what a manifest lists: a file, or a member of a git source's archive."""

import io
import zlib
from functools import lru_cache
from pathlib import Path, PurePosixPath
from typing import BinaryIO
from zipfile import BadZipFile, ZipFile

from corecast.readers.input_file import InputFile
from corecast.sources.manifest import Entry


def file_of(entry: Entry) -> InputFile:
    return _Member(entry) if entry.member else InputFile(entry.path, entry.origin)


class _Member(InputFile):
    def __init__(self, entry: Entry) -> None:
        super().__init__(entry.path, entry.origin)
        self._member = entry.member

    @property
    def name(self) -> str:
        return PurePosixPath(self._member).name

    def open_stored(self) -> BinaryIO:
        try:
            return io.BytesIO(_archive(self.path, self.path.stat().st_mtime_ns).read(self._member))
        except (OSError, KeyError, BadZipFile, zlib.error, EOFError) as error:
            raise self.error(
                f"its copy in {self.path} is damaged. Run again with `--forcerun gather`."
            ) from error


@lru_cache(maxsize=4)
def _archive(path: Path, changed_ns: int) -> ZipFile:
    """Kept open, since reading its directory takes as long as reading hundreds of members."""
    return ZipFile(path)
