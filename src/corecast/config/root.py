"""The whole config, and how the user's values and the example's combine into it."""

from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from typing import Any, Self

import yaml
from pydantic import BaseModel, Field, ValidationError, model_validator
from pydantic_core import ErrorDetails

from corecast.config.base import Name, Section
from corecast.config.cpu import Cpu
from corecast.config.phases import Phases
from corecast.config.sources import Example, Source
from corecast.errors import InputError
from corecast.paths import WORKFLOW_ROOT

_DATA_KEYS = (("cpu", "catalogs"), ("cpu", "suites"), ("cpu", "cloud"), ("phases", "traces"))


class Config(Section):
    name: Name = Field("mine", description="Outputs go to results/NAME.")
    seed: int = Field(0, ge=0, description="Every split and every model's start follows from it.")
    cache: str = Field("cache", description="Downloads and crawled pages, shared between configs.")
    cpu: Cpu = Field(default_factory=Cpu)
    phases: Phases = Field(default_factory=Phases)

    @property
    def sources(self) -> list[Source]:
        return [*self.cpu.sources(), *self.phases.traces]

    @property
    def synthetic(self) -> bool:
        return any(isinstance(source, Example) for source in self.sources)

    @model_validator(mode="after")
    def _data_is_usable(self) -> Self:
        if self.cpu.cloud.results and not self.cpu.suites:
            raise ValueError("cpu.cloud needs cpu.suites too; add it to a preset, or name a suite")
        if not self.cpu.suites and not self.phases.traces:
            raise ValueError("there is nothing to study; name cpu.suites or phases.traces")
        if self.synthetic and not all(isinstance(source, Example) for source in self.sources):
            raise ValueError(
                "synthetic example files and real files never mix; remove the `example:` sources"
            )
        return self


def load_config(values: Mapping[str, Any], origin: str = "the config") -> Config:
    """Validate the user's values. Only a config that names no data at all gets the example's."""
    values = {key: value for key, value in values.items() if value is not None}
    if not any(_names(values, section, key) for section, key in _DATA_KEYS):
        example = (WORKFLOW_ROOT / "config" / "config.yaml").read_text(encoding="utf-8")
        values = _merge(yaml.safe_load(example), values)
    try:
        return Config.model_validate(values)
    except ValidationError as error:
        problems = "\n".join(f"  {_explain(problem)}" for problem in error.errors())
        raise InputError(f"{origin} is not valid:\n{problems}") from None


def _names(values: Mapping[str, Any], section: str, key: str) -> bool:
    return isinstance(values.get(section), Mapping) and bool(values[section].get(key))


def _merge(base: Any, override: Any) -> Any:
    if not (isinstance(base, Mapping) and isinstance(override, Mapping)):
        return override
    return {**base, **{key: _merge(base.get(key), value) for key, value in override.items()}}


def _explain(problem: ErrorDetails) -> str:
    parts = [part for part in problem["loc"] if not str(part).startswith("<")]
    place = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in parts)[1:]
    message = problem["msg"].removeprefix("Value error, ")
    if problem["type"] == "extra_forbidden":
        known = set(_keys(Section)) - {parts[-1]}
        close = get_close_matches(str(parts[-1]).lower(), known, n=1)
        message = "unknown key. " + (
            f"Did you mean '{close[0]}'?" if close else "docs/reference/config.md lists the keys."
        )
    elif isinstance(problem["input"], str | int | float):
        message += f" (got {problem['input']!r})"
    return f"{place}: {message}" if place else message


def _keys(section: type[BaseModel]) -> Iterator[str]:
    yield from section.model_fields
    for child in section.__subclasses__():
        yield from _keys(child)
