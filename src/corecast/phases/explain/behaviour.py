"""Phases for everyday use: what the code does, and then on how many CPUs and at what clock.

The paper's study looks at CPI and event rates alone, and keeps to `phases.classify`.
"""

import numpy as np
import pandas as pd

from corecast.phases.classifiers import DEFAULT_CLASSIFIER
from corecast.phases.classifiers.base import MAX_PHASES
from corecast.phases.classifiers.jump import JumpModel
from corecast.phases.classifiers.merging import LEAST_CPI_STEP, LEAST_EVENT_STEP, running_median
from corecast.phases.classify import Labelling, label
from corecast.phases.code.sides import Code
from corecast.phases.code.stages import LEAST_STAY_S
from corecast.phases.explain.topdown import LEVEL_1, topdown
from corecast.phases.features import (
    RARE_COUNT,
    RARE_SHARE,
    basis_of,
    cpu_seconds_of,
    has_cpi,
    is_clock,
    least_rate,
    log_features,
    rated_events,
    seconds_of,
)
from corecast.phases.metrics import run_starts
from corecast.phases.schemas import TOPDOWN
from corecast.readers.traces.events import is_metric

BUSY_STEP, CLOCK_STEP, SHARE_STEP = np.log(1.4), np.log(1.15), 0.15
"""Busy CPUs, the clock and a top-down share set phases apart from these differences."""
THREADS_STEP = np.log(2.5)
"""Without cycles, busy CPUs must differ by more than a busy neighbour takes."""
SAME_CODE_STEP = np.log(1.25)
"""The same functions make two phases from this difference in CPI."""

LEAST_SHARE = 0.02
"""Of the samples, for a phase that only its pace sets apart. Start-up has briefer ones."""

_SMALL_SHARE = 0.03
"""Added before the logarithm, or a share near zero would outweigh all others."""


class _ByRates(JumpModel):
    """For event rates alone. RARE_SHARE leaves them a range of only about 20 times, which `jump`
    takes for a drift unless the boundaries are sharp. Here, a drift ends at 3.4 times."""

    drift = 3


def shares_by_sample(samples: pd.DataFrame, core: str | None) -> pd.DataFrame:
    """The first level. Most traces have none, which the whole of a trace shows far sooner."""
    whole = topdown(samples, np.zeros(len(samples), int), core).shares
    if whole.isna().all(axis=None) and not any(map(is_metric, samples)):
        return pd.DataFrame(np.nan, samples.index, LEVEL_1)
    return topdown(samples, np.arange(len(samples)), core).shares[list(LEVEL_1)]


def code_features(samples: pd.DataFrame, core: str | None = None) -> np.ndarray:
    """Logarithms that depend on the code alone. The first is CPI, or what stands in for it."""
    if has_cpi(samples):
        return log_features(samples, len(samples))
    shares = shares_by_sample(samples, core)[list(TOPDOWN)]
    if shares.notna().all(axis=1).mean() > 0.5:
        # The slots that one retired operation takes are proportional to CPI.
        logs = np.log(shares.ffill().bfill().to_numpy() + _SMALL_SHARE)
        return (logs * [-1, 1, 1, 1]).astype(np.float32)
    basis, columns = basis_of(samples), [np.zeros(len(samples))]
    for event in rated_events(samples):
        rate = (samples[event] / basis).ffill().bfill()
        if not is_clock(event):
            least = max(RARE_COUNT / basis.median(), least_rate(event))
            columns.append(np.log(rate + least + RARE_SHARE * rate.quantile(0.9)).to_numpy())
    return np.column_stack(columns).astype(np.float32)


