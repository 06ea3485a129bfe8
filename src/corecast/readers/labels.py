"""The paper's `manual`: labels from a user's file."""

from pathlib import Path

import numpy as np
import pandas as pd

from corecast.readers.input_file import InputFile
from corecast.readers.tabular.sheet import Column, has_header, read_sheet

MAX_LABELS = 32

_PHASE = Column(("phase", "label", "phaseid", "phasename"))
_INTERVAL = Column(("interval", "sample", "startinterval"), whole=True)
_TIME = Column(("time", "start", "starttime", "from"), "s")


def read_labels(path: str | Path, samples: pd.DataFrame, intervals: int) -> np.ndarray:
    """The name of each sample's phase, in a trace of `intervals` intervals.

    A row's phase holds from its `interval` or `time_s` until the next row's. A file with a row
    for each interval needs neither column.
    """
    file = InputFile(path)
    if not has_header(file, _PHASE.is_in):
        raise file.error("has no column called phase. Give it the columns interval and phase.")
    sheet = read_sheet(file, _PHASE.is_in)
    names, positions = sheet.text(_PHASE), samples["interval"].to_numpy(float)
    if names.isna().all():
        raise sheet.error("names no phase. Add a row for the start of each.")
    if sheet.position(_INTERVAL) is not None:
        starts, end = sheet.numbers(_INTERVAL), intervals - 1.0
    elif len(names) == intervals:
        starts, end = pd.Series(np.arange(intervals), index=names.index), intervals
    elif sheet.position(_TIME) is not None:
        if not samples["time_s"].is_monotonic_increasing:
            raise sheet.error("gives times, but the trace has none that rise. Give intervals.")
        # An interval belongs to the phase that holds at its middle.
        seconds = samples["duration_s"].fillna(0)
        end = samples["time_s"].iloc[-1] + (intervals - positions[-1]) * seconds.max()
        starts, positions = sheet.numbers(_TIME), (samples["time_s"] - seconds / 2).to_numpy()
    else:
        raise sheet.error(
            f"has {len(names):,} rows for {intervals:,} intervals. Give a row for each, or add a "
            "column called interval that says where each phase starts."
        )
    sheet.refuse(starts.isna(), lambda _: "does not say where the phase starts. Fill it in.")
    sheet.refuse(
        (starts > end) & names.notna(),
        lambda row: f"{starts[row]:g} is past the trace's end. Is this another trace's file?",
    )
    sheet.refuse(
        starts.duplicated(), lambda row: f"a second phase starts at {starts[row]:g}. Remove one."
    )

    starts = starts.sort_values()
    row = np.searchsorted(starts, positions, side="right") - 1
    if row[0] < 0:
        raise sheet.error(
            f"starts at {starts.iloc[0]:g}, after the trace's first busy interval. Add a row for 0."
        )
    labels = names[starts.index].iloc[row]
    sheet.refuse(labels.isna(), lambda _: "names no phase for a busy interval. Fill it in.")
    # A name typed in another letter case is the same phase, under its first spelling.
    labels = labels.groupby(labels.str.casefold().to_numpy()).transform("first")
    if labels.nunique() > MAX_LABELS:
        raise sheet.error(f"names more than the limit of {MAX_LABELS} phases. Merge some.")
    return labels.to_numpy(object)
