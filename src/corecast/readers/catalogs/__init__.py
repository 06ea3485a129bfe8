"""Readers of catalogs, asked in this order."""

from corecast.readers.base import Format

FORMATS: list[Format] = []
