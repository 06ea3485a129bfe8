"""Readers of results, asked in this order."""

from corecast.readers.base import Format
from corecast.readers.results import (
    benchmark_tools,
    charts,
    geekbench,
    openbenchmarking,
    own_table,
    paper_json,
    spec_disclosure,
    spec_dump,
    spec_runs,
)

FORMATS: list[Format] = [
    spec_disclosure.FORMAT,
    spec_disclosure.INDEX,
    *charts.FORMATS,
    *benchmark_tools.FORMATS,
    geekbench.FORMAT,
    paper_json.SPEC,
    paper_json.GEEKBENCH,
    spec_dump.FORMAT,
    spec_runs.FORMAT,
    openbenchmarking.FORMAT,
    own_table.FORMAT,
]
