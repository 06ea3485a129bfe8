"""Naming the best classifier and predictor of each trace."""

import numpy as np
import pandas as pd

from corecast.phases.classifiers import MANUAL
from corecast.phases.predictors import BASELINES
from corecast.phases.schemas import SCORED

MARGIN = 0.95
"""A pair's CPI error has to be below this share of the constant's."""


def best_pairs(predictors: pd.DataFrame) -> pd.DataFrame:
    """schemas.BEST: the lowest EFP among the pairs that forecast CPI better than a constant.

    EFP alone would crown a classifier that finds nearly one phase and so predicts nothing.
    """
    rows = []
    for trace, scores in predictors.groupby("trace", sort=False):
        constant = scores.loc[scores["predictor"] == "constant", "cpi_error"].min()
        learned = scores[~scores["predictor"].isin(BASELINES) & (scores["classifier"] != MANUAL)]
        scored = learned[learned["status"] == SCORED]
        useful = scored[scored["cpi_error"] < MARGIN * constant]
        if len(useful):
            row = useful.loc[useful["efp"].idxmin()].to_dict()
        else:
            row = {"status": "no pair beats a constant" if len(scored) else "no pair has a score"}
        rows.append({**row, "trace": trace, "constant_cpi_error": constant})
    return pd.DataFrame(rows)


def mean_efp(predictors: pd.DataFrame) -> pd.DataFrame:
    """Each pair's geometric mean EFP and CPI error, with the number of `traces`.

    All pairs are averaged over the same traces: those on which the most of them have a score.
    """
    scored = predictors[predictors["classifier"] != MANUAL].groupby("trace")["efp"].count()
    rows = predictors[predictors["trace"].isin(scored.index[scored == scored.max()])]
    pairs = rows.groupby(["classifier", "predictor"], sort=False)
    means = pairs[["efp", "cpi_error"]].agg(geometric_mean)
    traces = rows["trace"].nunique()
    return means.where(pairs["efp"].count() == traces).assign(traces=traces).reset_index()


def geometric_mean(values: pd.Series) -> float:
    with np.errstate(divide="ignore"):
        return float(np.exp(np.log(values).mean()))
