"""The text of `perf script`, read in pieces. Only distinct lines reach Python.

COMMAND [PID/]TID [[CPU]] TIME: [PERIOD] [EVENT:] [ADDRESS SYMBOL (MODULE)]
<tab> ADDRESS SYMBOL (MODULE)      with call graphs, from the leaf to the root
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, TextIO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.lib.stride_tricks import sliding_window_view

from corecast.readers.base import Rejection
from corecast.readers.input_file import InputFile
from corecast.readers.traces.stacks import symbols
from corecast.readers.traces.stacks.profile import FUNCTIONS, Stacks

HEADER = re.compile(r"^(?![\t#])(?:.{0,80}? )?\d{1,10}\.\d{6}(?:\d{3})?:(?= |$)", re.MULTILINE)
RECORD = "PERF_RECORD_"
"""The start of those events that are perf's bookkeeping."""

_PIECE, _LONGEST_SAMPLE = 2 << 20, 1 << 20
_REMEMBERED_LINES = 300_000
_MARGIN = b" " * 24
"""Before each piece, so that a look back from a time stays within the data."""
_THREAD = re.compile(r"\s*(.*?)(?:(?:^|\s+)(?:(-?\d+)/)?(-?\d+))?(?:\s+\[\d+\])?\s*")
_AFTER_TIME = (
    rf"^: *(?:(?P<period>\d+) +)?(?P<event>{RECORD}[A-Z_]+|[A-Za-z]\S*:(?: |$))? *(?P<frame>.*)"
)
_FRAME = re.compile(r"\s+[0-9a-f]+(?: (.*))?")
_ADDRESS = re.compile(r"^[0-9a-f]+(?: +|$)")
_BACKWARDS, _LATEST_S = 0.1, 1
"""perf prints in the order of time, but for up to this share of the samples, and by this time."""
_BLANK, _OTHER = -1, -2


@dataclass(frozen=True)
class Script:
    events: pd.DataFrame
    """In the order of `time`: each sample's or record's `process`, `thread`, `event`, `period` and
    `stack`."""
    stacks: Stacks
    rejected: list[Rejection]


def read_script(text: TextIO, file: InputFile, has_code: Callable[[str], bool]) -> Script:
    """`has_code` says which events' lines end with a frame. Tracepoints' end with arguments."""
    parser = _Parser(has_code)
    for piece in _pieces(text, file, parser):
        parser.add(piece)
    return parser.script(file)


def _pieces(text: TextIO, file: InputFile, parser: "_Parser") -> Iterator[bytes]:
    """Each begins with a sample's first line."""
    rest = text.read(1).removeprefix("\ufeff")
    while more := text.read(_PIECE):
        rest += more
        cut = end = rest.rfind("\n")
        while cut > 0 and not HEADER.match(rest, cut + 1):
            cut = rest.rfind("\n", 0, cut) if end - cut < _LONGEST_SAMPLE else -1
        if cut > 0:
            yield rest[: cut + 1].encode()
            rest = rest[cut + 1 :]
        elif len(rest) > 8 * _LONGEST_SAMPLE:
            raise file.error("has megabytes of text without a sample.", f"line {parser.lines + 1}")
    whole, _, partial = rest.rpartition("\n")
    # A whole line ends with its module, unless the text was printed without those.
    if partial.strip() and not partial.rstrip().endswith(")") and whole:
        parser.leave_out("the last line is cut off", 1, parser.lines + whole.count("\n") + 1)
        rest = whole
    yield f"{rest}\n".encode()


