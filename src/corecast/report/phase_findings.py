"""The phase study's findings, computed from its tables."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from corecast.phases.predictors import PAPER_WINDOW
from corecast.phases.schemas import SCORED, STUDIED
from corecast.phases.study.best import against_the_paper
from corecast.report.findings import Findings, spelled_out
from corecast.tables import read_table

_KINDS = {"window": "over a window", "change": "sample by sample", "cpi": "CPI itself"}
_METHODS = {
    "table": "leader-follower clustering",
    "2kmeans": "two-level k-means",
    "pcakmeans": "k-means on principal components",
    "gmm": "a Gaussian mixture model",
    "jump": "a hidden Markov model",
    "dt": "a decision tree",
    "svm": "a support vector machine",
    "lstm": "a long short-term memory network",
    "ght": "a global history table",
    "lv": "the last value",
    "lr": "linear regression",
    "mlp": "a multilayer perceptron",
    "rhythm": "trees that know a phase's age",
    "blend": "a weighted mix of simple forecasts",
}
_NAMED = 3


def findings(results: Path) -> Findings:
    classifiers, predictors, best, traces = (
        read_table(results / "phases" / f"{name}.parquet")
        for name in ("classifiers", "predictors", "best", "traces")
    )
    sentences = [
        *_of_jump(classifiers),
        *_of_rhythm(predictors),
        *_of_the_cpi_forecast(predictors),
        *_left_out(traces),
    ]
    caption = "The best forecast of each kind, and its CPI error over that of the last value"
    used = [*best["classifier"].dropna(), *best["predictor"].dropna().str.split("+").explode()]
    caption += spelled_out(_METHODS, used)
    return Findings("What next?", sentences, {caption: _by_trace(best)} if len(best) else {})


def _of_jump(classifiers: pd.DataFrame) -> Iterator[str]:
    if {"jump", "gmm"} <= set(classifiers["classifier"]):
        table = classifiers.set_index(["classifier", "trace"])[["mean_duration", "ccov"]]
        if len(ratios := (table.loc["jump"] / table.loc["gmm"]).dropna()):
            yield (
                f"The jump classifier's phases last {ratios['mean_duration'].median():.2f} times "
                f"as long as those of a Gaussian mixture model (gmm), {_median_of(ratios)}."
            )
            ratio = ratios["ccov"].median()
            yield f"Cycles per instruction (CPI) vary {ratio:.2f} times as much within them."


def _of_rhythm(predictors: pd.DataFrame) -> Iterator[str]:
    on_gmm = predictors[predictors["classifier"] == "gmm"]
    errors = 1 - on_gmm.pivot(index="trace", columns="predictor", values="accuracy")
    rivals = [name for name in PAPER_WINDOW if name in errors]
    if rivals and "rhythm" in errors:
        best = errors[rivals].min(axis=1)
        if len(ratios := (errors["rhythm"] / best[best > 0]).dropna()):
            yield (
                f"The rhythm predictor gets {ratios.median():.2f} times as many of gmm's phases "
                f"wrong as the paper's best, {_median_of(ratios)} (least: {ratios.min():.2f})."
            )


def _of_the_cpi_forecast(predictors: pd.DataFrame) -> Iterator[str]:
    if len(ratios := against_the_paper(predictors)):
        yield (
            f"Forecasting CPI itself has {ratios.median():.2f} times the error of the paper's best "
            f"pair, {_median_of(ratios)} (worst: {ratios.max():.2f})."
        )
    if len(covered := predictors["coverage"].dropna()):
        span = " to ".join(dict.fromkeys(f"{share:.0%}" for share in covered.agg(["min", "max"])))
        yield f"The CPI forecast's 90% intervals hold {span} of the values."


def _by_trace(best: pd.DataFrame) -> pd.DataFrame:
    pair = (best["classifier"] + " with ").where(best["kind"] != "cpi", "") + best["predictor"]
    ratios = (best["cpi_error"] / best["persistence_cpi_error"]).map(": {:.2f}".format)
    cells = best.assign(cell=(pair + ratios).where(best["status"] == SCORED, best["status"]))
    table = cells.pivot(index="trace", columns="kind", values="cell").loc[best["trace"].unique()]
    return table.filter(list(_KINDS)).rename(columns=_KINDS).reset_index()


def _left_out(traces: pd.DataFrame) -> Iterator[str]:
    studied = traces["status"] == STUDIED
    groups = {
        "Left out, for the reasons in the data audit": ~studied,
        "Mostly idle or uncounted": studied & (traces["samples"] < traces["intervals"] / 2),
    }
    for title, chosen in groups.items():
        if names := list(traces["trace"][chosen]):
            more = f" and {len(names) - _NAMED:,} more" * (len(names) > _NAMED)
            yield f"{title}: {', '.join(names[:_NAMED])}{more}."


def _median_of(traces: pd.DataFrame | pd.Series) -> str:
    return "on 1 trace" if len(traces) == 1 else f"at the median of {len(traces):,} traces"
