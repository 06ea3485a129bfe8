"""What the phase study found, in plain sentences computed from its tables."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from corecast.phases.predictors import PAPER_WINDOW
from corecast.phases.schemas import SCORED, SKIPPED
from corecast.phases.study.best import against_the_paper, best_pairs
from corecast.tables import read_table

_KINDS = {"window": "Over a window", "change": "Sample by sample", "cpi": "For CPI itself"}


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
        *_cpi_forecast(predictors),
        *(_best(trace, scores) for trace, scores in predictors.groupby("trace", sort=False)),
        *_left_out(traces),
    ]


def _new_classifier(classifiers: pd.DataFrame) -> Iterator[str]:
    if {"jump", "gmm"} <= set(classifiers["classifier"]):
        table = classifiers.set_index(["classifier", "trace"])[["mean_duration", "ccov"]]
        ratios = (table.loc["jump"] / table.loc["gmm"]).dropna()
        if len(ratios):
            yield (
                f"On the median of {_traces(len(ratios))}, the jump classifier's phases last "
                f"{ratios['mean_duration'].median():.2f} times as long as gmm's, at "
                f"{ratios['ccov'].median():.2f} times its CCoV."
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


def _cpi_forecast(predictors: pd.DataFrame) -> Iterator[str]:
    own = predictors[predictors["kind"] == "cpi"].set_index("trace")
    if len(ratios := against_the_paper(predictors)):
        yield (
            f"Over {_traces(len(ratios))}, forecasting CPI itself has {ratios.median():.2f} of the "
            f"CPI error of the paper's best classifier and window predictor at the median, "
            f"{ratios.mean():.2f} on average and {ratios.max():.2f} at worst. Its 90% intervals "
            f"cover {own['coverage'].min():.0%} to {own['coverage'].max():.0%}."
        )


def _best(trace: str, scores: pd.DataFrame) -> str:
    sentences = []
    for best in best_pairs(scores).itertuples():
        if best.status != SCORED:
            status = best.status.replace("pair", "forecast") if best.kind == "cpi" else best.status
            sentences.append(f"{_KINDS[best.kind]}, {status}.")
            continue
        winner = f"the best pair is {best.classifier} with {best.predictor} (EFP {best.efp:.2g}):"
        sentences.append(
            f"{_KINDS[best.kind]}, {winner if best.kind != 'cpi' else f'{best.predictor} has'} a "
            f"CPI error of {best.cpi_error:.3g}, against {best.persistence_cpi_error:.3g} for "
            f"persistence and {best.constant_cpi_error:.3g} for a constant."
        )
    return " ".join([f"{trace}:", *sentences])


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
