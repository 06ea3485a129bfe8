"""Intervals that stand for the whole run, weighted by instructions as SimPoint's are."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from corecast.phases.features import cpi_of, has_cpi, seconds_of
from corecast.phases.metrics import run_starts

CLOSE = 0.01
"""A representative's CPI is this close to that of the samples that it stands for, if any is."""

_MOST_SPLITS = 2


class Representatives:
    def __init__(self, samples: pd.DataFrame, features: np.ndarray, phase: np.ndarray) -> None:
        self._samples, self._features, self._phase = samples, features, phase
        self._cpi = cpi_of(samples)
        self._work = (
            samples["instructions"] if has_cpi(samples) else seconds_of(samples)
        ).to_numpy()
        # The first and last sample of a run may be partly of another phase.
        self._inner = np.ones(len(phase), bool)
        self._inner[np.r_[run_starts(phase), run_starts(phase) - 1]] = False

    def one_for_each_phase(self) -> np.ndarray:
        return np.array([self._typical(rows)[0] for rows in self._phases()])

    def table(self) -> pd.DataFrame:
        """As above, but where no sample has a phase's CPI, its faster and slower parts get one."""
        chosen = [pair for rows in self._phases() for pair in self._split(rows, _MOST_SPLITS)]
        rows, work = map(np.array, zip(*chosen, strict=True))
        table = self._samples.iloc[rows][["interval", "time_s"]].reset_index(drop=True)
        table.insert(0, "phase", self._phase[rows])
        return table.assign(cpi=self._cpi[rows], weight=work / work.sum())

    def _phases(self) -> list[np.ndarray]:
        return [np.flatnonzero(self._phase == number) for number in np.unique(self._phase)]

    def _split(self, rows: np.ndarray, splits: int) -> Iterator[tuple[int, float]]:
        row, miss = self._typical(rows)
        if miss <= 2 * CLOSE or not splits:
            yield row, self._work[rows].sum()
            return
        faster = self._cpi[rows] < np.average(self._cpi[rows], weights=self._work[rows])
        for part in (rows[faster], rows[~faster]):
            yield from self._split(part, splits - 1)

    def _typical(self, rows: np.ndarray) -> tuple[int, float]:
        """Of the samples with the right CPI, the one nearest the median rates, and its miss."""
        cpi = self._cpi[rows]
        miss = np.nan_to_num(np.abs(cpi / np.average(cpi, weights=self._work[rows]) - 1))
        close = miss <= max(CLOSE, miss.min())
        close = close & self._inner[rows] if (close & self._inner[rows]).any() else close
        members = self._features[rows]
        distance = np.abs(members[close] - np.median(members, axis=0))[:, 1:].sum(axis=1)
        best = np.flatnonzero(close)[(distance + miss[close]).argmin()]
        if np.isnan(cpi).all():
            best = np.abs(members - np.median(members, axis=0)).sum(axis=1).argmin()
        return rows[best], miss[best]