def pace_features(samples: pd.DataFrame) -> np.ndarray:
    """[sample, feature], of those that vary, in units of the least difference between phases."""
    cpu_s, seconds = cpu_seconds_of(samples), seconds_of(samples)
    cycles = samples["cycles"].where(samples["cycles"] > 0)
    is_timed = samples["duration_s"].notna().any()
    if cycles.isna().all():
        columns = [np.log((cpu_s / seconds).clip(lower=1)) / THREADS_STEP]
    elif cpu_s.isna().all():
        columns = [np.log(cycles / seconds) / BUSY_STEP] * int(is_timed)
    else:
        columns = [np.log(cpu_s / seconds) / BUSY_STEP]
        columns += [np.log(cycles / cpu_s) / CLOCK_STEP] * int(is_timed)
    if has_cpi(samples):
        names = [f"tma_{share}" for share in TOPDOWN[1:]]
        columns += [percent / 100 / SHARE_STEP for _, percent in samples.filter(names).items()]
    filled = (column.ffill().bfill().to_numpy(np.float32) for column in columns)
    return np.column_stack([np.empty((len(samples), 0)), *filter(_varies, filled)])


def all_features(code: np.ndarray, pace: np.ndarray) -> np.ndarray:
    """For a model that takes everything but CPI for an event."""
    return np.column_stack([code, pace * LEAST_EVENT_STEP]).astype(np.float32)


def find_phases(
    samples: pd.DataFrame, classifier: str, count: int | None, core: str | None, stacks: Code | None
) -> Labelling:
    if classifier != DEFAULT_CLASSIFIER:
        return label(samples, classifier, len(samples), count, 0, hindsight=True)
    code, pace = code_features(samples, core), pace_features(samples)
    if stacks:
        labels, setting = stacks.stages(count), "by the functions that run"
        pace = np.column_stack([code[:, :1] / SAME_CODE_STEP, pace])
    else:
        features = all_features(code, pace) if count else code
        model = (JumpModel if code[:, 0].any() else _ByRates)(count).fit(features)
        labels, setting = model.hindsight(features), model.setting_
    for values in () if count else pace.T:
        for phase in np.unique(labels):
            rows = np.flatnonzero(labels == phase)
            if len(np.unique(labels)) < MAX_PHASES and _varies(values[rows]):
                level = _levels(values[rows], LEAST_SHARE * len(labels))
                if not stacks or _lasts(level, seconds_of(samples).to_numpy()[rows]):
                    labels[rows] = np.where(level > 0, labels.max() + level, phase)
    return Labelling(labels, setting)


def _lasts(level: np.ndarray, seconds: np.ndarray) -> bool:
    """Whether every level spends most of its time in stays as long as the code's must be."""
    starts = run_starts(level)
    stays = np.add.reduceat(seconds, starts)
    lasting = np.bincount(level[starts], stays * (stays >= LEAST_STAY_S))
    return bool((lasting >= np.bincount(level, seconds) / 2).all())


def _levels(values: np.ndarray, least: float) -> np.ndarray:
    """Labels from 0. A level with fewer than `least` samples joins the nearest."""
    # Alone, a feature is taken for CPI, whose least step it is given.
    alone = values[:, None] * LEAST_CPI_STEP
    level = JumpModel().fit(alone).hindsight(alone)
    found = pd.Series(values).groupby(level).agg(["median", "size"])
    kept = found["median"][found["size"] >= min(least, found["size"].max())].to_numpy()
    nearest = np.abs(found[["median"]].to_numpy() - kept).argmin(axis=1)
    return nearest[found.index.get_indexer(level)]


def telling_pace(samples: pd.DataFrame, phase: np.ndarray) -> np.ndarray:
    """Those `pace_features` in which the phases differ."""
    pace = pace_features(samples)
    lasting = np.bincount(phase)[phase] >= LEAST_SHARE * len(phase)
    middles = pd.DataFrame(pace[lasting]).groupby(phase[lasting]).median()
    return pace[:, (middles.max() - middles.min() >= 1).to_numpy(bool)]


def _varies(values: np.ndarray) -> bool:
    """Whether they differ by a step for more than a few samples on end."""
    return len(values) > 10 and bool(np.ptp(running_median(values[None], 7)) >= 1)