class _Parser:
    def __init__(self, has_code: Callable[[str], bool]) -> None:
        self.lines, self._has_code = 0, has_code
        self._functions: dict[symbols.Function, int] = {}
        self._names: dict[str, int] = {}
        self._events: list[pd.DataFrame] = []
        self._stacks: list[Stacks] = []
        self._left_out, self._first_lines = Counter[str](), dict[str, int]()
        self._of_line = lru_cache(_REMEMBERED_LINES)(self._function_of_line)
        self._of_frame = lru_cache(_REMEMBERED_LINES)(self._function_of_frame)

    def add(self, piece: bytes) -> None:
        data = np.frombuffer(_MARGIN + piece, np.uint8)
        ends = np.flatnonzero(data == ord("\n"))
        starts = np.r_[len(_MARGIN), ends[:-1] + 1]
        rows, *edges = _headers(data, starts, ends)
        is_header = np.zeros(len(ends), bool)
        is_header[rows] = True
        others = np.flatnonzero(~is_header & (ends > starts))
        frames = _mapped(_cut(data, starts[others], ends[others]), self._of_line)
        sample = is_header.cumsum()[others] - 1
        frames[(sample < 0) & (frames >= 0)] = _OTHER
        if len(odd := others[frames == _OTHER]):
            self.leave_out("neither a sample nor a frame", len(odd), self.lines + odd[0])
        self.lines += len(ends)
        if len(rows):
            thread, time, rest = map(_cut, [data] * 3, [starts[rows], *edges], [*edges, ends[rows]])
            self._add_samples(thread, time, rest, sample[frames >= 0], frames[frames >= 0])

    def _add_samples(
        self,
        thread: pa.Array,
        time: pa.Array,
        rest: pa.Array,
        sample: np.ndarray,
        frames: np.ndarray,
    ) -> None:
        rest = rest.dictionary_encode()
        parts, at = pc.extract_regex(rest.dictionary, _AFTER_TIME), rest.indices.to_numpy()
        period, event, frame = (parts.field(name) for name in ("period", "event", "frame"))
        period = pc.if_else(pc.equal(period, ""), "1", period).cast(pa.float64()).to_numpy()
        has_code = _mapped(event, lambda name: self._has_code(name.rstrip(": "))).astype(bool)
        leaf = _mapped(pc.if_else(has_code, frame, ""), self._of_frame)[at]
        program, pid, tid = _mapped(thread, self._thread).T

        depth = np.bincount(sample, minlength=len(at))
        ends = (1 + depth.clip(min=1)).cumsum()
        joined = np.empty(ends[-1], np.int32)
        joined[np.r_[0, ends[:-1]]], joined[ends - 1] = program, leaf
        from_leaf = np.arange(len(sample)) - (depth.cumsum() - depth)[sample]
        joined[ends[sample] - 1 - from_leaf] = frames
        stacks, stack = Stacks(pd.DataFrame(), joined, np.r_[0, ends]).distinct()
        columns = {
            "time": time.cast(pa.float64()).to_numpy(),
            "process": pid,
            "thread": tid,
            "event": _mapped(event, self._event)[at],
            "period": period[at],
            "stack": stack + sum(map(len, self._stacks)),
        }
        self._events.append(pd.DataFrame(columns))
        self._stacks.append(stacks)

    def script(self, file: InputFile) -> Script:
        if not self._events:
            raise file.error("holds no samples. Record it again with: corecast record -- PROGRAM")
        frames = np.concatenate([stacks.frames for stacks in self._stacks])
        depths = np.concatenate([np.diff(stacks.starts) for stacks in self._stacks])
        self._stacks.clear()
        stacks, moved = Stacks(pd.DataFrame(), frames, np.r_[0, depths.cumsum()]).distinct()
        frames = self._in_their_modules(stacks.frames)
        events = pd.concat(self._events, ignore_index=True)
        if (events["time"].diff() < 0).mean() > _BACKWARDS:
            raise file.error("has times that keep going back. Print it without --deltatime.")
        if (events["time"][events["time"] > 0].diff() < -_LATEST_S).any():
            raise file.error(
                "has a time that starts again, as if it held several recordings. To use them as "
                "repeats, put each into a file of its own, and give their folder."
            )
        events = events.sort_values("time", kind="stable", ignore_index=True)
        events["stack"] = moved[events["stack"]]
        events["event"] = pd.Categorical.from_codes(events["event"], list(self._names))
        functions = pd.DataFrame(list(self._functions), columns=FUNCTIONS)
        rejected = [
            Rejection(reason, count, f"first at line {self._first_lines[reason] + 1}")
            for reason, count in self._left_out.items()
        ]
        return Script(events, Stacks(functions, frames, stacks.starts), rejected)

    def leave_out(self, reason: str, count: int, first_line: int) -> None:
        self._left_out[reason] += count
        self._first_lines.setdefault(reason, first_line)

    def _in_their_modules(self, frames: np.ndarray) -> np.ndarray:
        """An inlined function belongs to the module of its caller."""
        known = list(self._functions)
        is_inlined = np.array([module == symbols.INLINED for _, module, _ in known])[frames]
        if not is_inlined.any():
            return frames
        caller = frames[np.maximum.accumulate(np.where(is_inlined, 0, np.arange(len(frames))))]
        at, pairs = pd.factorize((frames.astype(int) * len(known) + caller)[is_inlined])
        placed = [
            (known[own][0], *(known[host] if known[host][1] else known[own])[1:])
            for own, host in zip(*np.divmod(pairs, len(known)), strict=True)
        ]
        frames = frames.copy()
        frames[is_inlined] = np.array(list(map(self._number, placed)))[at]
        return frames

    def _function_of_line(self, line: str) -> int:
        if found := _FRAME.fullmatch(line.rstrip()):
            return self._of_frame(f"0 {(found[1] or '').lstrip()}")
        return _OTHER if line.strip() and not line.startswith("#") else _BLANK

    def _function_of_frame(self, frame: str) -> int:
        return self._number(symbols.function_of(_ADDRESS.sub("", frame)))

    def _thread(self, text: str) -> tuple[int, int, int]:
        found = _THREAD.fullmatch(text)
        assert found
        pid, tid = (int((number or "-1")[:9]) for number in found.groups()[1:])
        return self._number(symbols.program_of(found[1])), pid, tid

    def _event(self, name: str) -> int:
        return self._names.setdefault(name.rstrip().removesuffix(":"), len(self._names))

    def _number(self, function: Any) -> int:
        return self._functions.setdefault(function, len(self._functions))


