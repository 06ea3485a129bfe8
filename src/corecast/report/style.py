"""The look that all figures share."""

from collections.abc import Iterable
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path

import matplotlib as mpl
from cycler import cycler
from matplotlib.figure import Figure

from corecast.outputs import atomic, write_text

COLOURS = [
    *("#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7"),
    *("#56B4E9", "#7F7F7F", "#8C6D31", "#5E3C99", "#B2C000"),
]
_DPI = 110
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


def png_of(figure: Figure, synthetic: bool = False) -> bytes:
    if synthetic:
        figure.supxlabel("Synthetic example data", color=COLOURS[3], fontsize=8, x=1, ha="right")
    if engine := figure.get_layout_engine():
        # Left to `savefig`, the layout would cost a further drawing of the whole figure.
        figure.set_dpi(_DPI)
        engine.execute(figure)
        figure.set_layout_engine(None)
    figure.savefig(content := BytesIO(), format="png", dpi=_DPI)
    return content.getvalue()


def save_figures(figures: Iterable[Captioned], folder: Path, synthetic: bool) -> None:
    """Write NAME.png and its caption NAME.txt, which is how the report finds figures."""
    for item in figures:
        with atomic(folder / f"{item.name}.png") as partial:
            partial.write_bytes(png_of(item.figure, synthetic))
        write_text(folder / f"{item.name}.txt", item.caption)
