"""Plots with one named row for each item, which stay readable however many there are."""

from collections.abc import Iterable

from matplotlib.axes import Axes
from matplotlib.figure import Figure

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


def short(name: str) -> str:
    return name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 1]}…"
