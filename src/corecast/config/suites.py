"""The config of the CPU data: catalogs and benchmark suites."""

from typing import Literal, Self

from pydantic import Field, field_validator, model_validator

from corecast.config.base import Name, Section
from corecast.config.sources import Source


class Suite(Section):
    name: Name = Field(description="What tables and commands call the suite.")
    files: list[Source] = Field(min_length=1, description="Results of one benchmark.")
    study: bool = Field(
        True,
        description="If false, the suite only feeds the advisor: the study and `since_year` "
        "leave it alone, and no workload needs a reference CPU.",
    )
    reference: str | None = Field(
        None, description="The CPU that runtimes are relative to; by default the best covered."
    )
    benchmark: str | None = Field(
        None,
        description="Keep only this benchmark when the files hold several, such as "
        "`SPEC CPU2017 speed`, `SPEC CPU2006 rate` or `Geekbench 6`.",
    )
    microarchitectures: list[str] = Field(
        default_factory=list, description="Keep only CPUs of these; by default all."
    )
    withdrawals_from: Name | None = Field(
        None, description="A suite with a newer spec.org dump; what it marks withdrawn is dropped."
    )
    configuration_key: Literal["machine", "paper"] = Field(
        "machine",
        description="What tells one CPU's machines apart. `paper`: clock and memory. "
        "`machine`: also sockets, cores and threads.",
    )

    def sources(self) -> list[Source]:
        return self.files


class Cloud(Section):
    results: list[Source] = Field(
        default_factory=list, description="Benchmark results of cloud instances."
    )
    prices: list[Source] = Field(
        default_factory=list, description="Their hourly prices. Later files beat earlier ones."
    )

    @model_validator(mode="after")
    def _prices_have_results(self) -> Self:
        if self.prices and not self.results:
            raise ValueError("there are prices but no results; name cpu.cloud.results")
        return self

    def sources(self) -> list[Source]:
        return [*self.results, *self.prices]


class CpuData(Section):
    catalogs: list[Source] = Field(
        default_factory=list,
        description="CPU specifications and prices. Own tables beat vendors', vendors' beat "
        "charts, and later files beat earlier ones.",
    )
    suites: list[Suite] = Field(default_factory=list, description="The benchmark suites.")
    cloud: Cloud = Field(default_factory=Cloud)
    since_year: int = Field(
        2011,
        description="Leave earlier microarchitectures out of the study. 2011 is Sandy Bridge.",
    )

    @field_validator("suites")
    @classmethod
    def _names_differ(cls, suites: list[Suite]) -> list[Suite]:
        names = [suite.name for suite in suites]
        if twice := {name for name in names if names.count(name) > 1}:
            raise ValueError(f"two suites are called {min(twice)}; give each its own name")
        if unknown := {suite.withdrawals_from or suite.name for suite in suites} - set(names):
            raise ValueError(f"withdrawals_from names {min(unknown)}, which is not a suite")
        return suites

    @property
    def studied(self) -> list[str]:
        return [suite.name for suite in self.suites if suite.study]

    def sources(self) -> list[Source]:
        of_suites = (source for suite in self.suites for source in suite.sources())
        return [*self.catalogs, *of_suites, *self.cloud.sources()]
