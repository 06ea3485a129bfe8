"""The timeline mode of likwid-perfctr (`-t`), with one list of events.

A row holds the group, the numbers of events and of CPUs, the time, and then each event's change on
every CPU in turn. The header names each event only once.
"""

import re
from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from corecast.readers.base import Format, Reading
from corecast.readers.input_file import InputFile
from corecast.readers.traces.intervals import combine, finish, gather, number_repeats
from corecast.readers.traces.lines import LeftOut, batches, matches, numbers
from corecast.readers.traces.units import Units, with_units

_HEADER = re.compile(r"(?mi)^[# ]*GID([,;|\t ])(Event|Metric)s?Count\1CpuCount\1Total runtime.*")
_GAP = r"[,;|\s]+"
_ROW = rf"^\d+({_GAP}(\d+(\.\d+)?([eE][-+]?\d+)?|-?nan|-)){{4,}}[,;|\s]*$"
_REMEDY = (
    "Run likwid-perfctr -t again with one list of events, as in "
    "-g INSTR_RETIRED_ANY:FIXC0,CPU_CLK_UNHALTED_CORE:FIXC1."
)


def read(file: InputFile) -> Reading:
    return with_units(partial(_read, file))


def _read(file: InputFile, units: Units) -> Reading:
    headers = list(_HEADER.finditer(file.head))
    if len(headers) > 1:
        raise file.error(f"holds several of LIKWID's groups, which take turns. {_REMEDY}")
    if headers[0][2].lower() == "metric":
        raise file.error(f"holds LIKWID's metrics, not the counts behind them. {_REMEDY}")
    spellings = re.findall(r"[^,;|\s]+", re.sub(r"(?i).*runtime( \[s\])?", "", headers[0][0]))
    codes, distinct = pd.factorize(np.array(spellings))
    names, _ = number_repeats(distinct.tolist(), codes, 0 * codes)
    left_out, remarks = LeftOut(), list[str]()
    table = gather(file, _pieces(file, names, left_out, units))
    if table.empty:
        raise file.error(f"holds no complete row of counts. {_REMEDY}")
    table["duration_s"] = np.diff(table["time_s"], prepend=0).round(9)
    if (table["duration_s"] < 0).any():
        raise file.error("has times that go back. Give one run, as LIKWID wrote it.")
    return Reading(finish(table, remarks), remarks, left_out.rejections())


def _pieces(
    file: InputFile, names: list[str], left_out: LeftOut, units: Units
) -> Iterator[pd.DataFrame]:
    cpus = 0
    for batch in batches(file):
        line = batch.first_line + np.arange(len(batch.lines))
        is_row = matches(batch.lines, _ROW)
        rows = pc.split_pattern_regex(pc.utf8_rtrim(batch.lines, ",;| \t"), _GAP)
        if is_row.any():
            cpus = cpus or int(float(rows[int(is_row.argmax())].as_py()[2]))
        is_row &= pc.list_value_length(rows).to_numpy() == 4 + len(names) * cpus
        is_row[-1] &= not batch.cut  # it may have lost digits
        left_out.add(
            "lines that are no complete row of counts, such as the program's output",
            line[~is_row & ~matches(batch.lines, r"(?i)^[,;|\s]*(#|$|-{10}|GID)")],
        )
        if is_row.any() and cpus and names:
            cells = numbers(rows.filter(is_row).flatten()).reshape(is_row.sum(), -1)
            counts = cells[:, 4:].reshape(len(cells), len(names), cpus).transpose(0, 2, 1)
            numbered = [f"CPU{cpu}" for cpu in range(cpus)]
            yield combine(counts, names, numbered, units).assign(time_s=cells[:, 3])
            units.advance(len(counts))


FORMAT = Format("LIKWID timeline", "traces", lambda file: bool(_HEADER.search(file.head)), read)
