"""Putting the rows of a plain trace table into intervals, in time order."""

import numpy as np
import pandas as pd
import pyarrow as pa

from corecast.readers.traces.table.columns import LABELS

_CLOCK = r"\s*\d+[-/.:]\d+[-/.:]\d+[ T].*:.*|\d+:\d\d:\d\d[.\d]* ?([AaPp][Mm]|Z|[-+].*)"


def clock_seconds(column: pa.Array) -> np.ndarray | None:
    """Seconds since 1970 if the column holds dates, and otherwise None."""
    if not pa.types.is_timestamp(column.type):
        if not column[:20].to_pandas().astype(str).str.fullmatch(_CLOCK).any():
            return None
        column = column.cast(pa.string())
    # Only ISO dates: with day and month open to doubt, the file's own order is the safer guide.
    moments = pd.to_datetime(column.to_pandas(), format="ISO8601", errors="coerce", utc=True)
    return (moments - pd.Timestamp(0, tz="UTC")).dt.total_seconds().to_numpy()


def intervals_of(
    rows: pd.DataFrame, remarks: list[str]
) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """Each row's interval, and what the file says of each interval's time and busy CPUs."""
    labels = [role for role in LABELS if role in rows]
    series = rows.groupby(labels).ngroup().to_numpy() if labels else np.zeros(len(rows), int)
    key = next((k for k in ("interval", "time") if k in rows and rows[k].notna().all()), None)
    if key == "interval" and rows[key].nunique() < 2:  # the length of the intervals, not a number
        key = "time" if "time" in rows and rows["time"].notna().all() else None
    if "time" in rows and rows["time"].isna().any():
        remarks.append("Some times are missing, or are dates in another spelling than ISO 8601.")
    position = rows[key] if key else pd.Series(series).groupby(series).cumcount()
    interval, repeat = _in_order(position.to_numpy(float), series, bool(labels), remarks)

    def per_interval(role: str) -> np.ndarray:
        values = np.full(interval.max() + 1, np.nan)
        values[interval] = rows.get(role, np.nan)
        return values

    time_s, duration_s = _times(per_interval("time"))
    known = {"time_s": time_s, "duration_s": duration_s, "repeat": np.zeros(len(time_s))}
    known["repeat"][interval] = repeat
    given = {"duration_s": "duration", "busy_cpus": "busy_cpus"}
    return interval, known | {name: per_interval(r) for name, r in given.items() if r in rows}


def _in_order(
    position: np.ndarray, series: np.ndarray, shared: bool, remarks: list[str]
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's rank, and its run. Rows of different series (CPUs, events) with one position are
    `shared`."""
    step = (
        pd.Series(position).groupby(series).diff().to_numpy()
        if shared
        else np.diff(position, prepend=np.nan)
    )
    run, back = np.zeros(len(position), int), step < 0
    if back.any():
        usual = np.nanmedian(step)
        if usual > 0 and (position[back] <= position.min() + usual / 2).all():
            run = pd.Series(back).groupby(series).cumsum().to_numpy()
            remarks.append(
                "The time starts again, so the file holds several runs, joined in order."
            )
        else:
            remarks.append("The rows were not in time order, and have been sorted.")
    elif not shared:
        return np.arange(len(position)), run
    order = np.lexsort((position, run))
    is_new = np.ones(len(order), bool)
    if shared:
        is_new[1:] = (np.diff(position[order]) != 0) | (np.diff(run[order]) != 0)
    interval = np.empty(len(order), int)
    interval[order] = np.cumsum(is_new) - 1
    return interval, run


def _times(times: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Times that never go back, and durations where the times are fine enough to give them."""
    steps = np.diff(times, prepend=0)
    if not (steps[1:] > 0).any():
        return times, np.full(len(times), np.nan)
    usual, restarts = np.median(steps[1:][steps[1:] > 0]), steps < 0
    restarts[0] = False
    # Only a time that is about one step from zero says how long the first interval was.
    is_first = restarts | (np.arange(len(times)) == 0)
    durations = np.where(is_first, np.where(abs(times / usual - 1) < 0.5, times, np.nan), steps)
    if (steps[1:] == 0).any():
        durations[:] = np.nan
    offset = np.cumsum(np.where(restarts, np.nan_to_num(durations, nan=usual) - steps, 0))
    return times + offset, durations.round(9)
