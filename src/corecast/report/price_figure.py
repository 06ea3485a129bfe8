"""Price against performance, for the candidates of `rank`."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from corecast.cpu.advice.decision import SURE_OF_A_DEADLINE
from corecast.errors import InputError
from corecast.outputs import write_named
from corecast.report.axes import plain_log_ticks
from corecast.report.style import COLOURS, new_figure, png_of
from corecast.report.verdicts import name_of

_LINES = 20


def save_price_figure(ranking: pd.DataFrame, path: Path, deadline: float | None = None) -> None:
    """The `deadline` is in the unit of the estimates."""
    prices, label = _prices(ranking)
    priced = ranking.assign(price_usd=prices)[prices > 0]
    if priced.empty:
        raise InputError("No candidate has a price to plot. Give some with --prices.")
    is_score = not ranking.attrs["lower_is_better"]
    priced = priced.assign(merit=priced["estimate"] * (1 if is_score else -1))
    priced = priced.sort_values(["price_usd", "merit"], ascending=[True, False])
    frontier = priced[priced["merit"] > priced["merit"].cummax().shift(fill_value=-np.inf)]
    measured = priced.dropna(subset="measured")

    figure = new_figure(9, 4.8)
    axes = figure.subplots()
    axes.scatter(priced["price_usd"], priced["estimate"], s=10, color="#bbbbbb", label="candidate")
    price = frontier["price_usd"]
    axes.plot(price, frontier["estimate"], "o", ms=5, label="fastest at its price")
    axes.fill_between(price, frontier["low"], frontier["high"], alpha=0.1, label="its 90% interval")
    if len(measured):
        axes.plot(measured["price_usd"], measured["measured"], "x", c=COLOURS[3], label="measured")
    if ranking["supported"].all():
        _mark_the_answer(axes, priced, ranking.iloc[0], deadline)
    # Nothing lies above and left of the frontier, so names fit there if they keep a line apart.
    line, last = np.ptp(np.log(priced["estimate"])) / _LINES, np.inf
    for row in frontier[::-1].itertuples():
        if abs(np.log(row.estimate) - last) >= line:
            name = name_of(frontier.loc[row.Index])
            style: dict[str, Any] = {"ha": "right", "va": "bottom", "size": 8}
            axes.annotate(
                name, (row.price_usd, row.estimate), (-2, 3), textcoords="offset points", **style
            )
            last = np.log(row.estimate)
    axes.set(xscale="log", yscale="log")
    axes.set_xlabel(label)
    cheapest, dearest = priced["price_usd"].min(), priced["price_usd"].max()
    axes.set_xlim(left=cheapest / max(2, (dearest / cheapest) ** 0.25))  # room for the names
    axes.set_ylabel(f"Estimated {priced['unit'].iloc[0]} (faster is up)", parse_math=False)
    axes.yaxis.set_inverted(not is_score)
    plain_log_ticks(axes.xaxis)
    plain_log_ticks(axes.yaxis)
    if not ranking["supported"].all():
        axes.set_title("The measurements support no ranking", color=COLOURS[3])
    for text in axes.legend(loc="best").get_texts():
        text.set_parse_math(False)
    write_named(path, png_of(figure, synthetic="synthetic" in ranking))


def _prices(ranking: pd.DataFrame) -> tuple[pd.Series, str]:
    """What the ranking counted, and the name of its axis."""
    if ranking.attrs["by_month"]:
        what = "as many as the work takes" if "count" in ranking else "one machine"
        return ranking["monthly_usd"], f"A month of {what} (USD)"
    if "instance" not in ranking:
        # A price that is no longer current has no `system_usd`.
        return ranking["price_usd"].where(ranking["system_usd"].notna()), "Price of the CPUs (USD)"
    if ranking["instance"].isna().any():
        raise InputError("Prices to buy and to rent share no axis. Add --years, to plot a month.")
    return ranking["price_usd_per_hour"], "Price for an hour (USD)"


def _mark_the_answer(
    axes: Axes, priced: pd.DataFrame, first: pd.Series, deadline: float | None
) -> None:
    """The first of a ranking by value or for a goal need not lie on the frontier."""
    if deadline:
        axes.axhline(deadline, ls="--", lw=1, color="#555555", label="deadline")
    if "current" in priced and len(today := priced[priced["current"]]):
        label = f"today: {name_of(today.iloc[0])}"
        axes.plot(today["price_usd"], today["estimate"], "ks", ms=11, mfc="none", label=label)
    pick = priced[priced["rank"] == 1]
    if len(pick) and first.get("chance_within", 1) >= SURE_OF_A_DEADLINE:
        label = f"recommended: {name_of(first)}"
        axes.plot(pick["price_usd"], pick["estimate"], "*", ms=15, c=COLOURS[1], label=label)
