"""Readers of traces, asked in this order."""

from corecast.readers.base import Format
from corecast.readers.traces import emon, likwid, shares
from corecast.readers.traces.perf import reader as perf
from corecast.readers.traces.stacks import reader as stacks
from corecast.readers.traces.table import reader as table

FORMATS: list[Format] = [
    stacks.BINARY,
    emon.FORMAT,
    perf.FORMAT,
    stacks.TEXT,
    likwid.FORMAT,
    table.FORMAT,
    shares.FORMAT,
]
