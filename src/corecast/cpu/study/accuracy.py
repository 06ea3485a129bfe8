"""The error of a model's predictions on each split."""

import numpy as np
import pandas as pd

from corecast.cpu.study.splits import SPLIT_KEY
from corecast.cpu.study.tasks import TASK
from corecast.tables import Schema

PREDICTIONS: Schema = {
    **SPLIT_KEY,
    "configuration": str,
    "workload": str,
    "estimate": float,  # relative runtime, as are the bounds of its 90% interval
    "low": float,
    "high": float,
}
ACCURACY: Schema = {
    **TASK,
    "model": str,
    **SPLIT_KEY,
    "test_cpus": int,
    "test_rows": int,
    "mae": float,  # in relative runtime
    "mae_standardized": float,  # over the standard deviation of the suite's relative runtimes
    "mape": float,
    "mae_of_mean": float,  # of always answering with the test rows' own mean
    "coverage": float,  # the share of test values inside the 90% interval
    "interval_width": float,  # high less low, over the estimated runtime
}
SUMMARY: Schema = {
    **TASK,
    "model": str,
    "n_measured": int,
    "splits": int,
    "mae": float,
    "mae_q1": float,  # its quartiles over splits
    "mae_median": float,
    "mae_q3": float,
    "mape": float,
    "coverage": float,
    "interval_width": float,
    "shared_splits": int,  # those that every model ran, on which models compare fairly
    "shared_mae": float,
    "shared_mape": float,
}
_QUARTILES = {"mae_q1": 0.25, "mae_median": 0.5, "mae_q3": 0.75}


def with_truth(predictions: pd.DataFrame, suite: pd.DataFrame) -> pd.DataFrame:
    truth = suite[["configuration", "workload", "cpu", "relative_runtime"]]
    return predictions.merge(truth, on=["configuration", "workload"], validate="many_to_one")


def accuracy(predictions: pd.DataFrame, suite: pd.DataFrame) -> pd.DataFrame:
    rows = with_truth(predictions, suite)
    truth = rows["relative_runtime"]
    error = (rows["estimate"] - truth).abs()
    inside = truth.between(rows["low"], rows["high"]).astype(float)
    rows = rows.assign(
        mae=error,
        mae_standardized=error / suite["relative_runtime"].std(ddof=0),
        mape=error / (1 + truth),
        mae_of_mean=(truth - rows.groupby(list(SPLIT_KEY))[truth.name].transform("mean")).abs(),
        coverage=np.where(rows["low"].isna(), np.nan, inside),
        interval_width=(rows["high"] - rows["low"]) / (1 + rows["estimate"]),
    )
    means = {name: (name, "mean") for name, kind in ACCURACY.items() if kind is float}
    splits = rows.groupby(list(SPLIT_KEY), as_index=False)
    return splits.agg(test_cpus=("cpu", "nunique"), test_rows=("cpu", "size"), **means)


def on_shared_splits(table: pd.DataFrame, who: str = "model") -> pd.DataFrame:
    """The rows of those splits that everyone in the column `who` ran."""
    everyone = table.groupby(list(TASK))[who].transform("nunique")
    return table[table.groupby([*TASK, *SPLIT_KEY])[who].transform("nunique") == everyone]


def summarise(table: pd.DataFrame) -> pd.DataFrame:
    """Means over splits, each of which counts once, as in the paper's figures."""
    keys = [*TASK, "model", "n_measured"]
    means = {name: (name, "mean") for name in ("mae", "mape", "coverage", "interval_width")}
    shared = (
        on_shared_splits(table)
        .groupby(keys)
        .agg(
            shared_splits=("mae", "size"), shared_mae=("mae", "mean"), shared_mape=("mape", "mean")
        )
    )
    groups = table.groupby(keys)
    quartiles = {name: groups["mae"].quantile(at) for name, at in _QUARTILES.items()}
    return (
        groups.agg(splits=("mae", "size"), **means).assign(**quartiles).join(shared).reset_index()
    )
