"""What a user asks of `rank`."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from corecast.cpu.advice.filters import Filters
from corecast.cpu.advice.likeness import Likeness
from corecast.cpu.advice.measured import Measured
from corecast.cpu.advice.months import Ownership
from corecast.cpu.advice.rents import Terms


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
    within: float | None = None
    """A deadline, in seconds."""
    demand: float | None = None
    """In the unit of `Unit.performance`."""
    current: pd.DataFrame | None = None
    """Today's machines, with any `count`, `region` and `pricing`, and `where` each stood."""
    ownership: Ownership = field(default_factory=Ownership)
    by_month: bool = False
    """Whether a machine costs its month, and not its price."""
    also_cpus: bool = False
    """Whether CPUs stand beside the instances."""
    terms: Terms = field(default_factory=Terms)
