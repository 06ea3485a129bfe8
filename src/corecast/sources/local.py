"""Paths, folders and globs on the user's own disk."""

import glob
from collections.abc import Iterator
from functools import cache
from itertools import takewhile
from pathlib import Path

from corecast.errors import InputError
from corecast.outputs import read_marker


def expand(pattern: str, folder: Path = Path()) -> list[str]:
    """The files that a path, a folder or a glob names, sorted.

    Hidden files are left out, and so are corecast's own outputs unless the pattern starts in them.
    """
    path = folder / Path(pattern).expanduser()
    if path.is_file():
        return [str(path)]
    escaped = glob.escape(str(folder)) / Path(pattern).expanduser()
    search = f"{glob.escape(str(path))}/**" if path.is_dir() else str(escaped)
    # Path.glob takes no absolute pattern, and would match hidden files.
    matches = glob.glob(search, recursive=True)  # noqa: PTH207
    start = path if path.is_dir() else Path(*takewhile(_is_literal, path.parts))
    outputs_of = cache(lambda folder: read_marker(folder).get("outputs", ()))

    def is_output(file: Path) -> bool:
        below = takewhile(lambda part: part != start, (file, *file.parents))
        return any(part.name in outputs_of(part.parent) for part in below)

    if files := sorted(m for m in matches if Path(m).is_file() and not is_output(Path(m))):
        return files
    if path.is_dir():
        raise InputError(f"{pattern}: the folder holds no file of yours. Fill it, or name another.")
    raise InputError(
        f"{pattern}: no such file (looked from {Path.cwd()}). Correct the path in the config."
    )


def _is_literal(part: str) -> bool:
    return glob.escape(part) == part


def listed(path: str) -> Iterator[tuple[int, list[str]]]:
    """The number and the words of each line of a list, without blank lines and # comments."""
    try:
        text = Path(path).read_text(encoding="utf-8-sig")
    except (OSError, UnicodeDecodeError) as error:
        raise InputError(f"{path}: cannot be read ({error}). Save it as UTF-8 text.") from error
    for number, line in enumerate(text.splitlines(), start=1):
        if (words := line.split()) and not words[0].startswith("#"):
            yield number, words
