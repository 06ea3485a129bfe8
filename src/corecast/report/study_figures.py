"""Figures of the models' errors and rankings: the equivalents of Figures 6 to 11 in Wang et al.

Each function takes the rows of one suite. Models are drawn on the splits that all of them ran.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from corecast.cpu.models import MODELS
from corecast.cpu.study.accuracy import on_shared_splits
from corecast.cpu.study.ranking import BASELINES
from corecast.report.axes import listed_axes, plain_log_ticks, short
from corecast.report.style import COLOURS, Captioned, new_figure

_ERROR = "Mean absolute error (% of the reference's runtime)"
_RULE_STYLES = dict(zip(BASELINES, ("--", "-.", (0, (5, 1, 1, 1, 1, 1)), ":"), strict=True))


def usual_size(sizes: pd.Series) -> int:
    """The number of measured CPUs nearest to the paper's choice of 10."""
    return min(sorted(set(sizes)), key=lambda size: abs(size - 10))


def _colour(model: str) -> str:
    return COLOURS[list(MODELS).index(model) % len(COLOURS)]


def held_out_cpus(accuracy: pd.DataFrame) -> Iterator[Captioned]:
    for case, name, caption in (
        (
            "new_cpu",
            "06-new-cpu",
            "Error on held-out CPUs, with one standard deviation over splits (Figure 6).",
        ),
        (
            "next_generation",
            "14-next-generation",
            "Error on a whole microarchitecture, learned from the CPUs launched before it.",
        ),
    ):
        rows = on_shared_splits(accuracy[accuracy["case"] == case])
        if rows.empty:
            continue
        groups, count = [*sorted(set(rows["group"])), "average"], rows["model"].nunique()
        figure, (axes,) = listed_axes(groups, row_height=0.1 + 0.07 * count)
        for place, (model, own) in enumerate(rows.groupby("model")):
            errors = (100 * own["mae"]).groupby(own["group"])
            means = np.r_[errors.mean(), 100 * own["mae"].mean()]
            at = np.arange(len(groups)) + (place - (count - 1) / 2) * 0.8 / count
            bars = {"xerr": np.r_[errors.std().fillna(0), 0], "error_kw": {"lw": 0.6}}
            axes.barh(at, means, 0.8 / count, color=_colour(model), label=model, **bars)
        if rows["mae"].max() > 1:  # or one microarchitecture would flatten all the others
            axes.set_xscale("symlog", linthresh=1)
            axes.xaxis.set_major_formatter("{x:g}")
        axes.set(xlabel=_ERROR, xlim=(0, None))
        figure.legend(loc="outside upper right", ncols=count)
        yield Captioned(name, caption, figure)


def new_workloads(accuracy: pd.DataFrame) -> Iterator[Captioned]:
    rows = on_shared_splits(accuracy[accuracy["case"].isin(["new_workload", "cross_suite"])])
    if len(within := rows[rows["case"] == "new_workload"]):
        yield _by_workload(within)
    if len(rows):
        yield _by_source(rows)


def _by_workload(rows: pd.DataFrame) -> Captioned:
    errors = 100 * rows.pivot_table("mae", "group", ["model", "n_measured"])
    errors = errors.loc[errors.min(axis=1).sort_values().index]
    errors = pd.concat([errors, errors.mean().to_frame("average").T])
    models = errors.columns.unique("model")
    figure, panels = listed_axes(errors.index, len(models), sharex=True)
    for axes, model in zip(panels, models, strict=True):
        for (size, values), marker in zip(errors[model].items(), "xs^oDv*" * 9, strict=False):
            axes.plot(values, range(len(errors)), marker, ms=4, label=f"n = {size}")
        axes.set(title=model, xscale="log", xlabel="Error (%)")
        plain_log_ticks(axes.xaxis)
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper right", ncols=6)
    caption = (
        "Mean absolute error on each workload, taken as new and measured on n CPUs (Figure 7)."
    )
    return Captioned("07-new-workload", caption, figure)


def _by_source(rows: pd.DataFrame) -> Captioned:
    sources = rows.groupby(["case", "trained_on"], sort=False)
    figure = new_figure(max(6, 3.2 * len(sources)), 3.4)
    panels = figure.subplots(1, len(sources), sharey=True, squeeze=False)[0]
    for axes, ((_, source), own) in zip(panels, sources, strict=True):
        errors = 100 * own.pivot_table("mae", "n_measured", "model")
        for model, values in errors.items():
            axes.plot(errors.index.astype(str), values, "o-", color=_colour(model), label=model)
        axes.set(title=f"trained on {source}", xlabel="CPUs measured")
    panels[0].set(ylabel="Mean absolute error (%)", ylim=(0, None))
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right center")
    caption = "Error on a new workload, by the suite that the model learned from (Figure 9)."
    return Captioned("09-cross-suite", caption, figure)