def _headers(data: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, ...]:
    """The lines that `HEADER` matches, and where their times start and end."""
    colons = np.flatnonzero(data == ord(":"))
    colons = colons[data[colons - 1] - ord("0") < 10]
    dots = colons - np.where(data[colons - 7] == ord("."), 7, 10)
    is_time = data[dots] == ord(".")
    colons, dots = colons[is_time], dots[is_time]
    # Looking back from the colon, and then from the dot, to the first byte that is no digit.
    behind = sliding_window_view(data[::-1], len(_MARGIN) // 2)
    decimals, digits = (
        (behind[len(data) - end] - ord("0") > 9).argmax(axis=1) for end in (colons, dots)
    )
    rows, before = np.searchsorted(ends, colons), data[dots - digits - 1]
    fits = (decimals == colons - dots - 1) & (digits > 0) & (before <= ord(" "))
    fits &= (data[starts[rows]] != ord("\t")) & (data[starts[rows]] != ord("#"))
    at = np.flatnonzero(fits)[np.diff(rows[fits], prepend=-1) > 0]
    return rows[at], (dots - digits)[at], colons[at]


def _cut(data: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> pa.Array:
    """The texts between these places, which are in order."""
    offsets = np.r_[np.column_stack([starts, ends]).ravel(), len(data)].astype(np.int32)
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(data)]
    both = pa.Array.from_buffers(pa.string(), len(offsets) - 1, buffers)
    return both.take(np.arange(0, len(both), 2))


def _mapped(texts: pa.Array, function: Callable[[str], Any]) -> np.ndarray:
    encoded = texts.dictionary_encode()
    values = np.array(list(map(function, encoded.dictionary.to_pylist())), np.int32)
    return values[encoded.indices.to_numpy()]
