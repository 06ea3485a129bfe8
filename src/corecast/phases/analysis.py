"""The everyday study of one trace: its phases, how predictable they are, and what comes next."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

from corecast.paths import atomic
from corecast.phases.classifiers import DEFAULT_CLASSIFIER, MANUAL
from corecast.phases.classify import Labelling, classify, label_table, manual
from corecast.phases.describe import Description, describe
from corecast.phases.features import cpi_of, scaled_features
from corecast.phases.history import History, known_until
from corecast.phases.predictors import DEFAULT_PREDICTOR, WINDOW
from corecast.phases.predictors.base import Protocol
from corecast.phases.samples import Selection
from corecast.phases.study import training
from corecast.phases.study.forecast import Forecaster

# The forecast past the end is fitted anew, to the whole trace. This keeps that fit quick.
_FINAL_WINDOWS = 6_000


@dataclass(frozen=True)
class Analysis:
    selection: Selection
    classifier: str
    phase: np.ndarray
    """Of each sample, numbered from 1."""
    description: Description
    horizon: int
    scores: pd.DataFrame
    """schemas.SCORES of the default predictor and the window baselines."""
    upcoming: np.ndarray
    """The phases forecast for the samples after the last; none where too few changes were seen."""

    def write_labels(self, path: Path) -> None:
        """Every interval with its phase, or with why it has none."""
        samples = self.selection.samples
        found = pd.DataFrame(
            {"cpi": cpi_of(samples).round(4), "phase": pd.array(self.phase, dtype="Int64")},
            index=samples["interval"].to_numpy(),
        )
        rows = self.selection.intervals.join(found, on="interval").round({"time_s": 9})
        table = pa.Table.from_pandas(rows[["interval", "time_s", "cpi", "phase", "left_out"]])
        with atomic(path) as partial, partial.open("wb") as file:
            csv.write_csv(table, file, csv.WriteOptions(quoting_style="none"))


def analyse(
    selection: Selection,
    classifier: str = DEFAULT_CLASSIFIER,
    phases: int | None = None,
    horizon: int = Protocol.horizon,
    label_file: Path | None = None,
) -> Analysis:
    samples, protocol = selection.samples, Protocol(horizon=horizon)
    if label_file:
        classifier = MANUAL
        whole, online = manual(samples, label_file, len(selection.intervals))
    else:
        whole, online = classify(samples, classifier, phases)
    labels = label_table(samples, whole, online)
    phase = labels["phase"].to_numpy()
    predictors = [DEFAULT_PREDICTOR, "last_value", "constant"]
    return Analysis(
        selection,
        classifier,
        phase,
        describe(samples, phase, whole),
        horizon,
        Forecaster(samples, labels, protocol).scores(predictors),
        _upcoming(samples, phase, whole, replace(protocol, max_windows=_FINAL_WINDOWS)),
    )


def _upcoming(
    samples: pd.DataFrame, phase: np.ndarray, labelling: Labelling, protocol: Protocol
) -> np.ndarray:
    codes, numbers = pd.factorize(phase)
    count = len(samples)
    history = History(scaled_features(samples, count), codes, known_until(count, labelling.window))
    known = history.before(count)
    if training.window_obstacle(known, protocol):
        return phase[:0]
    model = training.train(WINDOW[DEFAULT_PREDICTOR], known, protocol)
    return numbers[model.predict(history, np.array([count - 1]))[0]]
