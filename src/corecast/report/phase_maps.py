"""Heat maps of one trace: each phase's events, and each CPU's or thread's CPI over time."""

import numpy as np
import pandas as pd
from matplotlib.colors import LogNorm

from corecast.report.axes import short
from corecast.report.phase_timeline import plain_ticks
from corecast.report.style import Captioned, new_figure

_MAX_EVENTS, _MAX_UNITS, _COLUMNS = 16, 64, 800


def signature(phases: pd.DataFrame, signatures: pd.DataFrame, subject: str) -> Captioned:
    by_event = signatures.pivot(index="event", columns="phase", values="relative_to_trace")
    lead = signatures["event"].iloc[0]
    spread = by_event.std(axis=1, ddof=0).fillna(-1).drop(lead)
    unit = "per_second" if "per_second" in signatures else "per_1000_instructions"
    events = [lead, *spread.nlargest(_MAX_EVENTS - 1).index]
    rates = signatures.pivot(index="event", columns="phase", values=unit)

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
    basis = (
        "second on a CPU (else per second, or interval)"
        if unit == "per_second"
        else "1,000 instructions"
    )
    caption = (
        f"Events per {basis} in each phase of {subject}. Red is above the trace's mean, and blue "
        "below."
    )
    return Captioned("signature", caption, figure)


def units(cells: pd.DataFrame, subject: str) -> Captioned:
    """`cells` are those of `busy_cells`."""
    busiest = cells.groupby("unit", observed=True)["cycles"].sum().nlargest(_MAX_UNITS)
    end = cells["interval"].max() + 1
    width = -(-end // _COLUMNS)
    cells = cells[cells["unit"].isin(busiest.index)]
    by_place = cells.groupby(["unit", cells["interval"] // width], observed=True)
    sums = by_place[["cycles", "instructions"]].sum()
    cpi = (sums["cycles"] / sums["instructions"].clip(lower=1)).unstack()
    cpi = cpi.reindex(columns=range(-(-end // width)))

    figure = new_figure(10, 1.3 + 0.2 * len(cpi))
    axes = figure.subplots()
    low, high = np.nanquantile(cpi, [0.01, 0.99]) * [0.95, 1.05]
    extent = (0, cpi.shape[1] * width, len(cpi) - 0.5, -0.5)
    image = axes.imshow(
        cpi, "viridis", LogNorm(low, high), aspect="auto", interpolation="nearest", extent=extent
    )
    axes.set_yticks(range(len(cpi)), [short(str(unit)) for unit in cpi.index])
    axes.set_xlabel("Interval")
    plain_ticks(figure.colorbar(image, label="CPI", aspect=8).ax.yaxis, low, high, 4)
    caption = f"CPI of the busiest CPUs or threads of {subject}. White is idle."
    return Captioned("units", caption, figure)
