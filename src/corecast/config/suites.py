"""The config of the CPU data: catalogs and benchmark suites."""

from typing import Literal

from pydantic import Field, field_validator

from corecast.config.base import Name, Section
from corecast.config.sources import Source


class Suite(Section):
    name: Name
    files: list[Source] = Field(min_length=1)
    reference: str | None = Field(
        None, description="The CPU that runtimes are relative to; by default the best covered."
    )
    configuration_key: Literal["machine", "paper"] = "machine"

    def sources(self) -> list[Source]:
        return self.files


class CpuData(Section):
    catalogs: list[Source] = Field(default_factory=list)
    suites: list[Suite] = Field(default_factory=list)

    @field_validator("suites")
    @classmethod
    def _names_differ(cls, suites: list[Suite]) -> list[Suite]:
        names = [suite.name for suite in suites]
        if twice := {name for name in names if names.count(name) > 1}:
            raise ValueError(f"two suites are called {min(twice)}; give each its own name")
        return suites

    def sources(self) -> list[Source]:
        return [*self.catalogs, *(source for suite in self.suites for source in suite.sources())]
