"""Intel EMON's text output. One interval is one round, in which every event group has a turn."""

import re
from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from corecast.readers.base import Format, Reading
from corecast.readers.input_file import InputFile
from corecast.readers.traces.choice import choose
from corecast.readers.traces.events import is_uncore, parse
from corecast.readers.traces.intervals import (
    check_size,
    finish,
    gather,
    number_repeats,
    spread,
)
from corecast.readers.traces.lines import LeftOut, batches, matches, numbers
from corecast.readers.traces.units import Units, with_units

ROUND_LIMIT_BYTES = 64 << 20

_ROW = r"^[A-Za-z][^\t]*\t\d[\d,]*(\t(\d[\d,]*(\.\d+)?|N/A))+\t? *$"
_GROUP_END = r"^-{10}\s*$"
_ROUND_END = r"^={10}\s*$|^Version Info:"
_NO_COUNT = rf"{_GROUP_END}|{_ROUND_END}|^\s*$|^\d+/\d+/\d+ \d|^[\d.]+s real|^cpu +\d+:"


def _recognises(file: InputFile) -> bool:
    if re.search(r"(?m)^(# )?EMON Version|^Version Info: .* V\d", file.head):
        return True
    return "\n==========" in file.head and any(re.match(_ROW, x) for x in file.head.splitlines())


def read(file: InputFile) -> Reading:
    return with_units(partial(_read, file))


def _read(file: InputFile, units: Units) -> Reading:
    left_out = LeftOut()
    remarks: dict[str, None] = {}
    widths: dict[str, int] = {}
    pieces = (
        _intervals(file, *_parse(lines, line, widths, left_out), remarks, units)
        for lines, line in _whole_rounds(file, left_out)
        if matches(lines, _ROW).any()
    )
    table = gather(file, pieces)
    if table.empty:
        raise file.error(
            "is from EMON but holds no counts in its plain text layout. Record it again "
            "without -V and -X, as in: emon -t0.1 -l1000000 -w -C EVENTS PROGRAM > trace.dat"
        )
    frequency = re.search(r"TSC Freq[ .:]+([\d.]+) MHz", file.head)
    if not frequency:
        remarks["Times are unknown: the TSC frequency is printed only with `emon -v`."] = None
    tick_s = 1 / (float(frequency[1]) * 1e6) if frequency else np.nan
    table["time_s"] = table["time_s"].cumsum() * tick_s
    table["duration_s"] *= tick_s
    listed = list(remarks)
    return Reading(finish(table, listed), listed, left_out.rejections())


def _whole_rounds(file: InputFile, left_out: LeftOut) -> Iterator[tuple[pa.Array, np.ndarray]]:
    """Rows and dividers with their line numbers, cut only where a round ends."""
    header = re.search(r"(?m)^Version Info:", file.head)
    first_data_line = file.head.count("\n", 0, header.start()) + 2 if header else 1
    lines, line = pa.array([], pa.string()), np.array([], int)
    for batch in batches(file):
        number = batch.first_line + np.arange(len(batch.lines))
        is_data, is_row = number >= first_data_line, matches(batch.lines, _ROW)
        # Every row ends with a tab, so one without it may have lost digits.
        is_row[-1] &= not batch.cut or batch.lines[-1].as_py().endswith("\t")
        left_out.add(
            "lines that are no complete row of counts, such as the program's output",
            number[is_data & ~is_row & ~matches(batch.lines, _NO_COUNT)],
        )
        keep = is_data & (is_row | matches(batch.lines, f"{_GROUP_END}|{_ROUND_END}"))
        lines = pa.concat_arrays([lines, batch.lines.filter(keep)])
        line = np.concatenate([line, number[keep]])
        end = np.flatnonzero(matches(lines, _ROUND_END)).max(initial=0)
        yield lines[:end], line[:end]
        lines, line = lines[end:], line[end:]
        if lines.nbytes > ROUND_LIMIT_BYTES:
            raise file.error(
                f"has no ========== line within the limit of {ROUND_LIMIT_BYTES >> 20} MB. "
                "Give the file as EMON wrote it."
            )
    yield lines, line


