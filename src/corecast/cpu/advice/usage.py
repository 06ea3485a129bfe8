"""What a program's CPU time and memory say, beyond its wall time."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from corecast.cpu.advice import answers
from corecast.cpu.advice.answers import Remark
from corecast.cpu.advice.market import Market
from corecast.cpu.advice.model.features import PARALLELISM, SCALING, more_cores
from corecast.cpu.advice.model.updating import Hint
from corecast.cpu.advice.size_curves import unmeasured

LOADED = 0.1
"""The share of the CPUs that other work may take during a run."""
MOSTLY_WAITS = 0.5
"""With fewer busy CPUs at every size, a program spends most of its time on none."""
IDLE = 0.6
"""With a smaller share of its CPUs busy, a program has shown what it can do with them."""
_ALL_BUSY, _SLOWER, _CONTENDED = 0.85, 0.1, 0.2
"""The share of busy CPUs that counts as all. The loss with more threads that is remarked on, and
the one that shows contention."""
_MANY_CORES, _LIMIT_SD = 128, 0.1
"""A limit to the scaling is stated at this size, with this deviation of the log."""
_NOTABLE_WAIT = 0.1
"""A wait is taken into account from this share of the fastest run. Less may be start-up."""
_MISCOUNTED = 1.5
"""So many times more busy CPUs than threads mean that the stated size is not the program's."""
_HINT_SD, _HINT_SHARE = 0.03, 0.05
"""Busy CPUs tell the log of a gain up to the noise of a run, plus this share of that gain."""
_USUAL_WASTE = 0.2
"""Of the log of the busy CPUs: what spinning or the memory take, if no sweep shows it."""
_SYSTEM_GB, _SYSTEM_SHARE = 0.25, 0.03
"""What the kernel keeps of an instance's memory."""


def waiting(machines: pd.DataFrame) -> float:
    """The time that a run spends on no CPU, whatever its size, in the unit of `log_speed`.

    Idle CPUs may also be those of a serial part, but that part has CPU time. A machine's two
    smallest sizes show how much of the work is parallel, and one thread leaves no doubt.
    """
    time, busy, threads = (
        np.exp(-machines["log_speed"]),
        machines["busy"],
        machines["enabled_threads"],
    )
    idle = time * (1 - busy)
    for own in machines.sort_values("enabled_threads").groupby(["row", "sockets"]).groups.values():
        if len(own) > 1 and threads[a := own[0]] < threads[b := own[1]]:
            parallel = (time[a] - time[b]) / (1 / threads[a] - 1 / threads[b])
            idle[a] += np.clip(parallel, 0, time[a] * busy[a]) * (1 - 1 / threads[a])
    wait = min(idle.max(), (time * (1 - busy / threads)).min())
    is_notable = busy.notna().all() and wait > _NOTABLE_WAIT * time.min()
    return wait if is_notable and busy.max() >= MOSTLY_WAITS else 0.0


def scaling_hints(market: Market, machines: pd.DataFrame) -> list[Hint]:
    """How far the busiest machine gains from its cores, were there no limit to its bandwidth.

    CPUs that fall idle show a serial share. CPUs that stay busy and gain little may be starved of
    memory or be spinning, so half of that waste counts as each.
    """
    threads = machines["enabled_threads"]
    known = machines[(machines["busy"] < _MISCOUNTED * threads) & (threads > 1)]
    if known.empty:
        return []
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
    hints = [Hint(step, ideal - waste / 2, (_HINT_SD + _HINT_SHARE * abs(ideal) + waste / 2) ** 2)]
    if busy[1] < IDLE * most:
        # With any number of cores it keeps between so many busy and what Amdahl's law allows.
        least, limit = np.log([busy[1], busy[1] * (most - 1) / (most - busy[1])])
        step = np.zeros_like(step)
        step[SCALING] = more_cores(_MANY_CORES)
        hints.append(Hint(step, (least + limit) / 2, (_LIMIT_SD + (limit - least) / 2) ** 2, True))
    return hints


def stays_busy(machines: pd.DataFrame) -> bool:
    """Whether the largest machine's CPUs were all at work, so that no part was serial."""
    largest = machines.loc[machines["enabled_threads"].fillna(0).idxmax()]
    return largest["busy"] > _ALL_BUSY * largest["enabled_threads"]


def slowdown(market: Market, machines: pd.DataFrame) -> tuple[list[Remark], list[Hint]]:
    """Of a machine that is clearly slower with all its measured threads than with fewer."""
    for _, own in machines.dropna(subset="enabled_threads").groupby(["row", "sockets"]):
        best, last = (own.loc[own[name].idxmax()] for name in ("log_speed", "enabled_threads"))
        loss, noise = best["log_speed"] - last["log_speed"], np.sqrt(best["noise"] + last["noise"])
        if loss > max(_SLOWER, 2 * noise):
            said = answers.Slowdown(last["name"], int(best["enabled_threads"]), np.exp(loss))
            x = market.design(machines.loc[[best.name]]).features[0]
            step = np.zeros_like(x)
            step[SCALING] = more_cores(_MANY_CORES) - more_cores(np.exp(x[PARALLELISM]))
            # Second threads or a limit of bandwidth cost less than that, and leave hope for more.
            return [said], [Hint(step, -_SLOWER, _LIMIT_SD**2, True)] * int(loss > _CONTENDED)
    return [], []


@dataclass(frozen=True)
class MemoryNeed:
    peaks: pd.Series
    """In GB, by threads. Each is at least that of fewer threads."""

    @classmethod
    def of(cls, runs: pd.DataFrame) -> Self | None:
        """From `peak_memory_gb` by `enabled_threads`."""
        peaks = runs.groupby("enabled_threads")["peak_memory_gb"].max().dropna()
        return cls(peaks.cummax()) if len(peaks) else None

    @property
    def peak_gb(self) -> float:
        return self.peaks.max()

    @property
    def gb_per_thread(self) -> float:
        """What each further one adds, by the two largest sizes."""
        return (np.diff(self.peaks.to_numpy()[-2:]) / np.diff(self.peaks.index[-2:])).max(initial=0)

    def on(self, threads: pd.Series) -> pd.Series:
        """The memory that a machine must be sold with."""
        beyond = self.gb_per_thread * (threads - self.peaks.index[-1]).clip(lower=0)
        gb = beyond + np.interp(threads, self.peaks.index, self.peaks)
        return gb * (1 + _SYSTEM_SHARE) + _SYSTEM_GB
