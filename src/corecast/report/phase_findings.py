"""What the phase study found, in plain sentences computed from its tables."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from corecast.phases.predictors import PAPER_WINDOW
from corecast.phases.schemas import SCORED, SKIPPED
from corecast.phases.study.best import best_pairs, geometric_mean
from corecast.tables import read_table


def findings(results: Path) -> list[str]:
    folder = results / "phases"
    if not (folder / "predictors.parquet").exists():
        return []
    classifiers, predictors, traces = (
        read_table(folder / f"{name}.parquet") for name in ("classifiers", "predictors", "traces")
    )
    return [
        *_new_classifier(classifiers),
        *_new_predictor(predictors),
        *(_best(trace, scores) for trace, scores in predictors.groupby("trace", sort=False)),
        *_left_out(traces),
    ]


def _new_classifier(classifiers: pd.DataFrame) -> Iterator[str]:
    if {"jump", "gmm"} <= set(classifiers["classifier"]):
        table = classifiers.set_index(["classifier", "trace"])[["mean_duration", "ccov"]]
        ratios = (table.loc["jump"] / table.loc["gmm"]).dropna()
        if len(ratios):
            yield (
                f"Over {_traces(len(ratios))}, the jump classifier's phases last "
                f"{geometric_mean(ratios['mean_duration']):.2f} times as long as gmm's (median "
                f"{ratios['mean_duration'].median():.2f}), at {geometric_mean(ratios['ccov']):.2f} "
                "times its CCoV, as geometric means."
            )


def _new_predictor(predictors: pd.DataFrame) -> Iterator[str]:
    on_gmm = predictors[predictors["classifier"] == "gmm"]
    errors = 1 - on_gmm.pivot(index="trace", columns="predictor", values="accuracy")
    rivals = [name for name in PAPER_WINDOW if name in errors]
    if rivals and "rhythm" in errors:
        both = pd.DataFrame({"new": errors["rhythm"], "old": errors[rivals].min(axis=1)}).dropna()
        if both["old"].sum():
            yield (
                f"On gmm's labels of {_traces(len(both))}, the rhythm predictor gets "
                f"{both['new'].mean():.1%} of the upcoming phases wrong on average, against "
                f"{both['old'].mean():.1%} for each trace's best of {', '.join(rivals)}. It is "
                f"ahead on {(both['new'] < both['old']).sum()} and behind on "
                f"{(both['new'] > both['old']).sum()}."
            )


def _best(trace: str, scores: pd.DataFrame) -> str:
    best = best_pairs(scores).iloc[0]
    if best["status"] != SCORED:
        return f"{trace}: {best['status']}."
    text = (
        f"{trace}: the best pair is {best['classifier']} with {best['predictor']} (EFP "
        f"{best['efp']:.2g}). Its CPI error is {best['cpi_error']:.3g}, against "
        f"{best['constant_cpi_error']:.3g} for a constant"
    )
    if best["kind"] == "change":
        same = scores[scores["classifier"] == best["classifier"]].set_index("predictor")
        text += f" and {same.loc['no_change', 'cpi_error']:.3g} for expecting no change"
        window = best_pairs(scores[scores["kind"] == "window"]).iloc[0]
        if window["status"] == SCORED:
            text += (
                f". Looking {window['horizon']:.0f} samples ahead, {window['classifier']} with "
                f"{window['predictor']} is best, at a CPI error of {window['cpi_error']:.3g}"
            )
    return f"{text}."


def _left_out(traces: pd.DataFrame) -> Iterator[str]:
    for row in traces.itertuples():
        if row.status == SKIPPED:
            yield f"{row.trace} was skipped. {row.reason}"
        elif row.samples < row.intervals / 2:
            yield (
                f"{row.trace} is mostly idle or uncounted: its results rest on {row.samples:,} of "
                f"{row.intervals:,} intervals."
            )


def _traces(count: int) -> str:
    return f"{count} trace{'s' * (count != 1)}"
