"""The files that benchmark tools write, asked in this order."""

from corecast.readers.input_file import InputFile
from corecast.readers.measurements.tools import (
    google_benchmark,
    hyperfine,
    phoronix,
    pytest_benchmark,
)
from corecast.readers.measurements.tools.base import Tool

TOOLS = [hyperfine.JSON, pytest_benchmark.TOOL, google_benchmark.TOOL, phoronix.TOOL, hyperfine.CSV]


def tool_of(file: InputFile) -> Tool | None:
    return next((tool for tool in TOOLS if tool.recognises(file)), None)
