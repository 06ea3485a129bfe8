"""Readers of traces, asked in this order."""

from corecast.readers.base import Format

FORMATS: list[Format] = []
