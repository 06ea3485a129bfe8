"""Fitting a predictor to the training part, with or without a search on its validation part."""

import warnings
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import ParameterGrid

from corecast.phases.history import History
from corecast.phases.predictors.base import ChangePredictor, Protocol, WindowPredictor
from corecast.phases.schemas import FEW_SAMPLES
from corecast.registry import load

VALIDATION_SHARE = 0.3
MIN_WINDOW_TRANSITIONS = 3
MIN_TRAINING_TRANSITIONS = 12
MIN_TEST_TRANSITIONS = 4
FEW_TRANSITIONS = "not enough transitions"


def window_origins(history: History, split: int, protocol: Protocol) -> np.ndarray:
    """The origins whose whole horizon lies after the split."""
    return np.arange(split - 1, len(history) - protocol.horizon)


def ended_runs(history: History, split: int) -> np.ndarray:
    """The runs that start after the split and are seen to end."""
    return np.flatnonzero(history.runs.start[:-1] >= split)


def window_obstacle(training: History, protocol: Protocol, learns: bool = True) -> str:
    """Why a window predictor cannot be fitted, if so."""
    if len(training) < protocol.history + protocol.horizon:
        return FEW_SAMPLES
    return FEW_TRANSITIONS if learns and len(training.runs) <= MIN_WINDOW_TRANSITIONS else ""


def obstacle(kind: str, history: History, split: int, protocol: Protocol, learns: bool) -> str:
    """Why a predictor cannot be fitted before the split and scored after it, if so."""
    training = history.before(split)
    if kind == "window":
        short = len(history) - split < protocol.horizon
        return FEW_SAMPLES if short else window_obstacle(training, protocol, learns)
    ended = len(ended_runs(history, split))
    few = len(training.runs) <= MIN_TRAINING_TRANSITIONS or ended < MIN_TEST_TRANSITIONS
    return FEW_TRANSITIONS if learns and few else ""


def train(target: str, training: History, protocol: Protocol) -> Any:
    """The predictor that a registry entry names, fitted to all of `training`."""
    model = load(target)(protocol)
    with warnings.catch_warnings():
        # Iterations are capped on purpose, and a short trace has few examples of each phase.
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.filterwarnings("ignore", "The number of unique classes")
        if protocol.tune and model.grid:
            model.set_params(**_search(model, training))
        return model.fit(training)


def setting_of(model: WindowPredictor | ChangePredictor) -> str:
    return ", ".join(f"{name} = {getattr(model, name):g}" for name in model.grid)


def _search(model: WindowPredictor | ChangePredictor, training: History) -> dict[str, Any]:
    """The grid's best point, or none where the validation part is too small to tell."""
    split, protocol = round((1 - VALIDATION_SHARE) * len(training)), model.protocol
    kind = "window" if isinstance(model, WindowPredictor) else "change"
    if obstacle(kind, training, split, protocol, learns=True):
        return {}

    def error(point: dict[str, Any]) -> float:
        model.set_params(**point).fit(training.before(split))
        if isinstance(model, ChangePredictor):
            return model.error(training.runs, ended_runs(training, split))
        origins = window_origins(training, split, protocol)
        origins = origins[:: -(-len(origins) // protocol.max_windows)]
        truth = training.ahead(origins, protocol.horizon)
        return float(np.mean(model.predict(training, origins) != truth))

    return min(ParameterGrid(model.grid), key=error)
