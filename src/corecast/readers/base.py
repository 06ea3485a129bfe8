"""What every reader is given and what it gives back."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

import pandas as pd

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


@dataclass(frozen=True)
class Format:
    """A file format. `recognises` judges by content, and cheaply: every format gets asked."""

    name: str
    kind: Kind
    recognises: Callable[[InputFile], bool]
    read: Callable[[InputFile], Reading]
