"""Figures of the CPU data itself: the equivalents of Figures 1 to 5 and 12 in Wang et al."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from corecast.report.axes import listed_axes, short
from corecast.report.style import COLOURS, Captioned, new_figure

_KINDS = {False: "single thread", True: "parallel"}


def releases(table: pd.DataFrame) -> Iterator[Captioned]:
    if table.empty:
        return
    order = table.groupby("microarchitecture")["year"].min().sort_values(kind="stable").index
    figure, (axes,) = listed_axes(order)
    for vendor, rows in table.groupby("vendor"):
        at = order.get_indexer(rows["microarchitecture"])
        axes.scatter(
            rows["year"], at, 200 * rows["cpus"] / table["cpus"].max() + 3, label=vendor, alpha=0.7
        )
    axes.locator_params(axis="x", integer=True)
    axes.set_xlabel("Launch year")
    for handle in filter(None, figure.legend(loc="outside upper right", ncols=5).legend_handles):
        handle.set(sizes=[40])
    caption = (
        "CPUs in the catalog by microarchitecture and launch year. The largest bubble stands for "
        f"{table['cpus'].max()} CPUs (Figure 1)."
    )
    yield Captioned("01-releases", caption, figure)


def generations(rows: pd.DataFrame) -> Iterator[Captioned]:
    rows = rows.sort_values("generation")
    figure, (axes,) = listed_axes(rows["microarchitecture"])
    axes.errorbar(rows["mean"], range(len(rows)), xerr=rows["sd"].fillna(0), fmt="o")
    axes.set_xlabel("Relative runtime (0 is the reference CPU, lower is faster)")
    caption = (
        "Mean and standard deviation of the CPUs' relative runtime in each microarchitecture, on "
        f"{rows['basis'].iloc[0]} (Figure 2)."
    )
    yield Captioned("02-generations", caption, figure)


def composition(rows: pd.DataFrame) -> Iterator[Captioned]:
    order = rows.sort_values("generation")["microarchitecture"].unique()
    counts = rows.pivot(index="microarchitecture", columns="segment", values="cpus").loc[order]
    figure, (axes,) = listed_axes(order)
    left = np.zeros(len(order))
    for segment, values in counts.fillna(0).items():
        axes.barh(range(len(order)), values, left=left, label=segment)
        left += values.to_numpy()
    axes.set_xlabel("CPUs")
    axes.locator_params(axis="x", integer=True)
    figure.legend(loc="outside upper right", ncols=5)
    caption = f"The {rows['cpus'].sum()} CPUs by microarchitecture and type (Figure 3)."
    yield Captioned("03-composition", caption, figure)


def workloads(rows: pd.DataFrame) -> Iterator[Captioned]:
    rows = rows.sort_values(["parallel", "mean"]).reset_index(drop=True)
    figure, (spread, noise) = listed_axes(rows["workload"], panels=2)
    for parallel, own in rows.groupby("parallel"):
        colour, sd = COLOURS[int(parallel)], own["sd"].fillna(0)
        spread.errorbar(
            own["mean"], own.index, xerr=sd, fmt="o", ms=4, c=colour, label=_KINDS[parallel]
        )
        noise.barh(own.index, 100 * own["noise"].fillna(0), color=colour)
    spread.set_xlabel("Relative runtime")
    noise.set(xlabel="Noise among resubmissions (%)", xlim=(0, None))
    figure.legend(loc="outside upper right", ncols=2)
    caption = (
        "Mean and standard deviation of each workload's relative runtime over configurations "
        "(Figure 4), and the standard deviation among results for one configuration."
    )
    yield Captioned("04-workloads", caption, figure)
    if rows["pc1"].notna().any():
        yield _workload_map(rows.dropna(subset="pc1"))


def _workload_map(rows: pd.DataFrame) -> Captioned:
    figure = new_figure(8, 4.5)
    axes = figure.subplots()
    for parallel, own in rows.groupby("parallel"):
        axes.scatter(own["pc1"], own["pc2"], color=COLOURS[int(parallel)], label=_KINDS[parallel])
    centres = rows.drop_duplicates("cluster")[["centroid_pc1", "centroid_pc2"]].to_numpy().T
    axes.scatter(centres[0], centres[1], marker="*", s=160, color=COLOURS[2], label="centroid")
    line = np.ptp(rows["pc2"].to_numpy()) / 20
    named: list[float] = []
    for row in rows.nlargest(4, "outlier_distance").itertuples():
        if any(abs(row.pc2 - height) < line for height in named):
            continue
        named.append(row.pc2)
        axes.annotate(
            short(row.workload), (row.pc1, row.pc2), (4, 4), textcoords="offset points", size=8
        )
    axes.set(xlabel="First principal component", ylabel="Second principal component")
    axes.margins(0.12)
    figure.legend(loc="outside upper right", ncols=3)
    caption = (
        "Workloads that scale alike lie close together. The two components hold "
        f"{rows['variance_explained'].iloc[0]:.0%} of the variance, and the workloads farthest "
        "from a k-means centroid are named (Figure 5)."
    )
    return Captioned("05-workload-map", caption, figure)


def linear_weights(rows: pd.DataFrame) -> Iterator[Captioned]:
    rows = rows.sort_values("weight")
    figure, (axes,) = listed_axes(rows["feature"])
    axes.barh(range(len(rows)), rows["weight"])
    axes.set_xlabel("Change in relative runtime for one standard deviation, or for yes against no")
    caption = (
        "The linear model's weights; negative is faster. Features that go together share their "
        "effect, so a weight is no cause."
    )
    yield Captioned("13-linear-weights", caption, figure)


def suite_ranks(ranks: pd.DataFrame, distances: pd.DataFrame) -> Iterator[Captioned]:
    drawn = distances.merge(ranks[["suite_a", "suite_b"]].drop_duplicates())
    for pair in drawn.dropna(subset="footrule").itertuples():
        rows = ranks[(ranks["suite_a"] == pair.suite_a) & (ranks["suite_b"] == pair.suite_b)]
        figure = new_figure(5, 4.6)
        axes = figure.subplots()
        axes.axline((1, 1), slope=1, color="#bbbbbb", zorder=0)
        axes.scatter(rows["rank_a"], rows["rank_b"], s=14)
        axes.set(xlabel=f"Rank in {pair.suite_a}", ylabel=f"Rank in {pair.suite_b}")
        axes.locator_params(integer=True)
        caption = (
            f"Ranks of the {pair.cpus} CPUs in both {pair.suite_a} ({pair.basis_a}) and "
            f"{pair.suite_b} ({pair.basis_b}); 1 is fastest. Footrule {pair.footrule:.2f} "
            "(Figure 12)."
        )
        yield Captioned(f"12-ranks-{pair.suite_a}-{pair.suite_b}", caption, figure)
