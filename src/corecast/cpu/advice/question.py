"""What a user asks of `rank`."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from corecast.cpu.advice.filters import Filters
from corecast.cpu.advice.likeness import Likeness
from corecast.cpu.advice.measured import Measured


@dataclass(frozen=True)
class Question:
    """It has measurements, a likeness or both."""

    measured: Measured | None
    likeness: Likeness | None
    cloud: bool = False
    """Whether the candidates are instances or CPUs, unless a `shortlist` of machines names them."""
    shortlist: pd.DataFrame | None = None
    by: str = "performance"
    filters: Filters = field(default_factory=Filters)
    sockets: Sequence[int] = ()
    platform_usd: float | None = None
    released: float = np.inf
    """The rows from this one on are the user's unreleased CPUs."""
    unlisted: Measured | None = None
    """The measurements on instances that no catalog has."""
