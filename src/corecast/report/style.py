"""The look that all figures share."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import matplotlib as mpl
from cycler import cycler
from matplotlib.figure import Figure

from corecast.paths import atomic

COLOURS = [
    *("#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7"),
    *("#56B4E9", "#7F7F7F", "#8C6D31", "#5E3C99", "#B2C000"),
]
mpl.rcParams.update(
    {
        "axes.prop_cycle": cycler(color=COLOURS),
        "axes.spines.right": False,
        "axes.spines.top": False,
        "font.size": 9,
        "legend.frameon": False,
        "text.parse_math": False,  # a name with dollar signs stays text
    }
)


@dataclass(frozen=True)
class Captioned:
    name: str
    """The file name, without its ending."""
    caption: str
    figure: Figure


def new_figure(width: float = 8, height: float = 4) -> Figure:
    return Figure(figsize=(width, height), layout="constrained")


def save_figure(figure: Figure, path: str | Path, synthetic: bool = False) -> None:
    if synthetic:
        figure.supxlabel("Synthetic example data", color=COLOURS[3], fontsize=8, x=1, ha="right")
    with atomic(path) as partial:
        figure.savefig(partial, format="png", dpi=110)


def save_figures(figures: Iterable[Captioned], folder: str | Path, synthetic: bool) -> None:
    """Write NAME.png and its caption NAME.txt, which is how the report finds figures."""
    Path(folder).mkdir(parents=True, exist_ok=True)
    for item in figures:
        save_figure(item.figure, Path(folder, f"{item.name}.png"), synthetic)
        Path(folder, f"{item.name}.txt").write_text(item.caption, encoding="utf-8")