def _parse(
    lines: pa.Array, line: np.ndarray, widths: dict[str, int], left_out: LeftOut
) -> tuple[pd.DataFrame, np.ndarray]:
    """One record per row (`round`, `group`, `name`, `ticks`, `width`), and all their values."""
    ends_round = matches(lines, _ROUND_END)
    is_row = ~(ends_round | matches(lines, _GROUP_END))
    parts = pc.split_pattern(pc.utf8_rtrim_whitespace(lines.filter(is_row)), "\t", max_splits=2)
    name, ticks, rest = (pc.list_element(parts, index) for index in range(3))
    cells = pc.split_pattern(pc.replace_substring(rest, ",", ""), "\t")
    rows = pd.DataFrame(
        {
            "round": np.cumsum(ends_round)[is_row],
            "group": np.cumsum(~is_row)[is_row],
            "name": name.to_pandas(),
            "ticks": numbers(pc.replace_substring(ticks, ",", "")),
            "width": pc.list_value_length(cells).to_numpy(),
        }
    )
    for event, width in rows.groupby("name")["width"].min().items():
        widths[event] = max(widths.get(event, 0), width)
    # Only a file's last row can be short, where the recording broke off.
    whole = np.ones(len(rows), bool)
    whole[-1] = rows["width"].iloc[-1] >= widths[rows["name"].iloc[-1]]
    left_out.add("the last row is cut off", line[is_row][~whole])
    return rows[whole], numbers(cells.filter(whole).flatten())


def _intervals(
    file: InputFile, rows: pd.DataFrame, cells: np.ndarray, remarks: dict[str, None], units: Units
) -> pd.DataFrame:
    """One line per round, with times still in ticks."""
    if rows.empty:
        return pd.DataFrame()
    round_, group = (pd.factorize(rows[level])[0] for level in ("round", "group"))
    codes, spellings = pd.factorize(rows["name"])
    names, event = number_repeats(list(spellings), codes, group)
    check_size(file, 0, len(names))
    ticks, width = rows["ticks"].to_numpy(), rows["width"].to_numpy()
    rounds = round_[-1] + 1
    row = np.repeat(np.arange(len(rows)), width)
    column = np.arange(len(cells)) - np.repeat(np.cumsum(width) - width, width)

    def per_round(values: np.ndarray) -> np.ndarray:
        return spread(file, values, (round_, event), (rounds, len(names)))

    def per_row(values: np.ndarray) -> np.ndarray:
        return spread(file, values, (row, 0 * row), (len(rows), 1))[:, 0]

    starts = np.flatnonzero(np.diff(group, prepend=-1))
    table = pd.DataFrame({"time_s": np.bincount(round_[starts], ticks[starts])})
    cycles, instructions = choose(names)
    if instructions is None:
        sums = pd.DataFrame(per_round(per_row(cells)), columns=names)
        return pd.concat([table.assign(duration_s=np.nan), sums], axis=1)

    key = names.index(instructions)
    cpus = width[event == key].max()

    def per_cpu(name: str | None, level: np.ndarray) -> np.ndarray:
        its = (event == (names.index(name) if name else -1))[row] & (column < cpus)
        return spread(file, cells[its], (level[row][its], column[its]), (level[-1] + 1, cpus))

    work, round_work = per_cpu(instructions, group), per_cpu(instructions, round_)
    numbered, user_only = [f"CPU{cpu}" for cpu in range(cpus)], parse(instructions).scope == "u"
    round_busy = units.busy(numbered, per_cpu(cycles, round_), round_work, user_only)
    units.advance(rounds)
    has_work, busy = ~np.isnan(work).all(axis=1), round_busy[round_[starts]]
    on_cpus = (width == cpus) & ~np.array([is_uncore(name) for name in names])[event]
    is_used = ~on_cpus[row] | busy[group[row], np.minimum(column, cpus - 1)]
    count = per_row(np.where(is_used, cells, np.nan))

    # Bring each event to the round's instructions: by those beside it, or else by elapsed time.
    beside = np.where(np.isnan(count), np.nan, np.nansum(work * busy, axis=1)[group])
    basis, elapsed = per_round(beside), per_round(np.where(np.isnan(count), np.nan, ticks))
    lacking = per_round((~has_work[group]).astype(float)) > 0
    with np.errstate(divide="ignore", invalid="ignore"):
        by_time = elapsed[:, [key]] / elapsed
        scale = np.where(lacking | (basis == 0), by_time, basis[:, [key]] / basis)
    if (lacking & ~np.isnan(scale)).any():
        remarks[
            "Events in a group without instructions were counted at other moments than the "
            "instructions. They are scaled by elapsed time, and approximate."
        ] = None
    table["duration_s"] = elapsed[:, key]
    table["busy_cpus"] = (round_busy & (round_work > 0)).sum(axis=1)
    return pd.concat([table, pd.DataFrame(per_round(count) * scale, columns=names)], axis=1)


FORMAT = Format("EMON text", "traces", _recognises, read)
