"""The files of benchmark tools as a suite's results."""

from functools import partial

from corecast.readers.base import Format, Reading
from corecast.readers.input_file import InputFile
from corecast.readers.measurements.source import refuse_unlike
from corecast.readers.measurements.tools import TOOLS
from corecast.readers.measurements.tools.base import Tool
from corecast.readers.results import table
from corecast.readers.results.own_table import as_results


def _read(tool: Tool, file: InputFile) -> Reading:
    source = tool.read(file)
    runs = source.runs.assign(virtual=source.table.virtual)
    machine = runs[["cpu", "sockets", "cores", "vcpus", "threads"]]
    refuse_unlike(runs, machine.groupby(list(machine), dropna=False).ngroup())
    # Where each thread does the whole work, another count of them is other work.
    rows = as_results(runs.assign(workload=runs.written.where(runs.per_thread == 1, runs.workload)))
    rows["repeat"] = rows.groupby(["cpu", "workload", "value"]).cumcount() + 1.0
    return Reading(table.results(rows), source.remarks, source.rejected)


FORMATS = [Format(tool.name, "results", tool.recognises, partial(_read, tool)) for tool in TOOLS]
