"""Making sure that a job reads the very bytes that its receipt will name."""

from pathlib import Path

from corecast.errors import InputError
from corecast.paths import file_digest, file_stamp
from corecast.sources.manifest import Entry, read_manifest

_AGAIN = "changed during the run. Once it stays as it is, run the same command again."


class Reads:
    """Each file is hashed before the job opens it, and must be untouched when the job ends."""

    def __init__(self) -> None:
        self._stamps: dict[str, list[int]] = {}

    def digest(self, path: str | Path) -> str:
        self._stamps.setdefault(str(path), file_stamp(path))
        return file_digest(path)

    def planned(self, path: str, sha256: str) -> str:
        """The path of a file of the user's, which had this hash when the run was planned."""
        if not Path(path).is_file() or self.digest(path) != sha256:
            raise InputError(f"{path}: {_AGAIN}")
        return path

    def listed_in(self, manifest: str) -> list[Entry]:
        """The manifest's entries, after checking that the files are as it says."""
        entries = read_manifest(manifest)
        for entry in entries:
            if entry.path == entry.origin:
                self.planned(entry.path, entry.sha256)
            # An archive has a checksum for each member.
            elif not Path(entry.path).is_file() or not (
                entry.member or self.digest(entry.path) == entry.sha256
            ):
                raise InputError(
                    f"{entry.origin}: its copy at {entry.path} is gone or has changed. "
                    f"Delete {manifest} and run again to fetch it."
                )
        return entries

    def check(self) -> None:
        for path, stamp in self._stamps.items():
            if file_stamp(path) != stamp:
                raise InputError(f"{path}: {_AGAIN}")
