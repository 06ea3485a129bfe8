"""The figures of the phase study: the paper's Table III and Figures 2 to 5, over all traces."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.ticker import FuncFormatter, NullFormatter

from corecast.phases.classifiers import MANUAL
from corecast.phases.schemas import SCORED
from corecast.phases.study.best import mean_efp
from corecast.report.axes import short
from corecast.report.style import Captioned, new_figure

_PLAIN = FuncFormatter(lambda value, _: f"{value:g}")


def comparison_figures(classifiers: pd.DataFrame, predictors: pd.DataFrame) -> list[Captioned]:
    if classifiers.empty:
        return []
    # The paper draws these on its manual labels, which serve here if every trace has some.
    counts = classifiers["classifier"].value_counts()
    shown = next(n for n in (MANUAL, "gmm", counts.index[0]) if counts.get(n) == counts.max())
    scores = predictors[predictors["classifier"] == shown]
    pairs = scores[scores["predictor"].str.contains("+", regex=False)]
    on = f"on the test part of each trace, with {shown} labels"
    figures = [
        _quality(classifiers),
        _by_trace(
            "2-window-accuracy",
            scores[scores["kind"] == "window"].rename(columns={"predictor": "model"}),
            "accuracy",
            "Accuracy",
            f"Accuracy of window predictors over their horizon, {on} (the paper's Figure 2).",
        ),
        _by_trace(
            "3-next-phase-accuracy",
            pairs.assign(model=pairs["predictor"].str.replace(r"\+.*", "", regex=True)),
            "next_phase_accuracy",
            "Accuracy",
            f"Accuracy of next-phase predictors, {on} (the paper's Figure 3). With only two "
            "phases, the next is always the other.",
        ),
        _by_trace(
            "4-duration-error",
            pairs.assign(model=pairs["predictor"].str.replace(r".*\+", "", regex=True)),
            "duration_mae_vs_lv",
            "MAE over the last value's",
            f"Error of duration predictors against the last value's, {on} (the paper's Figure 4). "
            "Lower is better.",
        ),
        _efp_map(predictors),
    ]
    return [figure for figure in figures if figure]


def _quality(classifiers: pd.DataFrame) -> Captioned:
    figure = new_figure(_width(classifiers), 5.5)
    rows = figure.subplots(2, sharex=True)
    labels = {"ccov": "CCoV of CPI", "mean_duration": "Mean duration (samples)"}
    for axes, (column, label) in zip(rows, labels.items(), strict=True):
        _bars(axes, classifiers.rename(columns={"classifier": "model"}), column, label)
    rows[1].set_yscale("log")
    rows[1].set_ylim(1, max(10, 1.5 * classifiers["mean_duration"].max()))
    rows[1].yaxis.set(major_formatter=_PLAIN, minor_formatter=NullFormatter())
    rows[1].get_legend().remove()
    caption = (
        "Each classifier on each whole trace (the paper's Table III). A good one has a low "
        "corrected coefficient of variation of CPI within its phases, and long phases."
    )
    return Captioned("1-classifiers", caption, figure)


def _by_trace(
    name: str, scores: pd.DataFrame, column: str, label: str, caption: str
) -> Captioned | None:
    if scores[column].isna().all():
        return None
    figure = new_figure(_width(scores), 3.6)
    axes = figure.subplots()
    _bars(axes, scores, column, label)
    for place, (_, rows) in enumerate(scores.groupby("trace", sort=False)):
        if rows[column].isna().any():
            reasons = [*rows.loc[rows["status"] != SCORED, "status"], "the last value is exact"]
            axes.text(place + 0.15, 0.03, reasons[0], rotation=90, color="0.4", fontsize=8)
    return Captioned(name, caption, figure)


def _bars(axes: Axes, rows: pd.DataFrame, column: str, label: str) -> None:
    table = rows.groupby(["trace", "model"])[column].first().unstack()
    table = table.loc[rows["trace"].unique(), rows["model"].unique()]
    width = 0.8 / table.shape[1]
    for number, model in enumerate(table):
        places = np.arange(len(table)) + (number + 0.5) * width - 0.4
        axes.bar(places, table[model], width, label=model)
    names, many = [short(trace) for trace in table.index], len(table) > 4
    axes.set_xticks(range(len(table)), names, rotation=35 * many, ha="right" if many else "center")
    axes.set(ylabel=label, xlim=(-0.6, len(table) - 0.4))
    axes.legend(ncols=table.shape[1], loc="lower center", bbox_to_anchor=(0.5, 1))


def _width(rows: pd.DataFrame) -> float:
    return float(np.clip(3 + 0.5 * rows["trace"].nunique(), 7, 40))


def _efp_map(predictors: pd.DataFrame) -> Captioned | None:
    means = mean_efp(predictors)
    if not (means["efp"] > 0).any():
        return None
    classifiers, names = means["classifier"].unique(), means["predictor"].unique()
    figure = new_figure(max(7, 2.5 + 0.52 * len(names)), 2.2 + 0.7 * len(classifiers))
    panels = figure.subplots(2, sharex=True)
    for axes, column, title in zip(panels, ("efp", "cpi_error"), ("EFP", "CPI error"), strict=True):
        table = means.pivot(index="classifier", columns="predictor", values=column)
        values = table.reindex(index=classifiers, columns=names).to_numpy()
        scale = LogNorm(values[values > 0].min(), 1.01 * np.nanmax(values))
        axes.imshow(values, cmap="YlOrRd", norm=scale, aspect="auto")
        for (row, place), value in np.ndenumerate(values):
            colour = "white" if value > 0 and scale(value) > 0.7 else "black"
            text = "-" if np.isnan(value) else f"{value:.3f}" if value < 10 else f"{value:.0f}"
            axes.text(place, row, text, ha="center", va="center", color=colour, fontsize=7.5)
        axes.set_yticks(range(len(classifiers)), classifiers)
        axes.set_title(title, loc="left")
    panels[1].set_xticks(range(len(names)), names, rotation=40, ha="right")
    caption = (
        "Error-frequency product of every classifier with every predictor (the paper's Figure 5), "
        f"above the CPI error that it rests on: geometric means over the {means['traces'].max()} "
        "traces on which the most pairs have a score. Lower is better, but long phases lower the "
        "EFP even where they predict nothing, so compare the CPI error with the constant's. Window "
        "predictors look a whole horizon ahead; no_change and the pairs with a + are corrected "
        "after every sample."
    )
    return Captioned("5-efp", caption, figure)
