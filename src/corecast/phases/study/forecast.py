"""Forecasting the test part of one labelled trace, and scoring the forecasts."""

import time
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from corecast.phases.features import cpi_of, scaled_features, training_size
from corecast.phases.history import History
from corecast.phases.metrics import efp, mean_duration
from corecast.phases.predictors import BASELINES, DURATION, NEXT_PHASE, NO_CHANGE, WINDOW
from corecast.phases.predictors.base import Protocol
from corecast.phases.schemas import SCORED
from corecast.phases.study import training

_ORIGINS_AT_ONCE = 16_384
_TIMED_CALLS = 5


class Forecaster:
    """All that is fitted here, even the scaling and phase CPIs, sees the training part only."""

    def __init__(self, samples: pd.DataFrame, labels: pd.DataFrame, protocol: Protocol) -> None:
        self.protocol, self.split, self.cpi = protocol, training_size(samples), cpi_of(samples)
        self.history = History(
            scaled_features(samples, self.split),
            labels["online_phase"].to_numpy(),
            labels["known_until"].to_numpy(),
        )
        self.training = self.history.before(self.split)
        runs, ended = self.history.runs, training.ended_runs(self.history, self.split)
        known, cpi = self.training.labels, self.cpi[: len(self.training)]
        # The median is the constant with the least absolute error. New phases get it too.
        self.constant_cpi = float(np.median(cpi))
        self.phase_cpi = np.full(self.history.phases, self.constant_cpi)
        self.phase_cpi[: self.training.phases] = np.bincount(known, cpi) / np.bincount(known)
        self._models: dict[str, Any] = {}
        # Each half of a change predictor is in several pairs, and is asked only once.
        self._forecast = cache(lambda half, first, end: half.predict(runs, np.arange(first, end)))
        self._error = cache(lambda half: half.error(runs, ended))

    def scores(self, predictors: Iterable[str]) -> pd.DataFrame:
        """schemas.SCORES, without trace and classifier."""
        return pd.DataFrame([{"predictor": name, **self._score(name)} for name in predictors])

    def windows(self, predictor: str, origins: np.ndarray) -> np.ndarray:
        """A window predictor's labels for the horizon after each origin."""
        return self._model(WINDOW[predictor]).predict(self.history, origins)

    def samples(self, predictor: str) -> np.ndarray:
        """A change predictor's label for each test sample, from the labels known before it.

        The forecast is the phase of the newest run until that run's predicted end, then its
        predicted successor, and it restarts whenever a transition is seen.
        """
        runs, targets = self.history.runs, np.arange(self.split, len(self.history))
        run = np.searchsorted(runs.start, self.history.known_until[targets - 1], side="right") - 1
        if predictor == NO_CHANGE:
            return runs.phase[run]
        successor, duration = (
            self._forecast(half, run[0], run[-1] + 1)[run - run[0]]
            for half in self._pair(predictor)
        )
        return np.where(targets < runs.start[run] + duration, runs.phase[run], successor)

    def _score(self, predictor: str) -> dict[str, Any]:
        kind, learns = "window" if predictor in WINDOW else "change", predictor not in BASELINES
        if obstacle := training.obstacle(kind, self.history, self.split, self.protocol, learns):
            return {"kind": kind, "status": obstacle}
        score = self._window_score(predictor) if kind == "window" else self._change_score(predictor)
        duration = mean_duration(self.history.labels[self.split :])
        product = efp(score["cpi_error"], duration)
        return {"kind": kind, "status": SCORED, **score, "mean_duration": duration, "efp": product}

    def _window_score(self, predictor: str) -> dict[str, Any]:
        horizon, model = self.protocol.horizon, self._model(WINDOW[predictor])
        origins = training.window_origins(self.history, self.split, self.protocol)
        hits = error = 0.0
        for some in np.split(origins, range(_ORIGINS_AT_ONCE, len(origins), _ORIGINS_AT_ONCE)):
            forecast, targets = (
                self.windows(predictor, some),
                some[:, None] + 1 + np.arange(horizon),
            )
            cpi = self.constant_cpi if predictor == "constant" else self.phase_cpi[forecast]
            hits += (forecast == self.history.labels[targets]).sum()
            error += np.abs(self.cpi[targets] - cpi).sum()
        return {
            "accuracy": hits / (len(origins) * horizon),
            "cpi_error": error / (len(origins) * horizon),
            "horizon": horizon,
            "trained_on": model.trained_on_,
            "tested_on": len(origins),
            "setting": training.setting_of(model),
            "prediction_ms": _milliseconds(lambda: self.windows(predictor, origins[:1])),
        }

    def _change_score(self, predictor: str) -> dict[str, Any]:
        forecast = self.samples(predictor)
        score = {
            "accuracy": np.mean(forecast == self.history.labels[self.split :]),
            "cpi_error": np.abs(self.cpi[self.split :] - self.phase_cpi[forecast]).mean(),
            "horizon": 1,
        }
        if predictor == NO_CHANGE:
            return {**score, "tested_on": len(forecast)}
        runs, ended = self.history.runs, training.ended_runs(self.history, self.split)
        successor, duration = pair = self._pair(predictor)
        mae, last_value = map(self._error, (duration, self._model(DURATION["lv"])))
        return {
            **score,
            "next_phase_accuracy": 1 - self._error(successor),
            "duration_mae": mae,
            "duration_mae_vs_lv": mae / last_value if last_value else np.nan,
            "trained_on": duration.trained_on_,
            "tested_on": len(ended),
            "setting": "; ".join(filter(None, map(training.setting_of, pair))),
            "prediction_ms": _milliseconds(lambda: [m.predict(runs, ended[:1]) for m in pair]),
        }

    def _pair(self, predictor: str) -> tuple[Any, Any]:
        successor, duration = predictor.split("+")
        return self._model(NEXT_PHASE[successor]), self._model(DURATION[duration])

    def _model(self, target: str) -> Any:
        if target not in self._models:
            self._models[target] = training.train(target, self.training, self.protocol)
        return self._models[target]


def _milliseconds(call: Callable[[], object]) -> float:
    """The least of a few timings, which leaves out start-up costs and other processes."""
    timings = []
    for _ in range(_TIMED_CALLS):
        start = time.perf_counter()
        call()
        timings.append(time.perf_counter() - start)
    return 1000 * min(timings)
