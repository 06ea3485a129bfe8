"""What classifiers and predictors see of a sample: CPI, then each event per instruction."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from corecast.readers.traces.events import is_metric, parse
from corecast.readers.traces.intervals import BOOKKEEPING

COLUMNS = (*BOOKKEEPING, "cycles", "instructions", "test")
"""The columns of a table of samples that are not further events."""

_CLIP_QUANTILES = (0.001, 0.999)


def events_of(samples: pd.DataFrame) -> list[str]:
    """The further counts. Another group's cycles or instructions would add only noise."""
    return [
        name
        for name in samples
        if name not in COLUMNS
        and not is_metric(name)
        and not (parse(name).turn > 1 and parse(name).meaning in COLUMNS)
    ]


def cpi_of(samples: pd.DataFrame) -> np.ndarray:
    return (samples["cycles"] / samples["instructions"]).to_numpy(float)


def training_size(samples: pd.DataFrame) -> int:
    return int((~samples["test"]).sum())


def scaled_features(samples: pd.DataFrame, learn_from: int) -> np.ndarray:
    """Each rate, clipped and standardised as the first `learn_from` samples suggest.

    A rate that is missing keeps its last value, so no row depends on a later one.
    """
    columns = []
    for rate in _rates(samples):
        known = rate[:learn_from][np.isfinite(rate[:learn_from])]
        if not len(known):
            continue
        low, high = np.quantile(known, _CLIP_QUANTILES)
        known = known.clip(low, high)
        # A spread this small is rounding, which standardising would blow up into a signal.
        varies = known.std() > 1e-9 * abs(known.mean())
        scaled = (rate.clip(low, high) - known.mean()) / (known.std() if varies else np.inf)
        columns.append(np.nan_to_num(scaled).astype(np.float32))
    return np.column_stack(columns)


def _rates(samples: pd.DataFrame) -> Iterator[np.ndarray]:
    for event in ("cycles", *events_of(samples)):
        rate = samples[event] / samples["instructions"]
        yield rate.where(np.isfinite(rate)).ffill().to_numpy(float)
