"""The top-down percentages that perf prints beside its counts, or by default in place of some."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from corecast.readers.traces.choice import metric_basis
from corecast.readers.traces.events import parse

_LEVEL_1 = "frontend[_ ]bound|backend[_ ]bound|bad[_ ]speculation|retiring|smt_contention"
NAME = rf"tma_\w+|(?i:{_LEVEL_1})(?:_\w+)?\b"
"""Intel's names start with tma_. AMD's and Arm's do not, and AMD's second level adds a word."""
METRIC = rf"(?:%|percent)(?: of slots|slots|ops)? +(?P<name>{NAME})"
GROUP = r"(?:Topdown|Pipeline)L\d"
"""Stands where an event would, on the first line of a group of metrics."""

_CORE_TYPE = r"(?P<core>cpu_(?:core|atom|lowpower))"
_NEGLIGIBLE = 1e-6


def may_hold_metrics(text: str) -> bool:
    """Cheap, as most traces have none. One character is found much faster than a word."""
    has_percent = "%" in text or "percent" in text[: 1 << 18]
    return has_percent and ("tma_" in text or "etiring" in text)


def column_names(names: pa.Array) -> pa.Array:
    plain = pc.replace_substring(pc.ascii_lower(names), " ", "_")
    return pc.replace_substring_regex(plain, "^(?:tma_)?(.+)$", r"tma_\1")


def core_types(lines: pa.Array) -> np.ndarray:
    """The core type that each line is about: the last one named."""
    named = pc.extract_regex(lines, _CORE_TYPE).flatten()[0]
    return pc.fill_null(pc.fill_null_forward(named), "").to_numpy(zero_copy_only=False)


def apart(rows: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The rows of counts and those of metrics, with the `interval`s that have counts numbered."""
    interval = np.cumsum(np.diff(rows["time"], prepend=-1) != 0) - 1
    if "core" not in rows:
        return rows.assign(interval=interval), rows[:0]
    is_count = rows["core"].isna().to_numpy()
    has_counts = np.bincount(interval, is_count) > 0
    rows = rows.assign(interval=(np.cumsum(has_counts) - 1)[interval])
    return rows[is_count], rows[~is_count & has_counts[interval]]


def weights(metrics: pd.DataFrame, counts: pd.DataFrame, events: list[str]) -> np.ndarray:
    """Each metric's weight among threads and core types: the cycles, or else slots, behind it.

    Both frames have `sample` (an interval's CPU or thread) and `value`. `metrics` has `core`, and
    `counts` the position of its `event`.
    """
    parsed = [parse(event) for event in events]
    names = [event.name for event in parsed]
    chosen = metric_basis(names)
    is_basis = np.array([name == chosen for name in names])
    basis = counts[is_basis[counts["event"]]]
    cores = np.array([e.core_type * bool(re.fullmatch(_CORE_TYPE, e.core_type)) for e in parsed])
    sums = basis["value"].groupby([basis["sample"], cores[basis["event"]]]).sum()
    found = sums.reindex(pd.MultiIndex.from_frame(metrics[["sample", "core"]]))
    return found.fillna(0).to_numpy() + _NEGLIGIBLE