def outliers(rows: pd.DataFrame) -> Iterator[Captioned]:
    rows = rows[rows["n_measured"] == rows["n_measured"].max()]
    figure = new_figure(7, 4)
    axes = figure.subplots()
    for model, own in rows.groupby("model"):
        pearson = own["pearson"].iloc[0]
        label = model if np.isnan(pearson) else f"{model}, r = {pearson:.2f}"
        axes.scatter(own["outlier_distance"], 100 * own["mae"], 18, _colour(model), label=label)
    far = rows.sort_values(["outlier_distance", "mae"]).iloc[-1]
    at = far["outlier_distance"], 100 * far["mae"]
    axes.annotate(
        short(far["workload"]), at, (-6, 0), textcoords="offset points", ha="right", size=8
    )
    axes.set(xlabel="Distance from the cluster's centroid", ylabel="Mean absolute error (%)")
    figure.legend(loc="outside right center")
    caption = (
        f"Each workload's error after {far['n_measured']} measured CPUs against how much of an "
        "outlier it is, with Pearson's r (Figure 8)."
    )
    yield Captioned("08-outliers", caption, figure)


def top_k(ranking: pd.DataFrame, sweep: pd.DataFrame) -> Iterator[Captioned]:
    ranking, sweep = (table[table["case"] == "new_cpu"] for table in (ranking, sweep))
    if ranking.empty:
        return
    figure = new_figure(9, 3.6)
    left, right = figure.subplots(1, 2, sharey=True)
    for method, own in ranking.groupby("method"):
        rule = _RULE_STYLES.get(method)
        style = (
            {"ls": rule, "color": "#555555"} if rule else {"marker": "o", "color": _colour(method)}
        )
        left.plot(own["k"], own["shared_top_k_accuracy"], label=method, **style)
    for k, shade in ((1, "#999999"), (3, "#333333")):
        right.plot(
            *sweep.loc[sweep["k"] == k, ["weight", "top_k_accuracy"]].to_numpy().T,
            color=shade,
            label=f"k = {k}",
        )
    left.set(xlabel="k", ylabel="Top-k accuracy", ylim=(0, 1.04), xticks=sorted(set(ranking["k"])))
    right.set_xlabel("Weight of frequency against cache")
    left.legend(fontsize=8, ncols=2)
    right.legend()
    caption = (
        "How often the best held-out CPU is among the first k (Figure 10), and the mixed baseline "
        f"at each weight. Test sets hold {ranking['test_cpus'].mean():.1f} CPUs on average, so "
        "compare with chance."
    )
    yield Captioned("10-top-k", caption, figure)


def top_3_by_workload(by_split: pd.DataFrame) -> Iterator[Captioned]:
    rows = by_split[by_split["n_measured"] > 0]
    if rows.empty:
        return
    size = usual_size(rows["n_measured"])
    rows = on_shared_splits(rows[rows["n_measured"] == size], "method")
    is_rule = rows["method"].isin(BASELINES)
    rules = rows[rows["method"].isin(["frequency", "chance"])].pivot_table(
        "top_3", "group", "method"
    )
    models = rows[~is_rule].assign(name=rows["method"] + "\n" + rows["trained_on"])
    table = pd.concat([models.pivot_table("top_3", "group", "name"), rules], axis=1)
    table = pd.concat([table, table.mean().to_frame("average").T])
    figure, (axes,) = listed_axes(table.index)
    figure.set_figheight(figure.get_figheight() + 0.7)
    image = axes.imshow(table, aspect="auto", cmap="Blues", vmin=0, vmax=1)
    axes.set_xticks(range(table.shape[1]), table.columns, size=7, rotation=90)
    axes.grid(False)
    figure.colorbar(image, label="Top-3 accuracy", aspect=30)
    caption = (
        f"How often the best CPU for a new workload is among the first three after {size} measured "
        "CPUs, by model and the suite that it learned from (Figure 11)."
    )
    yield Captioned("11-top-3-by-workload", caption, figure)
