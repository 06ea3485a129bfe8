"""The two uses of a classifier: describing a whole trace, and labelling it for prediction."""

import warnings
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from corecast.phases.classifiers import CLASSIFIERS
from corecast.phases.features import cpi_of, training_size
from corecast.phases.history import known_until
from corecast.readers.labels import read_labels
from corecast.registry import load


@dataclass(frozen=True)
class Labelling:
    labels: np.ndarray
    """Whole numbers, or a user's names."""
    setting: str
    window: int = 1


def label(
    samples: pd.DataFrame,
    classifier: str,
    learn_from: int,
    phases: int | None,
    seed: int,
    hindsight: bool = False,
) -> Labelling:
    """Label all samples with a scaling and a classifier fitted to the first `learn_from`."""
    model = load(CLASSIFIERS[classifier])(phases=phases, random_state=seed)
    features = model.features(samples, learn_from)
    with warnings.catch_warnings():
        # A flat trace has fewer distinct samples than some of the counts that are tried.
        warnings.filterwarnings("ignore", "Number of distinct clusters|invalid value")
        model.fit(features[:learn_from], cpi_of(samples)[:learn_from])
    labels = model.hindsight(features) if hindsight else model.predict(features)
    return Labelling(labels, model.setting_, model.window_)


def classify(
    samples: pd.DataFrame, classifier: str, phases: int | None = None, seed: int = 0
) -> tuple[Labelling, Labelling]:
    """The labelling from the whole trace, and the causal one from its training part alone."""
    return (
        label(samples, classifier, len(samples), phases, seed, hindsight=True),
        label(samples, classifier, training_size(samples), phases, seed),
    )


def manual(samples: pd.DataFrame, file: str | Path, intervals: int) -> tuple[Labelling, Labelling]:
    """A user's labels serve both uses, as an oracle that knows each label at once."""
    labelling = Labelling(read_labels(file, samples, intervals), "from a file")
    return labelling, labelling


def numbered(samples: pd.DataFrame, labels: np.ndarray) -> np.ndarray:
    """The labels as numbers from 1, by rising CPI."""
    codes = pd.factorize(labels)[0]
    rates = np.bincount(codes, samples["cycles"]) / np.bincount(codes, samples["instructions"])
    return rates.argsort().argsort()[codes] + 1


def label_table(samples: pd.DataFrame, whole: Labelling, online: Labelling) -> pd.DataFrame:
    """schemas.LABELS."""
    return pd.DataFrame(
        {
            "phase": numbered(samples, whole.labels),
            "online_phase": pd.factorize(online.labels)[0],
            "known_until": known_until(len(samples), online.window),
        }
    )
