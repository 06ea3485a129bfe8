"""A plain table of counts, with a column per event or with `event` and `value` columns."""

from collections.abc import Iterable
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa

from corecast.readers.base import Format, Reading
from corecast.readers.input_file import InputFile
from corecast.readers.tabular.sheet import Column
from corecast.readers.traces.events import is_metric
from corecast.readers.traces.intervals import check_size, combine, finish, number_repeats, spread
from corecast.readers.traces.lines import LeftOut, Vocabulary, merge_codes
from corecast.readers.traces.table import cells as table_cells
from corecast.readers.traces.table import header as table_header
from corecast.readers.traces.table import parquet as table_parquet
from corecast.readers.traces.table.cells import Cells, IrregularError
from corecast.readers.traces.table.columns import LABELS, ROLES
from corecast.readers.traces.table.header import Header
from corecast.readers.traces.table.order import clock_seconds, intervals_of
from corecast.readers.traces.table.totals import Events, to_changes
from corecast.readers.traces.units import Units, with_units


def find_header(file: InputFile) -> Header | None:
    return (table_parquet if table_parquet.is_parquet(file) else table_header).find_header(file)


def read(file: InputFile) -> Reading:
    return with_units(partial(_read, file))


def _read(file: InputFile, units: Units) -> Reading:
    if (header := find_header(file)) is None:
        raise file.error("has no header row that names events. Put one above the counts.")
    left_out, labels = LeftOut(), Vocabulary()
    if table_parquet.is_parquet(file):
        rows = _rows(file, header, table_parquet.parquet_cells(file, header), labels)
    else:
        try:
            if not header.delimiter:
                raise IrregularError
            rows = _rows(file, header, table_cells.fast_cells(file, header, left_out), labels)
        except IrregularError:
            left_out = LeftOut()
            rows = _rows(file, header, table_cells.careful_cells(file, header), labels)

    layout, remarks = header.layout, []
    if unused := [h for at, h in enumerate(layout.headings) if h and at not in layout.used]:
        remarks.append(f"Not counts, so not used: {', '.join(unused)}.")
    interval, times = intervals_of(rows, remarks)
    if any(role in rows for role in LABELS):
        _refuse_repeats(file, header, rows, interval)
    events: Events = {at: e for at, (_, e) in layout.events.items()}
    if "event" in rows:
        spellings, event = labels.decode(rows["event"])
        first = {name.lower(): name for name in reversed(spellings)}
        rows["event"], events = merge_codes(event, [first[name.lower()] for name in spellings])
        check_size(file, 0, len(events))
    to_changes(rows, events, interval, times["duration_s"], remarks)
    if "thread" in rows and "cpu" not in rows:
        _add_threads(rows, interval, events, labels, units)
    counts, names, cpus = _counts(file, header, rows, interval, events, labels)
    table = combine(counts, names, cpus, units).assign(**times)
    units.advance(len(table))
    table = finish(table, remarks)
    return Reading(table, remarks, left_out.rejections())


def _rows(
    file: InputFile, header: Header, batches: Iterable[Cells], labels: Vocabulary
) -> pd.DataFrame:
    """Numbers under each role's name and each event column's position, indexed by line."""
    layout, pieces, size = header.layout, [], 0
    for cells in batches:
        size += len(cells.lines) * len(layout.used)
        check_size(file, size)
        piece: dict[str | int, np.ndarray] = {}
        for role, at in layout.roles.items():
            if role in LABELS:
                piece[role] = labels.encode(cells.columns[at])
            elif role in ("time", "duration"):
                piece[role] = _seconds(file, header, cells, role)
            else:
                piece[role] = _not_negative(file, header, cells, at)
        piece |= {at: _not_negative(file, header, cells, at) for at in layout.events}
        pieces.append(pd.DataFrame(piece, index=cells.lines))
    if not size:
        raise file.error("has a header but no rows. Save or record it again.")
    return pd.concat(pieces)


def _seconds(file: InputFile, header: Header, cells: Cells, role: str) -> np.ndarray:
    at = header.layout.roles[role]
    if (clock := clock_seconds(cells.columns[at])) is not None:
        return clock
    return _not_negative(file, header, cells, at, ROLES[role])


def _not_negative(
    file: InputFile, header: Header, cells: Cells, at: int, unit: Column | None = None
) -> np.ndarray:
    heading = header.layout.headings[at]
    try:
        values = cells.numbers(at, file, header, unit)
    except (pa.ArrowNotImplementedError, pa.ArrowInvalid) as error:
        raise file.error(f"the column {heading!r} holds no numbers. Remove it.") from error
    if (bad := (values < 0) & (not is_metric(heading)) | np.isinf(values)).any():
        raise file.error(
            f"{values[bad][0]:g} under {heading!r} is out of range. Correct or empty the cell.",
            _place(header, cells.lines[bad][0]),
        )
    return values


def _place(header: Header, line: int) -> str:
    return f"{'line' if header.delimiter else 'row'} {line}"


def _refuse_repeats(
    file: InputFile, header: Header, rows: pd.DataFrame, interval: np.ndarray
) -> None:
    roles = [role for role in LABELS if role in rows]
    if (twice := rows[roles].assign(interval=interval).duplicated()).any():
        raise file.error(
            f"repeats the time and the {' and '.join(roles)} of an earlier row. Remove one, or "
            "number the intervals in a column called interval.",
            _place(header, twice.idxmax()),
        )


def _add_threads(
    rows: pd.DataFrame, interval: np.ndarray, events: Events, labels: Vocabulary, units: Units
) -> None:
    threads, thread = labels.decode(rows["thread"])
    rows = rows.assign(interval=interval, thread=thread)
    if isinstance(events, dict):
        rows = rows.melt(["interval", "thread"], list(events), "event")
        rows["event"] = pd.Index(list(events)).get_indexer(rows["event"])
        events = list(events.values())
    units.add_threads(rows.reset_index(drop=True), threads, events)


def _counts(
    file: InputFile,
    header: Header,
    rows: pd.DataFrame,
    interval: np.ndarray,
    events: Events,
    labels: Vocabulary,
) -> tuple[np.ndarray, list[str], list[str]]:
    """counts[interval, CPU, event], with the names of the events and of the CPUs."""
    in_rows, cpu = labels.decode(rows["cpu"]) if "cpu" in rows else ([""], np.zeros(len(rows), int))
    intervals, cpus = interval.max() + 1, cpu.max() + 1
    if isinstance(events, list):
        places, shape = (interval, cpu, rows["event"].to_numpy()), (intervals, cpus, len(events))
        return spread(file, rows["value"].to_numpy(), places, shape), events, in_rows

    columns = header.layout.events
    heading_cpu, heading_cpus = pd.factorize(np.array([cpu for cpu, _ in columns.values()]))
    event, spellings = pd.factorize(np.array([event for _, event in columns.values()]))
    names, event = number_repeats(spellings.tolist(), event, heading_cpu)
    check_size(file, intervals * cpus * len(heading_cpus) * len(names), len(names))
    # Filled one event at a time, so each event's counts lie together in memory.
    counts = np.full((len(names), len(heading_cpus), cpus, intervals), np.nan)
    for at, its_event, its_cpu in zip(columns, event, heading_cpu, strict=True):
        values = rows[at].to_numpy()
        counts[its_event, its_cpu] = spread(file, values, (cpu, interval), (cpus, intervals))
    both = [f"{above} {beside}".strip() for above in heading_cpus for beside in in_rows]
    return counts.reshape(len(names), -1, intervals).T, names, both


FORMAT = Format("table of counts", "traces", lambda file: find_header(file) is not None, read)
