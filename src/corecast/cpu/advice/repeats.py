"""From the runs of each machine and workload to one result."""

import numpy as np
import pandas as pd

from corecast.cpu.advice import answers
from corecast.readers.measurements.source import where

_RUN_NOISE = 0.02
"""The deviation of log time between runs, until repeats show another."""
_FAR, _FAR_OF_TWO = np.log(1.4), np.log(1.5) / 2
"""From the median. Two runs are so far from it when one takes half as long again."""


def average_repeats(names: pd.Series, log_speed: np.ndarray) -> pd.DataFrame:
    """Each machine's median and that median's variance, in order of first appearance."""
    runs = pd.Series(log_speed).groupby(names.to_numpy(), sort=False)
    count, squares = runs.size(), (runs.var() * (runs.size() - 1)).fillna(0)
    # A machine's own variance counts, shrunk towards that of all machines and a usual value.
    pooled = (squares.sum() + _RUN_NOISE**2) / ((count - 1).sum() + 1)
    variance = (squares + 2 * pooled) / (count + 1)
    return pd.DataFrame({"value": runs.median(), "noise": variance / count})


def without_wild(runs: pd.DataFrame) -> tuple[pd.DataFrame, answers.WildRepeats | None]:
    """Runs that are far from most of their repeats are left out. If there is no such majority,
    nothing says which is right, and all are. `runs` has `result`, `name` and `log_speed`."""
    repeats = runs.log_speed.groupby(runs.result)
    limit = np.where(repeats.transform("size") == 2, _FAR_OF_TWO, _FAR)
    far = (runs.log_speed - repeats.transform("median")).abs() > limit
    if not far.any():
        return runs, None
    far |= far.groupby(runs.result).transform("mean") >= 0.5
    shares = far.groupby(runs.result).mean()
    worst = runs[runs.result == shares.idxmax()].sort_values("value")
    return runs[~far], answers.WildRepeats(
        worst.name.iloc[0],
        [(where(run), run.value) for run in (worst.iloc[0], worst.iloc[-1])],
        int(far[worst.index].sum()),
        len(worst),
        int((shares > 0).sum()) - 1,
    )
