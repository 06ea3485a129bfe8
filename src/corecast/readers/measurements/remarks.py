"""Sentences on what was done with the user's files."""

from collections.abc import Iterable

from corecast.readers.base import Rejection

_MOST_NAMES = 8


def remarks_of(label: str, remarks: list[str], rejected: list[Rejection]) -> list[str]:
    left_out = [f"Left out {gone.rows:,} ({gone.place}): {gone.reason}." for gone in rejected]
    return [f"{label}: {remark}" for remark in (*remarks, *left_out)]


def some_of(names: Iterable[str]) -> str:
    """The first few in quotes, and a count of the rest."""
    quoted = [repr(name) for name in names]
    rest = len(quoted) - _MOST_NAMES
    return ", ".join(quoted[:_MOST_NAMES]) + f" and {rest:,} more" * (rest > 0)
