"""Which events and top-down shares changed within one phase, between two sides."""

import numpy as np
import pandas as pd

from corecast.phases.explain.analysis import Analysis
from corecast.phases.explain.bottleneck import miss_costs
from corecast.phases.explain.describe import telling_events
from corecast.phases.explain.roles import roles_of
from corecast.phases.explain.topdown import LEVEL_1
from corecast.phases.features import (
    RARE_COUNT,
    basis_of,
    has_cpi,
    least_rate,
    rate_by_phase,
)

_RATIO, _POINTS = 1.3, 0.05
"""An event changed from this ratio on, and a share from this difference."""


def event_changes(before: Analysis, after: Analysis, phase: int) -> pd.DataFrame:
    """`event`, its rate `before` and `after`, and their `unit`; the likeliest cause first.

    With repeats, every run of one side must lie beyond every run of the other.
    """
    rows = []
    sides = (before, after)
    if all(phase in side.phase for side in sides):
        old, new = (side.phases.set_index("phase").loc[phase, list(LEVEL_1)] for side in sides)
        moved = (new - old).astype(float).abs().sort_values(ascending=False)
        rows += [(name, old[name], new[name], "of slots") for name in moved.index[moved >= _POINTS]]
        rows += _rates(before, after, phase)
    return pd.DataFrame(rows, columns=["event", "before", "after", "unit"])


def _rates(before: Analysis, after: Analysis, phase: int) -> list[tuple[str, float, float, str]]:
    samples, with_cpi = before.samples, has_cpi(before.samples)
    scale, unit = (1000, "per 1,000 instructions") if with_cpi else (1, "per second")
    costs = miss_costs(samples)
    cost = {event: costs[role][1] for role, event in roles_of(samples).items() if role in costs}
    rare = RARE_COUNT / basis_of(samples).median()
    found = []
    for event in set(telling_events(samples)) & set(after.samples):
        old, new = (_by_repeat(side, event, phase) for side in (before, after))
        floor = rare if with_cpi else max(rare, least_rate(event))
        ratio = abs(np.log((new.mean() + floor) / (old.mean() + floor)))
        if ratio >= np.log(_RATIO) and (new.min() > old.max() or new.max() < old.min()):
            weight = cost.get(event, 0) * abs(new.mean() - old.mean())
            found.append(((weight, ratio), (event, scale * old.mean(), scale * new.mean(), unit)))
    return [row for _, row in sorted(found, reverse=True)]


def _by_repeat(side: Analysis, event: str, phase: int) -> pd.Series:
    own = side.phase == phase
    repeat = side.timeline["repeat"].to_numpy()[side.samples["interval"]]
    return rate_by_phase(side.samples[event][own], basis_of(side.samples)[own], repeat[own])
