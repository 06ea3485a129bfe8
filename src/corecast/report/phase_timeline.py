"""The figures of one trace: CPI over time, coloured by phase, and each phase's signature."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm, to_rgba_array
from matplotlib.patches import Patch

from corecast.phases.classifiers import DEFAULT_CLASSIFIER
from corecast.phases.features import cpi_of
from corecast.report.style import COLOURS, Captioned, new_figure

_MAX_POINTS = 20_000
_CLOSE_UP = 400
_MAX_EVENTS = 16


def trace_figures(
    samples: pd.DataFrame,
    labels: list[np.ndarray],
    quality: pd.DataFrame,
    phases: pd.DataFrame,
    signatures: pd.DataFrame,
) -> list[Captioned]:
    """`labels` has an entry for each row of `quality`. The signature is of one of them."""
    names = list(quality["classifier"])
    shown = DEFAULT_CLASSIFIER if DEFAULT_CLASSIFIER in names else names[0]
    return [
        timeline(samples, labels, quality),
        signature(*(table[table["classifier"] == shown] for table in (phases, signatures))),
    ]


def timeline(samples: pd.DataFrame, labels: list[np.ndarray], quality: pd.DataFrame) -> Captioned:
    timed = samples["time_s"].notna().all() and samples["time_s"].is_monotonic_increasing
    x, cpi = samples["time_s" if timed else "interval"].to_numpy(), cpi_of(samples)
    everywhere = np.sort(np.random.default_rng(0).permutation(len(x))[:_MAX_POINTS])
    nearby = np.arange(max(len(x) - _CLOSE_UP, 0) // 2, len(x))[:_CLOSE_UP]
    low, high = np.quantile(cpi, [0.001, 0.999])

    figure = new_figure(10, 1.9 + 1.15 * len(labels))
    grid = figure.subplots(len(labels), 2, sharex="col", width_ratios=[5, 2], squeeze=False)
    for (whole, close), phase, row in zip(grid, labels, quality.itertuples(), strict=True):
        _dots(whole, x, cpi.clip(low, high), phase, everywhere, 3 if len(x) > 2000 else 8)
        whole.axvspan(x[nearby[0]], x[nearby[-1]], color="0.9", zorder=0)
        whole.set_title(
            f"{row.classifier}: {row.phases} phase{'s' * (row.phases > 1)}, CCoV {row.ccov:.3f}, "
            f"mean duration {row.mean_duration:,.1f} samples",
            loc="left",
            fontsize=9,
        )
        whole.set_ylabel("CPI")
        close.plot(x[nearby], cpi[nearby], color="0.8", linewidth=0.5, zorder=0)
        _dots(close, x, cpi, phase, nearby, 6)
    grid[0, 1].set_title("The grey stretch, close up", loc="left", fontsize=9)
    for axes in grid[-1]:
        axes.set_xlabel("Time (s)" if timed else "Interval")
    numbers = range(1, min(quality["phases"].max(), len(COLOURS)) + 1)
    handles = [Patch(color=COLOURS[number - 1], label=str(number)) for number in numbers]
    figure.legend(handles=handles, title="Phase", loc="outside right upper")
    caption = (
        f"Cycles per instruction of {quality['trace'].iloc[0]}, coloured by phase. Phases are "
        "numbered by rising CPI. Gaps are idle or uncounted intervals. On the left, the highest "
        "and lowest 0.1% are drawn at the edge."
    )
    if len(x) > _MAX_POINTS:
        caption += f" It shows {_MAX_POINTS:,} of the {len(x):,} samples, drawn at random."
    return Captioned("timeline", caption, figure)


def signature(phases: pd.DataFrame, signatures: pd.DataFrame) -> Captioned:
    by_event = signatures.pivot(index="event", columns="phase", values="relative_to_trace")
    spread = by_event.std(axis=1, ddof=0).fillna(-1).drop("cycles")
    events = ["cycles", *spread.nlargest(_MAX_EVENTS - 1).index]
    rates = signatures.pivot(index="event", columns="phase", values="per_1000_instructions")

    figure = new_figure(min(4.5 + 0.8 * len(phases), 16), 1.3 + 0.32 * len(events))
    axes = figure.subplots()
    ratios = by_event.loc[events].to_numpy().clip(0.25, 4)
    image = axes.imshow(ratios, cmap="RdBu_r", norm=LogNorm(0.25, 4), aspect="auto")
    for (row, column), rate in np.ndenumerate(rates.loc[events].to_numpy()):
        dark = not 0.4 < np.nan_to_num(ratios[row, column], nan=1) < 2.5
        text = "-" if np.isnan(rate) else f"{rate:,.0f}" if rate >= 100 else f"{rate:.3g}"
        axes.text(column, row, text, ha="center", va="center", color="white" if dark else "black")
    axes.set_yticks(range(len(events)), [event[:48] for event in events])
    axes.set_xticks(range(len(phases)), [f"{p.phase}\n{p.share:.1%}" for p in phases.itertuples()])
    axes.set_xlabel("Phase, and its share of the time")
    bar = figure.colorbar(image, label="Times the mean", ticks=[0.25, 0.5, 1, 2, 4], format="%g")
    bar.minorticks_off()
    first = phases.iloc[0]
    caption = (
        f"Events per 1,000 instructions in each phase that {first['classifier']} finds in "
        f"{first['trace']}. Red is above the trace's mean, and blue below."
    )
    return Captioned("signature", caption, figure)


def _dots(
    axes: Axes, x: np.ndarray, cpi: np.ndarray, phase: np.ndarray, rows: np.ndarray, size: float
) -> None:
    colours = to_rgba_array(COLOURS)[(phase[rows] - 1) % len(COLOURS)]
    axes.scatter(x[rows], cpi[rows], s=size, c=colours, linewidths=0)
