"""The config of the phase study."""

from pydantic import Field

from corecast.config.base import Section
from corecast.config.sources import Source


class Phases(Section):
    traces: list[Source] = Field(default_factory=list)
