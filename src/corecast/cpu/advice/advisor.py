"""All that the advice commands answer from."""

from dataclasses import dataclass, field
from typing import Any

from corecast.cpu.advice.market import Market


@dataclass(frozen=True)
class Advisor:
    market: Market
    synthetic: bool = False
    migrated: bool = False
    """Whether its data is that of an earlier corecast."""
    built_from: dict[str, Any] = field(default_factory=dict)
    """As `provenance.record` gives it."""
