"""Which part of a run to look at first: the one that would gain most by running like the best."""

from dataclasses import dataclass

import pandas as pd

from corecast.phases.explain.bottleneck import SUBSTANTIAL
from corecast.phases.explain.ledger import UNCOUNTED, WAITING

_WORTHWHILE = 0.02
"""A smaller share of the run is no reason to look at a phase before the longest one."""


@dataclass(frozen=True)
class Stake:
    phase: int
    share: float
    """Of the whole run."""
    factor: str = ""
    """The column in which it falls behind. Without one, `share` is all of its time."""
    best: int = 0
    """The phase that it falls behind."""

    @property
    def is_only_long(self) -> bool:
        """Whether it is named for its length, with no saving known."""
        return self.phase > WAITING and not self.factor


def stakes(phases: pd.DataFrame, has_cycles: bool) -> list[Stake]:
    """For the rows of `Analysis.phases`, indexed by phase. The largest comes first."""
    busy = phases[phases.index > WAITING]
    speeds = {"cpi": 1 / busy["cpi"], "ghz": busy["ghz"], "busy_cpus": busy["busy_cpus"]}
    if busy["cpi"].isna().all():
        speeds["retiring"] = busy["retiring"]
    if not has_cycles:  # less than one CPU is waiting, or a neighbour's doing
        speeds["busy_cpus"] = busy["busy_cpus"].clip(lower=1)
    speed = pd.DataFrame(speeds).dropna(axis=1)
    standard = speed[busy["share"] >= min(SUBSTANTIAL * busy["share"].sum(), busy["share"].max())]
    gains = (1 - speed / standard.max()).mul(busy["share"], axis=0)
    found = [
        Stake(phase, row.max(), row.idxmax(), standard[row.idxmax()].idxmax())
        for phase, row in gains.iterrows()
        if row.max() >= _WORTHWHILE
    ]
    knows_speed = bool({"cpi", "retiring"} & set(speed))
    longest = Stake(busy["share"].idxmax(), busy["share"].max())
    last = [longest] * (not found)
    if not knows_speed and longest.phase not in (stake.phase for stake in found):
        found, last = [*found, longest], []  # any of its time could be saved, for all we know
    rest = phases["share"][phases.index.isin([WAITING, UNCOUNTED])]
    found += [Stake(part, share) for part, share in rest.items() if share >= _WORTHWHILE]
    first, *others = [*sorted(found, key=lambda stake: -stake.share), *last]
    return [first, *(stake for stake in others if stake.share >= _WORTHWHILE)]
