"""Scoring the forecast of CPI itself, on the window predictors' test windows."""

import pandas as pd

from corecast.phases.features import cpi_of, training_size
from corecast.phases.online.blend import score_cpi
from corecast.phases.predictors import CPI_PREDICTOR, NO_CLASSIFIER
from corecast.phases.schemas import FEW_SAMPLES, SCORED


def cpi_scores(samples: pd.DataFrame, horizon: int) -> pd.DataFrame:
    """A row of schemas.SCORES, without its trace."""
    score, _ = score_cpi(cpi_of(samples), training_size(samples), horizon)
    row = {"classifier": NO_CLASSIFIER, "predictor": CPI_PREDICTOR, "kind": "cpi"}
    outcome = {"status": SCORED, "horizon": horizon, **score} if score else {"status": FEW_SAMPLES}
    return pd.DataFrame([row | outcome])
