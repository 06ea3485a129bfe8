"""What one file of Spare Cores gives."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any, NamedTuple


class Score(NamedTuple):
    workload: str
    parallel: bool
    score: float
    threads: int | None = None
    """Of a parallel run whose file states them."""


@dataclass
class Run:
    """What the file says about the machine that it ran on, and its scores."""

    machine: dict[str, Any] = field(default_factory=dict)
    scores: list[Score] = field(default_factory=list)
    left_out: Counter[str] = field(default_factory=Counter)
    """The number of the file's other rows, by reason."""
