"""Paths, folders and globs on the user's own disk."""

import glob
from pathlib import Path

from corecast.errors import InputError


def expand(pattern: str) -> list[str]:
    """The files that a path, a folder or a glob names, sorted. Hidden files are left out."""
    path = Path(pattern).expanduser()
    if path.is_file():
        return [str(path)]
    search = f"{glob.escape(str(path))}/**" if path.is_dir() else str(path)
    # Path.glob takes no absolute pattern, and would match hidden files.
    matches = glob.glob(search, recursive=True)  # noqa: PTH207
    if files := sorted(match for match in matches if Path(match).is_file()):
        return files
    raise InputError(
        f"{pattern}: no such file (looked from {Path.cwd()}). Correct the path in the config."
    )
