"""Readers of traces, asked in this order."""

from corecast.readers.base import Format
from corecast.readers.traces import emon, perf, table

FORMATS: list[Format] = [emon.FORMAT, perf.FORMAT, table.FORMAT]
