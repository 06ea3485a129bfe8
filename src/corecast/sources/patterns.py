"""Patterns that select paths in a repository."""

import re
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from itertools import accumulate, product
from math import prod

from corecast.errors import InputError

_LIMIT = 100_000


class Patterns:
    """`*` and `?` stay within a name, `**` spans folders, and `{a,b}` is either.

    A folder stands for all that is below it.
    """

    def __init__(self, patterns: Iterable[str]) -> None:
        plain = {form.strip("/") for pattern in patterns for form in _without_braces(pattern)}
        # Thousands of exact paths cost one look-up.
        self._exact = plain
        self._globs = [form.split("/") for form in plain if re.search(r"[*?\[]", form)]

    def match(self, path: str) -> bool:
        names = path.split("/")
        return not self._exact.isdisjoint(accumulate(names, "{}/{}".format)) or any(
            _matches(glob, names) for glob in self._globs
        )


def _without_braces(pattern: str) -> Iterable[str]:
    pieces = re.split(r"\{([^{}]*)\}", pattern.removeprefix("./"))
    choices = [piece.split(",") if at % 2 else [piece] for at, piece in enumerate(pieces)]
    if prod(map(len, choices)) > _LIMIT:
        raise InputError(f"{pattern[:80]}: stands for more than {_LIMIT:,} paths. Use a `*`.")
    return map("".join, product(*choices))


def _matches(glob: Sequence[str], names: Sequence[str]) -> bool:
    used = {0}  # how many of the names the glob so far can stand for
    for part in glob:
        if part == "**":
            used = set(range(min(used), len(names) + 1))
        else:
            used = {n + 1 for n in used if n < len(names) and fnmatchcase(names[n], part)}
        if not used:
            return False
    return True
