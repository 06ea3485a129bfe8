"""Readers of traces, asked in this order."""

from corecast.readers.base import Format
from corecast.readers.traces import table

FORMATS: list[Format] = [table.FORMAT]
