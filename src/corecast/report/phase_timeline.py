"""The study's timeline: CPI over time, on a logarithmic scale and coloured by phase."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.lines import Line2D
from matplotlib.ticker import NullLocator

from corecast.phases.explain.stretches import outliers
from corecast.phases.features import cpi_of
from corecast.report.style import COLOURS, Captioned, new_figure

MAX_POINTS = 60_000
_CLOSE_UP = 300


@dataclass(frozen=True)
class Track:
    """One trace under one labelling."""

    title: str
    samples: pd.DataFrame
    phase: np.ndarray

    @cached_property
    def timed(self) -> bool:
        times = self.samples["time_s"]
        return bool(times.notna().all() and times.is_monotonic_increasing)

    @cached_property
    def x(self) -> np.ndarray:
        return self.samples["time_s" if self.timed else "interval"].to_numpy(float)

    @cached_property
    def y(self) -> np.ndarray:
        return cpi_of(self.samples)

    @cached_property
    def outlier(self) -> np.ndarray:
        return outliers(np.log(self.y), self.phase)

    @property
    def stride(self) -> int:
        """One sample in so many is drawn."""
        return -(-len(self.x) // MAX_POINTS)

    @property
    def x_label(self) -> str:
        return "Time (s)" if self.timed else "Interval"

    @staticmethod
    def inside(limits: tuple[float, float]) -> tuple[float, float]:
        """Where values beyond the limits are drawn."""
        margin = (limits[1] / limits[0]) ** 0.02
        return limits[0] * margin, limits[1] / margin


def colour_of(phase: int) -> str:
    return COLOURS[(phase - 1) % len(COLOURS)]


def limits_of(series: list[tuple[np.ndarray, np.ndarray]]) -> tuple[float, float]:
    """For values and their phases, a scale that holds each phase's middle and nearly all values."""
    ends = []
    for values, phase in series:
        ends += [*np.quantile(values, [0.002, 0.998]), *pd.Series(values).groupby(phase).median()]
    margin = max((max(ends) / min(ends)) ** 0.08, 1.02)
    return min(ends) / margin, max(ends) * margin


def plain_ticks(axis: Axis, low: float, high: float, count: int) -> None:
    """Round numbers at about even steps of a logarithmic axis, however narrow it is."""
    steps = np.geomspace(low, high, 2 * count + 1)[1::2]
    digits = 1 + (high < 10 * low) + (high < 1.5 * low)
    ticks = sorted({tick for step in steps if low <= (tick := float(f"{step:.{digits}g}")) <= high})
    axis.set_ticks(ticks, [f"{tick:g}" for tick in ticks])
    axis.set_minor_locator(NullLocator())


def timeline(tracks: list[Track], subject: str) -> Captioned:
    limits = limits_of([(t.y[~t.outlier], t.phase[~t.outlier]) for t in tracks])
    figure = new_figure(10, 1.7 + 1.4 * len(tracks))
    grid = figure.subplots(len(tracks), 2, sharey=True, width_ratios=[5, 2], squeeze=False)
    for (whole, close), track in zip(grid, tracks, strict=True):
        rows, y = np.arange(len(track.x)), track.y.clip(*track.inside(limits))
        nearby = rows[max(len(rows) - _CLOSE_UP, 0) // 2 :][: min(_CLOSE_UP, len(rows) // 3)]
        drawn = rows[(rows % track.stride == 0) | track.outlier]
        _dots(whole, track, y, drawn, 1.6 if len(rows) > 2000 else 3)
        whole.axvspan(track.x[nearby[0]], track.x[nearby[-1]], color="0.92", zorder=0)
        whole.set_title(track.title, loc="left", fontsize=9)
        whole.set(ylabel="CPI", yscale="log", ylim=limits)
        close.plot(track.x[nearby], y[nearby], color="0.8", linewidth=0.5, zorder=0)
        _dots(close, track, y, nearby, 2.5)
    plain_ticks(grid[0, 0].yaxis, *limits, 5)
    grid[0, 1].set_title("The grey stretch, close up", loc="left", fontsize=9)
    for axes in grid[-1]:
        axes.set_xlabel(tracks[-1].x_label)
    numbers = range(1, min(max(track.phase.max() for track in tracks), len(COLOURS)) + 1)
    keys = [Line2D([], [], color=colour_of(n), marker="s", lw=0, label=str(n)) for n in numbers]
    figure.legend(handles=keys, title="Phase", loc="outside right upper")
    caption = (
        f"CPI of {subject}, on a logarithmic scale and coloured by phase. Crosses "
        "are outliers. Values off the scale are drawn at its edge. Gaps are idle or uncounted."
    )
    if (stride := max(track.stride for track in tracks)) > 1:
        caption += f" The left shows one sample in {stride}, and every outlier."
    return Captioned("timeline", caption, figure)


def _dots(axes: Axes, track: Track, y: np.ndarray, rows: np.ndarray, size: float) -> None:
    extreme, usual = rows[track.outlier[rows]], rows[~track.outlier[rows]]
    # The commonest phase goes first, or it would cover the others.
    for number in pd.Series(track.phase[usual]).value_counts().index:
        own = usual[track.phase[usual] == number]
        axes.plot(track.x[own], y[own], "o", color=colour_of(number), ms=size, mew=0)
    axes.plot(track.x[extreme], y[extreme], "x", color="black", ms=4, mew=0.7)
