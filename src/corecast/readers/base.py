"""What every reader is given and what it gives back."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

import pandas as pd

from corecast.errors import InputError
from corecast.readers.input_file import InputFile

Kind = Literal["results", "catalogs", "traces"]


@dataclass(frozen=True)
class Rejection:
    """Input rows that a reader left out, and why."""

    reason: str
    rows: int = 1
    place: str = ""


@dataclass
class Reading:
    table: pd.DataFrame
    remarks: list[str] = field(default_factory=list)
    rejected: list[Rejection] = field(default_factory=list)
    withdrawn: frozenset[str] = frozenset()
    """Ids of the results that the file marks as withdrawn, wherever else they turn up."""


class UnusableFileError(InputError):
    """A file that gives no usable row, such as an invalid run. Among others it is only audited."""

    def __init__(self, file: InputFile, reason: str) -> None:
        super().__init__(*file.error(reason).args)
        self.reason = reason


class NoTimeSeriesError(UnusableFileError):
    """A sound file from a profiling tool, which holds totals or metrics and no counts over time."""


@dataclass(frozen=True)
class Format:
    """A file format. `recognises` judges by content, and cheaply: every format gets asked."""

    name: str
    kind: Kind
    recognises: Callable[[InputFile], bool]
    read: Callable[[InputFile], Reading]
