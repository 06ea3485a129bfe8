"""From a live trace's intervals to one record each: its phase, any change, and the forecast."""

from collections import deque
from typing import Any

import numpy as np
import pandas as pd

from corecast.phases.features import (
    RARE_COUNT,
    RARE_PER_INSTRUCTION,
    has_cpi,
    least_rate,
    rated_events,
)
from corecast.phases.online.blend import Blend
from corecast.phases.online.tracker import Tracker
from corecast.phases.samples import IDLE_BELOW, MAX_EVENTS, ONE_CORE_PER_S, WRAPPED

HISTORY = 2000
"""Samples that forecasts learn from: fewer than for a file, to stay cheap beside the program."""

Record = dict[str, Any]


class Watcher:
    def __init__(self, horizon: int) -> None:
        self._horizon, self._intervals = horizon, 0
        self._events: list[str] = []
        self._with_cpi = False
        self._speeds: deque[float] = deque([0.0] * 3, maxlen=3)
        self._usual = 0.0
        self._restart()

    def _restart(self) -> None:
        self._tracker: Tracker | None = None
        self._blends: list[Blend] = []
        self._phase: int | None = None
        self._point = np.full(len(self._events), np.nan)

    def records(self, intervals: pd.DataFrame) -> list[Record]:
        """`intervals` are the next ones, as the readers give them."""
        if not self._with_cpi and (has_cpi(intervals) or not self._events):
            self._with_cpi = has_cpi(intervals)
            self._events = rated_events(intervals)[: 1 + MAX_EVENTS]
            self._restart()
        counts = intervals.reindex(columns=self._events).to_numpy(float)
        seconds = intervals["duration_s"].to_numpy()
        with np.errstate(divide="ignore", invalid="ignore"):
            if self._with_cpi:
                work = intervals["instructions"].to_numpy()
                rare = np.r_[0, [RARE_PER_INSTRUCTION] * (len(self._events) - 1)]
                points = np.log(counts / work[:, None] + rare)
                cpus = intervals["busy_cpus"].fillna(1).to_numpy().clip(1)
                left_out = list(map(self._left_out, counts[:, 0], work, seconds * cpus))
            else:
                # For each second on a CPU, so that a busy neighbour makes no phase.
                cpu_s = intervals.get("cpu_s", pd.Series(np.nan, intervals.index)).to_numpy()
                basis = np.where(cpu_s > 0, cpu_s, seconds)[:, None]
                rare = np.maximum(RARE_COUNT / seconds[:, None], [*map(least_rate, self._events)])
                points = np.log(counts / basis + rare)
                reason = np.where(np.isnan(counts).all(axis=1), "uncounted", "idle")
                left_out = np.where((counts > 0).any(axis=1), "", reason).tolist()

        records, busy = [], []
        for time_s, point, why in zip(intervals["time_s"], points, left_out, strict=True):
            record = {"interval": self._intervals, "time_s": time_s, "cpi": None, "phase": None}
            records.append(record | {"changed": False, "left_out": why or None, "forecast": None})
            self._intervals += 1
            if not why:
                records[-1] |= self._label(point)
                busy.append((records[-1], point[0]))
        if busy:
            self._forecast(*map(list, zip(*busy, strict=True)))
        return records

    def _left_out(self, cycles: float, instructions: float, cpu_seconds: float) -> str:
        if not (cycles < WRAPPED and instructions < WRAPPED and cpu_seconds > 0):
            return "uncounted"
        self._speeds.append(cycles / cpu_seconds)
        self._usual = min(max(self._usual, min(self._speeds)), ONE_CORE_PER_S)
        return "" if instructions and self._speeds[-1] > IDLE_BELOW * self._usual else "idle"

    def _label(self, point: np.ndarray) -> Record:
        self._point = np.where(np.isfinite(point), point, self._point)
        filled = np.nan_to_num(self._point, nan=np.log(RARE_PER_INSTRUCTION))
        self._tracker = self._tracker or Tracker(filled)
        previous, self._phase = self._phase, self._tracker.label(filled)
        cpi = round(float(np.exp(point[0])), 4) if self._with_cpi else None
        return {"cpi": cpi, "phase": self._phase, "changed": previous not in (None, self._phase)}

    def _forecast(self, records: list[Record], log_cpi: list[float]) -> None:
        phases = np.array([record["phase"] for record in records])
        if not self._blends:
            self._blends = [Blend(self._horizon, phases[:1], True, HISTORY)]
            self._blends += [
                Blend(self._horizon, np.array(log_cpi[:1]), False, HISTORY)
            ] * self._with_cpi
        columns = {"phase": self._blends[0].extend(phases).estimate.astype(int).tolist()}
        if self._with_cpi:
            parts = np.exp(self._blends[1].extend(np.array(log_cpi))).astype(float).round(4)
            columns |= dict(zip(("cpi", "low", "high"), parts.tolist(), strict=True))
        for row, record in enumerate(records):
            record["forecast"] = {name: rows[row] for name, rows in columns.items()}
