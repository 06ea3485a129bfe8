"""All that the advice commands answer from."""

from dataclasses import dataclass, field
from typing import Any

from corecast.cpu.advice.cloud_market import CloudMarket
from corecast.cpu.advice.cpu_market import CpuMarket
from corecast.errors import InputError


@dataclass(frozen=True)
class Advisor:
    cpus: CpuMarket
    cloud: CloudMarket | None
    synthetic: bool = False
    migrated: bool = False
    """Whether its data is that of an earlier corecast."""
    built_from: dict[str, Any] = field(default_factory=dict)
    """As `provenance.record` gives it."""

    def cloud_market(self) -> CloudMarket:
        if self.cloud is None:
            raise InputError(
                "This advisor knows no cloud instances. Build the public one with "
                "`corecast run --preset public advisor`, or add `cpu.cloud` to your config."
            )
        return self.cloud.with_programs(self.cpus)
