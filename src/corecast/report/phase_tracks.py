"""The timeline of `corecast phases`: for each side its phases, CPI, busy CPUs and top-down shares,
on one time axis. `Lanes` has the data, of the picture here and of the page's chart."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.patches import Patch

from corecast.phases.explain.analysis import Analysis
from corecast.phases.explain.behaviour import shares_by_sample
from corecast.phases.explain.ledger import NAMES, UNCOUNTED, WAITING
from corecast.phases.explain.topdown import LEVEL_1
from corecast.phases.features import (
    basis_of,
    cpi_of,
    cpu_seconds_of,
    has_cpi,
    is_clock,
    rated_events,
    seconds_of,
)
from corecast.report.phase_sections import HEADINGS
from corecast.report.phase_timeline import MAX_POINTS, colour_of, limits_of, plain_ticks
from corecast.report.style import Captioned, new_figure

SHARE_COLOURS = dict(
    zip(LEVEL_1, ("#A6CFA1", "#B9A3D6", "#E59A94", "#5F7F9E", "#D9CBA3"), strict=True)
)
_REST_COLOURS = {WAITING: "#D4D8DC", UNCOUNTED: "#3C4248"}
_PIXELS, _CROWDED, _CLOSE_UP = 1500, 60, 12
"""With more stays than `_CROWDED`, the picture also shows `_CLOSE_UP` of them."""


def part_colour(phase: int) -> str:
    return _REST_COLOURS.get(phase) or colour_of(phase)


@dataclass(frozen=True)
class Lanes:
    title: str
    run: Analysis

    @cached_property
    def event(self) -> str | None:
        """Without stacks, a CPI or shares, the event that tells the phases apart best."""
        rates = self.run.description.signatures
        events = [event for event in rated_events(self.run.samples) if not is_clock(event)]
        if (
            self.run.code
            or has_cpi(self.run.samples)
            or self.run.phases["retiring"].notna().any()
            or not events
        ):
            return None
        return str(rates.groupby("event")["per_second"].std(ddof=0)[events].fillna(0).idxmax())

    def rows(self, event: str | None) -> pd.DataFrame:
        """The typical repeat's intervals: `start`, `end`, `phase`, `outlier`, and those that are
        known of `value` (CPI, or the event's rate), `busy` and the shares."""
        samples, parts = self.run.samples, self.run.typical
        shares = shares_by_sample(samples, self.run.options.core)
        found = shares.assign(
            value=samples[event] / basis_of(samples) if event in samples else cpi_of(samples),
            busy=cpu_seconds_of(samples) / seconds_of(samples),
            outlier=self.run.outlier,
        ).set_index(samples["interval"])
        rows = parts[["start", "end", "phase"]].join(found.dropna(axis=1, how="all"))
        if "busy" in rows:
            rows["busy"] = rows["busy"].mask(rows["phase"] == WAITING, 0)
        return rows.assign(outlier=rows["outlier"].eq(True))


@dataclass(frozen=True)
class Timeline:
    """What the sides share, so that they can be read against each other."""

    titles: list[str]
    sides: list[pd.DataFrame]
    x_label: str
    value_label: str
    names: dict[int, str]

    @classmethod
    def of(cls, lanes: list[Lanes]) -> "Timeline":
        event = lanes[-1].event
        is_timed = all(lane.run.is_timed for lane in lanes)
        sides = [lane.rows(event) for lane in lanes]
        if not is_timed:
            sides = [
                rows.assign(start=range(len(rows)), end=range(1, len(rows) + 1)) for rows in sides
            ]
        given = pd.concat(lane.run.phases for lane in lanes).set_index("phase")["name"].dropna()
        numbered = {part: f"{part}: {name}" for part, name in lanes[-1].run.names.items()}
        parts = sorted(
            {part for rows in sides for part in rows["phase"].unique()},
            key=lambda p: (p in NAMES, p),
        )
        return cls(
            [
                lane.title + f", the median of {lane.run.repeats} runs" * (lane.run.repeats > 1)
                for lane in lanes
            ],
            sides,
            "Time (s)" if is_timed else "Interval",
            f"{event[:24]}/s" if event else "CPI",
            {int(part): (given.to_dict() | numbered).get(part, f"phase {part}") for part in parts},
        )

    @property
    def end(self) -> float:
        return float(max(rows["end"].iloc[-1] for rows in self.sides))

    @property
    def is_logarithmic(self) -> bool:
        return self.value_label == "CPI"

    @cached_property
    def limits(self) -> dict[str, tuple[float, float]]:
        """Of each track that some side has, in their order."""
        rows, limits = pd.concat(self.sides), {}
        if "value" in rows and self.is_logarithmic:
            usual = rows[rows["value"].notna() & ~rows["outlier"]]
            limits["value"] = limits_of([(usual["value"].to_numpy(), usual["phase"].to_numpy())])
        for track in ("value", "busy"):
            if track in rows and track not in limits:
                top = (
                    1.15
                    * max(
                        rows[track].quantile(0.998), *rows.groupby("phase")[track].median().dropna()
                    )
                    or 1
                )
                limits[track] = (-0.05 * top, top)
        return limits | ({"shares": (0, 1)} if self.shares else {})

    @property
    def shares(self) -> list[str]:
        return [name for name in LEVEL_1 if any(name in rows for rows in self.sides)]

    @property
    def labels(self) -> dict[str, str]:
        return {"value": self.value_label, "busy": "Busy CPUs", "shares": "Slots"}

    @property
    def stride(self) -> int:
        """One interval in so many is drawn."""
        return -(-max(map(len, self.sides)) // MAX_POINTS)

    def drawn(self, rows: pd.DataFrame, track: str) -> pd.Series:
        """Values off the scale lie at its edge."""
        low, high = self.limits[track]
        if track == "value" and self.is_logarithmic:
            margin = (high / low) ** 0.02
            return rows[track].clip(low * margin, high / margin)
        return rows[track].clip(upper=0.98 * high)

    def thinned(self, rows: pd.DataFrame) -> pd.DataFrame:
        return rows[(np.arange(len(rows)) % self.stride == 0) | rows["outlier"]]


def stays(rows: pd.DataFrame) -> pd.DataFrame:
    first = rows[rows["phase"].diff() != 0]
    return first[["start", "phase"]].assign(end=[*first["start"].iloc[1:], rows["end"].iloc[-1]])


def picture(view: Timeline) -> Captioned:
    tracks = ["phase", *view.limits]
    heights = [{"phase": 0.28, "value": 1.4}.get(track, 0.8) for track in tracks] * len(view.sides)
    figure, last = (
        new_figure(10, 0.8 + 0.3 * len(view.sides) + 1.15 * sum(heights)),
        stays(view.sides[-1]),
    )
    spans = [(0.0, view.end)]
    if len(last) > _CROWDED:
        spans.append(
            (last["start"].iloc[len(last) // 2], last["start"].iloc[len(last) // 2 + _CLOSE_UP])
        )
    grid = figure.subplots(
        len(heights), len(spans), sharex="col", sharey="row", squeeze=False,
        height_ratios=heights, width_ratios=[5, 2][: len(spans)],
    )  # fmt: skip
    for column, (start, end) in enumerate(spans):
        for side, rows in enumerate(view.sides):
            own = grid[side * len(tracks) :, column]
            shown = rows[(rows["end"] > start) & (rows["start"] < end)]
            for axes, track in zip(own, tracks, strict=False):
                if len(shown):
                    _draw(axes, view, shown, track)
            own[0].set_title(
                "Close up" if column else view.titles[side][:90], loc="left", fontsize=9
            )
        grid[-1, column].set(xlim=(start, end), xlabel=view.x_label)
    for axes, track in zip(grid[:, 0], tracks * len(view.sides), strict=True):
        _scale(axes, view, track)
    keys = [Patch(color=part_colour(part), label=name[:24]) for part, name in view.names.items()]
    keys += [Patch(color=SHARE_COLOURS[name], label=HEADINGS[name]) for name in view.shares[::-1]]
    figure.legend(handles=keys, loc="outside right upper")
    caption = (
        f"The phases of {' and '.join(view.titles)} over time. Crosses are outliers. Values off "
        "the scale are drawn at its edge."
    )
    return Captioned(
        "timeline",
        caption + f" One interval in {view.stride} is drawn." * (view.stride > 1),
        figure,
    )


def _draw(axes: Axes, view: Timeline, rows: pd.DataFrame, track: str) -> None:
    start, end = rows["start"].iloc[0], rows["end"].iloc[-1]
    across = np.linspace(start, end, _PIXELS + 1)[:-1] + (end - start) / _PIXELS / 2
    at_pixels = rows.iloc[np.searchsorted(rows["end"], across)]
    if track == "phase":
        colours = {part: to_rgb(part_colour(part)) for part in view.names}
        band = np.array([[colours[part] for part in at_pixels["phase"]]])
        axes.imshow(band, aspect="auto", extent=(start, end, 0, 1), interpolation="nearest")
    elif track == "shares":
        layers = at_pixels.reindex(columns=view.shares).fillna(0).to_numpy().T
        axes.stackplot(across, layers, colors=[SHARE_COLOURS[n] for n in view.shares], linewidth=0)
    elif track in rows:
        rows = view.thinned(rows) if track == "value" else at_pixels
        x, y = (rows["start"] + rows["end"]) / 2, view.drawn(rows, track)
        if track == "busy":
            axes.fill_between(across, y, step="mid", color="#A9B4BE", linewidth=0)
            return
        # The commonest phase goes first, or it would cover the others.
        for part in rows["phase"].value_counts().index:
            own = (rows["phase"] == part) & ~rows["outlier"]
            axes.plot(
                x[own], y[own], "o", color=part_colour(part), ms=1.6 if len(x) > 2000 else 3, mew=0
            )
        axes.plot(x[rows["outlier"]], y[rows["outlier"]], "x", color="black", ms=4, mew=0.7)


def _scale(axes: Axes, view: Timeline, track: str) -> None:
    if track == "phase":
        axes.set(yticks=[], ylim=(0, 1))
        return
    is_log = track == "value" and view.is_logarithmic
    axes.set(
        ylabel=view.labels[track], yscale="log" if is_log else "linear", ylim=view.limits[track]
    )
    if is_log:
        plain_ticks(axes.yaxis, *view.limits[track], 5)
    else:
        is_large = view.limits[track][1] > 1000
        axes.yaxis.set_major_formatter(
            "{x:.0%}" if track == "shares" else "{x:,.0f}" if is_large else "{x:g}"
        )
