"""Naming the best classifier and predictor of each trace."""

import numpy as np
import pandas as pd

from corecast.phases.classifiers import MANUAL, PAPER_CLASSIFIERS
from corecast.phases.predictors import BASELINES, NO_CHANGE, PAPER_WINDOW
from corecast.phases.schemas import SCORED

MARGIN = 0.95
"""A pair's CPI error has to be below this share of the constant's, and of persistence's."""

_PERSISTENCE = {"window": "last_value", "change": NO_CHANGE}


def best_pairs(predictors: pd.DataFrame) -> pd.DataFrame:
    """schemas.BEST: for each kind, the lowest EFP among the pairs that beat both baselines.

    EFP alone would crown a classifier that finds nearly one phase and so predicts nothing.
    Persistence is taken with the classifier that suits it best, as its user would.
    """
    rows = []
    for trace, every in predictors[predictors["classifier"] != MANUAL].groupby("trace", sort=False):
        errors = every.groupby("predictor")["cpi_error"].min()
        for kind in ("window", "change", "cpi"):
            learned = every[(every["kind"] == kind) & ~every["predictor"].isin(BASELINES)]
            if learned.empty:
                continue
            constant, persistence = errors.get("constant"), errors.get(_PERSISTENCE.get(kind))
            if kind == "cpi":
                persistence = learned["persistence_cpi_error"].min()
            row = _best(learned[learned["status"] == SCORED], constant, persistence)
            baselines = {"constant_cpi_error": constant, "persistence_cpi_error": persistence}
            rows.append({**row, "trace": trace, "kind": kind, **baselines})
    return pd.DataFrame(rows)


def _best(scored: pd.DataFrame, constant: float | None, persistence: float | None) -> dict:
    if scored.empty:
        return {"status": "no pair has a score"}
    for name, error in {"a constant": constant, "persistence": persistence}.items():
        if pd.notna(error):
            scored = scored[scored["cpi_error"] < MARGIN * (error or 0)]
        if scored.empty:
            return {"status": f"no pair beats {name}"}
    return scored.sort_values("efp", kind="stable").iloc[0].to_dict()


def against_the_paper(predictors: pd.DataFrame) -> pd.Series:
    """By trace, the CPI forecast's error over that of the paper's best pair of the window kind."""
    is_papers = predictors["classifier"].isin(PAPER_CLASSIFIERS)
    papers = predictors[is_papers & predictors["predictor"].isin(PAPER_WINDOW)]
    own = predictors[predictors["kind"] == "cpi"].set_index("trace")["cpi_error"]
    return (own / papers.groupby("trace")["cpi_error"].min().replace(0, np.nan)).dropna()


def mean_efp(predictors: pd.DataFrame) -> pd.DataFrame:
    """Each pair's geometric mean EFP and CPI error, with the number of `traces`.

    All pairs are averaged over the same traces: those on which the most of them have a score.
    """
    predictors = predictors[predictors["kind"] != "cpi"]
    scored = predictors[predictors["classifier"] != MANUAL].groupby("trace")["efp"].count()
    rows = predictors[predictors["trace"].isin(scored.index[scored == scored.max()])]
    pairs = rows.groupby(["classifier", "predictor"], sort=False)
    means = pairs[["efp", "cpi_error"]].agg(geometric_mean)
    traces = rows["trace"].nunique()
    return means.where(pairs["efp"].count() == traces).assign(traces=traces).reset_index()


def geometric_mean(values: pd.Series) -> float:
    with np.errstate(divide="ignore"):
        return float(np.exp(np.log(values).mean()))
