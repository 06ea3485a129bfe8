"""Paths, folders and globs on the user's own disk."""

import glob
from collections.abc import Iterator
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
    if path.is_dir():
        raise InputError(f"{pattern}: the folder holds no file. Fill it, or name another.")
    raise InputError(
        f"{pattern}: no such file (looked from {Path.cwd()}). Correct the path in the config."
    )


def listed(path: str) -> Iterator[tuple[int, list[str]]]:
    """The number and the words of each line of a list, without blank lines and # comments."""
    try:
        text = Path(path).read_text(encoding="utf-8-sig")
    except (OSError, UnicodeDecodeError) as error:
        raise InputError(f"{path}: cannot be read ({error}). Save it as UTF-8 text.") from error
    for number, line in enumerate(text.splitlines(), start=1):
        if (words := line.split()) and not words[0].startswith("#"):
            yield number, words
