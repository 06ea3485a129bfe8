"""When each phase runs, and which samples are extreme for their phase."""

import numpy as np
import pandas as pd

from corecast.phases.explain.ledger import PAUSE

OUTLIER_SPREADS, OUTLIER_RATIO = 3, 1.5
"""An outlier is this far from its phase's median: in 95th percentiles, and as a ratio."""


def stretches(samples: pd.DataFrame, timeline: pd.DataFrame, phase: np.ndarray) -> pd.DataFrame:
    """Each unbroken stay in a phase. `end_interval` is its last, and `end_s` that one's end."""
    own = timeline.iloc[samples["interval"]].reset_index(drop=True)
    start_s = (samples["time_s"] - own["seconds"]).round(9)
    samples = samples.assign(phase=phase, start_s=start_s, repeat=own["repeat"] + 1)
    begins = (samples["phase"].diff() != 0) | (samples["interval"].diff() > PAUSE)
    begins |= samples["repeat"].diff() != 0
    table = samples.groupby(begins.cumsum()).agg(
        phase=("phase", "first"),
        start_interval=("interval", "first"),
        end_interval=("interval", "last"),
        start_s=("start_s", "first"),
        end_s=("time_s", "last"),
        cycles=("cycles", "sum"),
        instructions=("instructions", "sum"),
        **({"repeat": ("repeat", "first")} if timeline["repeat"].any() else {}),
    )
    cycles, instructions = (
        table.pop(name).replace(0, np.nan) for name in ("cycles", "instructions")
    )
    return table.assign(cpi=cycles / instructions).reset_index(drop=True)


def outliers(log_cpi: np.ndarray, phase: np.ndarray) -> np.ndarray:
    values = pd.Series(log_cpi)
    distance = (values - values.groupby(phase).transform("median")).abs()
    usual = distance.groupby(phase).transform("quantile", 0.95, interpolation="lower")
    return (distance > (OUTLIER_SPREADS * usual).clip(lower=np.log(OUTLIER_RATIO))).to_numpy()
