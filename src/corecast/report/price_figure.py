"""Price against performance, for the candidates of `rank`."""

from pathlib import Path

import numpy as np
import pandas as pd

from corecast.errors import InputError
from corecast.report.axes import plain_log_ticks
from corecast.report.style import COLOURS, new_figure, save_figure

_MOST_LABELS = 12


def save_price_figure(ranking: pd.DataFrame, path: Path) -> None:
    priced = ranking.dropna(subset="price_usd")
    if path.suffix.lower() != ".png":
        raise InputError(f"{path}: the plot is a PNG. Give a name that ends in .png.")
    if priced.empty:
        raise InputError("No candidate has a price to plot. Add a catalog with `price_usd`.")
    is_score = priced["unit"].iloc[0] == "score"
    priced = priced.assign(merit=priced["estimate"] * (1 if is_score else -1))
    priced = priced.sort_values(["price_usd", "merit"], ascending=[True, False])
    frontier = priced[priced["merit"] > priced["merit"].cummax().shift(fill_value=-np.inf)]
    measured = priced.dropna(subset="measured")

    figure = new_figure(10, 5.5)
    axes = figure.subplots()
    axes.scatter(priced["price_usd"], priced["estimate"], s=10, color="#bbbbbb", label="candidate")
    spans = (frontier[["low", "high"]].sub(frontier["estimate"], axis=0)).abs().to_numpy().T
    best = "fastest at its price, with 90% interval"
    axes.errorbar(frontier["price_usd"], frontier["estimate"], spans, fmt="o", lw=0.8, label=best)
    axes.plot(measured["price_usd"], measured["measured"], "x", color=COLOURS[3], label="measured")
    named = frontier.iloc[
        np.unique(np.linspace(0, len(frontier) - 1, _MOST_LABELS).round().astype(int))
    ]
    # Names stand in a column at the side, where they cannot cover each other.
    for height, row in zip(np.linspace(0.1, 0.95, len(named)), named.itertuples(), strict=True):
        axes.annotate(
            f"{row.sockets} × {row.cpu}" if row.sockets > 1 else row.cpu,
            (row.price_usd, row.estimate),
            xytext=(1.02, height),
            textcoords="axes fraction",
            fontsize=8,
            arrowprops={"arrowstyle": "-", "color": "#dddddd", "lw": 0.6, "relpos": (0, 0.5)},
        )
    axes.set(xscale="log", yscale="log", xlabel="Price of the CPUs (USD)")
    axes.set_ylabel("Estimated score" if is_score else "Estimated seconds (faster is up)")
    axes.yaxis.set_inverted(not is_score)
    plain_log_ticks(axes.xaxis)
    plain_log_ticks(axes.yaxis)
    if not ranking["supported"].all():
        axes.set_title("The measurements support no ranking", color=COLOURS[3])
    axes.legend(loc="upper left")
    try:
        save_figure(figure, path, synthetic="synthetic" in ranking)
    except OSError as error:
        raise InputError(
            f"{path}: cannot be written ({error.strerror}). Check the path."
        ) from error
