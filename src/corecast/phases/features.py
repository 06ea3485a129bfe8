"""What classifiers and predictors see of a sample: CPI, then each event per instruction."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from corecast.readers.traces.events import is_metric, key_of, parse
from corecast.readers.traces.intervals import BOOKKEEPING
from corecast.readers.traces.units import ASIDE

COLUMNS = (*BOOKKEEPING, "cycles", "instructions", "test")
"""The columns of a table of samples that are not further events."""

_CLIP_QUANTILES = (0.001, 0.999)
"""So that a few broken counts do not set a feature's scale."""
# Added before the logarithm, so that an event that is rare, or rare for now, makes no phases.
RARE_PER_INSTRUCTION, RARE_COUNT, RARE_SHARE = 2e-4, 5, 0.05
# A missing rate repeats the last one. Over a longer gap, that would make a phase of its own.
_LONGEST_GAP = 8
_LEADS = ("cycles", "instructions", "task-clock", "cpu-clock", "slots")
# A busy neighbour causes a few hundred of these a second.
_BY_SCHEDULER, _SCHEDULER_RATE = ("context_switches", "cs", "cpu_migrations", "migrations"), 1000
_CLOCKS = re.compile(r"(?i)clock|tsc\b|ref.cycles|duration_time")


def events_of(samples: pd.DataFrame) -> list[str]:
    """The further counts. Another group's cycles or instructions would add only noise."""
    return [
        name
        for name in samples
        if name not in (*COLUMNS, *ASIDE)
        and not is_metric(name)
        and not (parse(name).turn > 1 and parse(name).meaning in COLUMNS)
    ]


def cpi_of(samples: pd.DataFrame) -> np.ndarray:
    if not has_cpi(samples):
        return np.full(len(samples), np.nan)
    return (samples["cycles"] / samples["instructions"]).to_numpy(float)


def has_cpi(samples: pd.DataFrame) -> bool:
    return bool(((samples["cycles"] > 0) & (samples["instructions"] > 0)).any())


def rated_events(samples: pd.DataFrame) -> list[str]:
    """The events of `rates_of`. Without a CPI, the one that says most about speed leads."""
    if has_cpi(samples):
        return ["cycles", *events_of(samples)]
    counted = [e for e in (*_LEADS[:2], *events_of(samples)) if (samples[e] > 0).any()]
    return sorted(
        counted, key=lambda event: [*(lead in event for lead in _LEADS), True].index(True)
    )


def basis_of(samples: pd.DataFrame) -> pd.Series:
    """What counts are divided by: instructions, else CPU seconds, else seconds or intervals."""
    if has_cpi(samples):
        return samples["instructions"]
    seconds = seconds_of(samples)
    return (cpu_seconds_of(samples) / seconds).ffill().bfill().fillna(1) * seconds


def cpu_seconds_of(samples: pd.DataFrame) -> pd.Series:
    """Missing where the trace does not tell them."""
    cpu_s = samples.get("cpu_s", pd.Series(np.nan, samples.index))
    return cpu_s.where(cpu_s > 0)


def is_clock(event: str) -> bool:
    """Whether an event only measures time, and says nothing of what the code does."""
    return bool(_CLOCKS.search(event)) or parse(event).meaning == "cycles"


def least_rate(event: str) -> float:
    """For each CPU second, how much of an event other programs can cause."""
    return _SCHEDULER_RATE * (key_of(event) in _BY_SCHEDULER)


def rate_by_phase(counts: pd.Series, basis: pd.Series, phase: np.ndarray) -> pd.Series:
    """Each phase's count over its basis, in the samples that have both."""
    both = (counts + basis).notna()
    return counts[both].groupby(phase[both]).sum() / basis[both].groupby(phase[both]).sum()


def seconds_of(samples: pd.DataFrame) -> pd.Series:
    """Each sample's duration, or 1 throughout where the trace has no times."""
    seconds = samples["duration_s"].where(samples["duration_s"] > 0)
    return seconds.ffill().bfill().fillna(1)


def training_size(samples: pd.DataFrame) -> int:
    return int((~samples["test"]).sum())


def scaled_features(samples: pd.DataFrame, learn_from: int) -> np.ndarray:
    """Each rate, clipped and standardised as the first `learn_from` samples suggest.

    A rate that is missing keeps its last value, so no row depends on a later one.
    """
    columns = []
    for rate in rates_of(samples):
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


def log_features(samples: pd.DataFrame, learn_from: int) -> np.ndarray:
    """The logarithm of each rate, CPI first. Only the first `learn_from` say what is rare."""
    columns = []
    for number, (event, rate) in enumerate(
        zip(rated_events(samples), rates_of(samples), strict=True)
    ):
        known = rate[:learn_from][np.isfinite(rate[:learn_from])]
        counted = np.flatnonzero(samples[event][:learn_from].notna())
        longest_gap = np.diff(counted, prepend=-1, append=learn_from).max() - 1
        if len(known) and (number == 0 or longest_gap <= _LONGEST_GAP):
            rare = RARE_PER_INSTRUCTION + RARE_SHARE * np.quantile(known, 0.9) if number else 0
            columns.append(np.log(np.nan_to_num(rate, nan=known[0]) + rare).astype(np.float32))
    return np.column_stack(columns)


def rates_of(samples: pd.DataFrame) -> Iterator[np.ndarray]:
    basis = basis_of(samples)
    for event in rated_events(samples):
        rate = samples[event] / basis
        yield rate.where(np.isfinite(rate)).ffill().to_numpy(float)
