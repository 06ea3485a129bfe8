"""Axes that stay readable: named rows, however many there are, and plain logarithmic ticks."""

from collections.abc import Iterable

from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator

from corecast.report.style import new_figure

_LONGEST_NAME = 40


def listed_axes(
    names: Iterable[str], panels: int = 1, row_height: float = 0.19, sharex: bool = False
) -> tuple[Figure, list[Axes]]:
    """Panels side by side, in which item i lies at y = i, from the top down."""
    labels = [short(name) for name in names]
    figure = new_figure(max(8, 2 + 2 * panels), 1.3 + row_height * len(labels))
    row = list(figure.subplots(1, panels, sharey=True, sharex=sharex, squeeze=False)[0])
    row[0].set_yticks(range(len(labels)), labels, size=8)
    row[0].set_ylim(len(labels) - 0.4, -0.6)
    for axes in row:
        axes.grid(color="#eeeeee")
        axes.set_axisbelow(True)
    return figure, row


def plain_log_ticks(axis: Axis) -> None:
    axis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axis.set_major_formatter("{x:g}")
    axis.set_minor_formatter("")


def short(name: str) -> str:
    return name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 1]}…"
