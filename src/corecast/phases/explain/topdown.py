"""Where each phase's cycles go: Yasin's top-down breakdown, stalls, and misses."""

import csv
from functools import cache

import numpy as np
import pandas as pd

from corecast.paths import RESOURCES
from corecast.phases.features import basis_of, events_of, has_cpi
from corecast.phases.schemas import MISSES, STALLS, TOPDOWN
from corecast.readers.traces.events import key_of

_INTEL_WIDTH = 4
"""Of every core that has UOPS_RETIRED.RETIRE_SLOTS."""
_SLACK = 0.05
"""Events that were counted in turns can put a share this far out of range."""


def rate_by_phase(counts: pd.Series, basis: pd.Series, phase: np.ndarray) -> pd.Series:
    """Each phase's count over its basis, in the samples that have both."""
    both = (counts + basis).notna()
    return counts[both].groupby(phase[both]).sum() / basis[both].groupby(phase[both]).sum()


def roles_of(samples: pd.DataFrame) -> dict[str, str]:
    """The event that plays each role: the first that resources/event_roles.csv lists."""
    events = {key_of(event): event for event in reversed(events_of(samples))}
    return {role: events[key] for key, role in reversed(_roles().items()) if key in events}


def breakdown(samples: pd.DataFrame, phase: np.ndarray) -> pd.DataFrame:
    """By phase: TOPDOWN, `memory_bound`, STALLS and MISSES, empty where the events are lacking."""
    roles, basis = roles_of(samples), basis_of(samples)
    found = pd.DataFrame(index=np.unique(phase))
    for role, event in roles.items():
        if role in MISSES and samples["instructions"].notna().any():
            found[role] = 1000 * rate_by_phase(samples[event], samples["instructions"], phase)
        elif role in STALLS:
            share = rate_by_phase(samples[event], samples["cycles"], phase)
            found[role] = share.where(share <= 1 + _SLACK).clip(upper=1)
    events = roles | ({"cycles": "cycles"} if has_cpi(samples) else {})
    rates = {role: rate_by_phase(samples[event], basis, phase) for role, event in events.items()}
    shares = _from_counts(pd.DataFrame(rates, found.index))
    possible = ~((shares < -_SLACK) | (shares > 1 + _SLACK)).any(axis=1)
    shares = shares[possible].clip(0, 1).combine_first(_from_metrics(samples, phase))
    return found.join(shares).reindex(columns=[*TOPDOWN, "memory_bound", *STALLS, *MISSES])


def _from_counts(rate: pd.DataFrame) -> pd.DataFrame:
    """Shares of pipeline slots, by the first vendor's formulas whose events are there."""

    def has(*roles: str) -> bool:
        return set(roles) <= set(rate)

    if has(*TOPDOWN) or (has("slots") and set(TOPDOWN) & set(rate)):
        slots = rate[list(TOPDOWN)].sum(axis=1, skipna=False) if has(*TOPDOWN) else rate["slots"]
        return rate.filter([*TOPDOWN, "memory_bound"]).div(slots, axis=0)
    if has("cycles", "issued", "retired", "undelivered"):
        slots = rate.get("slots", _INTEL_WIDTH * rate["cycles"])
        recovery = rate.get("recovery_slots", _INTEL_WIDTH * rate.get("recovery_cycles", np.nan))
        used = [rate["retired"], rate["undelivered"], rate["issued"] - rate["retired"] + recovery]
        parts = [*used, slots - sum(used)]
    elif has("amd_dispatched", "amd_retired", "amd_frontend", "amd_backend"):
        # Every slot is in one of these, so their sum stands for a width that is 6 or 8.
        slots = rate["amd_dispatched"] + rate["amd_frontend"] + rate["amd_backend"]
        slots += rate.get("amd_sibling", 0)
        wasted = rate["amd_dispatched"] - rate["amd_retired"]
        parts = [rate["amd_retired"], rate["amd_frontend"], wasted, rate["amd_backend"]]
    elif has("cycles", "arm_executed", "arm_retired", "arm_frontend", "arm_backend"):
        stalled = rate["arm_frontend"] + rate["arm_backend"]
        width = np.round(((stalled + rate["arm_executed"]) / rate["cycles"]).median())
        slots, kept = width * rate["cycles"], rate["arm_retired"] / rate["arm_executed"]
        retired, wasted = (share * (slots - stalled) for share in (kept, 1 - kept))
        parts = [retired, rate["arm_frontend"], wasted, rate["arm_backend"]]
    else:
        return rate[[]]
    return pd.concat(parts, axis=1, keys=TOPDOWN).div(slots, axis=0)


def _from_metrics(samples: pd.DataFrame, phase: np.ndarray) -> pd.DataFrame:
    """perf's own percentages, weighted by cycles."""
    weight = samples["cycles" if has_cpi(samples) else roles_of(samples).get("slots", "duration_s")]
    weight, names = weight.fillna(1), {name.lower(): name for name in samples}
    return pd.DataFrame(
        {
            share: rate_by_phase(samples[names[f"tma_{share}"]] * weight / 100, weight, phase)
            for share in (*TOPDOWN, "memory_bound")
            if f"tma_{share}" in names
        }
    )


@cache
def _roles() -> dict[str, str]:
    with (RESOURCES / "event_roles.csv").open(encoding="utf-8") as file:
        return {key_of(row["event"]): row["role"] for row in csv.DictReader(file)}
