"""`perf stat -I` from a pipe, as it is written."""

import os
import select
import time
from collections.abc import Iterator

import pandas as pd

from corecast.readers.input_file import InputFile
from corecast.readers.traces.choice import choose
from corecast.readers.traces.lines import batch_of
from corecast.readers.traces.neighbours import RECORD
from corecast.readers.traces.perf.reader import Trace
from corecast.readers.traces.perf.rows import split_last_interval
from corecast.readers.traces.perf.styles import style_of
from corecast.readers.traces.units import Units

QUIET_S = 0.1
"""perf writes an interval at once, so after this long a silence it is whole."""
LONGEST_WAIT_S, DUTY = 0.8, 0.025
"""Lines are gathered for up to this long, so that parsing takes about this share of a core."""

_PIECE_BYTES = 256 << 10
_SEARCHED_BYTES = 16 << 20


def live_intervals(file: InputFile, descriptor: int, remarks: list[str]) -> Iterator[pd.DataFrame]:
    """Tables like a reader's, of the intervals that have come in. Remarks are added at the end."""
    trace, pending, first_line, searched, done = None, None, 1, 0, None
    for text, quiet in _pieces(descriptor):
        if trace is None and (style := style_of(text)):
            trace = Trace(file, style, Units(keep=False))
        if trace is None:
            if (searched := searched + len(text)) > _SEARCHED_BYTES:
                break
            continue
        batch = batch_of(text, first_line)
        first_line += len(batch.lines)
        rows = pd.concat([pending, trace.rows.parse(batch)], ignore_index=True)
        late = rows["time"] == done
        trace.rows.left_out.add(
            "lines that came after their interval", rows["line"][late].to_numpy()
        )
        rows = rows[~late]
        whole, pending = (rows, None) if quiet else split_last_interval(file, rows)
        if len(whole):
            done = whole["time"].iloc[-1]
            yield from map(_named, trace.pieces([whole]))
    if trace is None:
        raise file.error(
            "holds no intervals of perf stat -I. perf writes them to standard error, so pipe "
            f"that: {RECORD.partition(' -o ')[0]} PROGRAM 2>&1 >/dev/null | corecast watch"
        )
    remarks += trace.remarks
    remarks += (f"Left out {r.rows:,}: {r.reason}." for r in trace.rows.left_out.rejections())


def _named(piece: pd.DataFrame) -> pd.DataFrame:
    """With the columns `cycles` and `instructions`, whatever the events are called."""
    chosen = choose(list(piece.columns[piece.count() > 0]), list(piece))
    columns = {name: values for name, values in piece.items() if name not in chosen}
    for meaning, name in zip(("cycles", "instructions"), chosen, strict=True):
        columns[meaning] = piece[name] if name else float("nan")
    return pd.DataFrame(columns)


def _pieces(descriptor: int) -> Iterator[tuple[str, bool]]:
    """Whole lines, and whether the writer has paused. The pipe is never left to fill up."""
    buffer, due, ready_at, arrived = bytearray(), None, 0.0, 0.0
    while True:
        wait = None if due is None else max(due - time.monotonic(), 0)
        if readable := select.select([descriptor], [], [], wait)[0]:
            if not (chunk := os.read(descriptor, _PIECE_BYTES)):
                yield buffer.decode(errors="replace"), True
                return
            buffer += chunk
            arrived = time.monotonic()
            due = due or max(ready_at, arrived + 1.2 * QUIET_S)
        now = time.monotonic()
        if (due and now >= due) or len(buffer) >= _PIECE_BYTES:
            end = buffer.rfind(b"\n") + 1 or len(buffer) * (len(buffer) >= _PIECE_BYTES)
            quiet, start = not readable and now - arrived >= QUIET_S, time.process_time()
            yield buffer[:end].decode(errors="replace"), quiet and end == len(buffer)
            del buffer[:end]
            ready_at = now + min((time.process_time() - start) / DUTY, LONGEST_WAIT_S)
            due = None if quiet else max(ready_at, now + QUIET_S)
