"""The error that users see as a message instead of a traceback."""

from collections.abc import Iterable

_MOST_NAMES = 8


class InputError(Exception):
    """Something that the user can fix. The message names the file, the place and the remedy."""


def some_of(names: Iterable[str]) -> str:
    """For a message: the first few in quotes, and a count of the rest."""
    quoted = [repr(name) for name in names]
    rest = len(quoted) - _MOST_NAMES
    return ", ".join(quoted[:_MOST_NAMES]) + f" and {rest:,} more" * (rest > 0)
