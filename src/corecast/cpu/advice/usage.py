"""What a program's CPU time and memory say, beyond its wall time."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from corecast.cpu.advice.market import Market
from corecast.cpu.advice.model.features import PARALLELISM, SCALING
from corecast.cpu.advice.model.updating import Hint
from corecast.cpu.advice.size_curves import unmeasured

LOADED = 0.1
"""The share of the CPUs that other work may take during a run."""
MOSTLY_WAITS = 0.5
"""With fewer busy CPUs at every size, a program spends most of its time on none."""
_NOTABLE_WAIT = 0.1
_MISCOUNTED = 1.5
"""So many times more busy CPUs than threads mean that the stated size is not the program's."""
_HINT_SD, _HINT_SHARE = 0.03, 0.05
_USUAL_WASTE = 0.2
"""Of the log of the busy CPUs: what spinning or the memory take, if no sweep shows it."""
_SYSTEM_GB, _SYSTEM_SHARE = 0.25, 0.03
"""What the kernel keeps of an instance's memory."""


def waiting(machines: pd.DataFrame) -> float:
    """The time that a run spends on no CPU, whatever its size, in the unit of `log_speed`.

    Idle CPUs may be a serial part's, so only a run with less than one busy CPU shows a wait.
    """
    time, busy = np.exp(-machines["log_speed"]), machines["busy"]
    wait = min((time * (1 - busy)).max(), (time * (1 - busy / machines["enabled_threads"])).min())
    is_notable = busy.notna().all() and wait > _NOTABLE_WAIT * time.min()
    return wait if is_notable and busy.max() >= MOSTLY_WAITS else 0.0


def scaling_hint(market: Market, machines: pd.DataFrame) -> Hint | None:
    """How far the busiest machine gains from its cores, were there no limit to its bandwidth.

    CPUs that fall idle show a serial share. CPUs that stay busy and gain little may be starved of
    memory or be spinning, so half of that waste counts as each.
    """
    threads = machines["enabled_threads"]
    known = machines[(machines["busy"] < _MISCOUNTED * threads) & (threads > 1)]
    if known.empty:
        return None
    last = known["enabled_threads"].idxmax()
    own = machines[(machines["row"] == machines["row"][last]) & machines["busy"].notna()]
    ends = machines.loc[[own["enabled_threads"].idxmin(), last]]
    design, (fewest, most) = market.design(ends), ends["enabled_threads"]
    busy, gain = ends["busy"].clip(1, ends["enabled_threads"]).to_numpy(), np.nan
    if fewest < most:
        gain = ends["log_speed"].diff().iloc[1]
    else:
        one_core = unmeasured(market, design.product[:1], design.quirk[:1], np.ones((1, 3)))
        design, fewest, busy = one_core + design[[1]], 1, np.array([1, busy[1]])
    step = np.zeros_like(design.features[0])
    step[SCALING] = np.diff(design.features[:, SCALING], axis=0)[0]
    # Second threads and a falling clock make each busy CPU worth less.
    ideal = np.fmax(np.log(busy[1] / busy[0]) * step[PARALLELISM] / np.log(most / fewest), gain)
    waste = _USUAL_WASTE * ideal if np.isnan(gain) else ideal - gain
    return Hint(step, ideal - waste / 2, (_HINT_SD + _HINT_SHARE * abs(ideal) + waste / 2) ** 2)


@dataclass(frozen=True)
class MemoryNeed:
    peak_gb: float
    threads: float
    """The most that were measured."""
    gb_per_thread: float
    """What each further one adds, by the two largest sizes."""

    @classmethod
    def of(cls, runs: pd.DataFrame) -> Self | None:
        """From `peak_memory_gb` by `enabled_threads`."""
        peaks = runs.groupby("enabled_threads")["peak_memory_gb"].max().dropna()
        if peaks.empty:
            return None
        growth = np.diff(peaks.to_numpy()[-2:]) / np.diff(peaks.index[-2:])
        return cls(peaks.max(), peaks.index[-1], growth.max(initial=0))

    def on(self, threads: pd.Series) -> pd.Series:
        """The memory that a machine must be sold with."""
        gb = self.peak_gb + self.gb_per_thread * (threads - self.threads).clip(lower=0)
        return gb * (1 + _SYSTEM_SHARE) + _SYSTEM_GB
