"""The files of benchmark tools as a suite's results."""

from functools import partial

from corecast.readers.base import Format, Reading
from corecast.readers.input_file import InputFile
from corecast.readers.measurements.tools import TOOLS
from corecast.readers.measurements.tools.base import Tool
from corecast.readers.results import table
from corecast.readers.results.own_table import seems_parallel


def _read(tool: Tool, file: InputFile) -> Reading:
    runs = tool.read(file)
    rows, lower = runs.table, runs.table.lower_is_better
    no_size = rows[["sockets", "cores", "threads"]].isna().all(axis="columns")
    rows = rows.assign(
        seconds=(rows.value * rows["size"]).where(lower),
        score=rows.value.mask(lower),
        unit=lower.map({True: "seconds", False: "score"}),
        measure=rows.unit,
        parallel=rows.workload.map(seems_parallel),
        repeat=rows.groupby(["cpu", "workload", "value"]).cumcount() + 1.0,
        sockets=rows.sockets.mask(no_size, 1),
    )
    return Reading(table.results(rows), runs.remarks, runs.rejected)


FORMATS = [Format(tool.name, "results", tool.recognises, partial(_read, tool)) for tool in TOOLS]
