"""What limits each phase, as sure as its events allow and no surer.

Top-down shares and stalls are measured. Misses only have a guessed cost, so they are blamed for no
more than the cycles by which a phase is slower than the fastest one, nor than their share of slots.
"""

import numpy as np
import pandas as pd

from corecast.phases.explain.roles import roles_of, vendor_of
from corecast.phases.explain.topdown import LEVEL_1, PARTS
from corecast.phases.features import rate_by_phase
from corecast.phases.schemas import MISSES, STALLS, TOPDOWN

NOTABLE = 0.2
"""The share of slots or cycles from which a loss is named."""
SUBSTANTIAL = 0.05
"""Only a phase with this share of the samples sets the standard for the others."""

AMONG_THE_FASTEST = "It is among the fastest phases"

_NO_CAUSE = "The counted events show no cause"
_SLOWER, _MORE = 1.05, 1.3
"""A phase is slower from this ratio of CPI, and has more of an event from that ratio."""
_OVERRUN = 1.08
"""Multiplexing can put a share this far above 1. A larger one comes from unlike counts."""
_LOSSES = {
    "frontend_bound": "Frontend bound: {:.0%} of slots wait for instructions",
    "bad_speculation": "Bad speculation: {:.0%} of slots go to work that is thrown away",
    "backend_bound": "Backend bound: {:.0%} of slots wait for data or execution units",
}
_PARTS = {
    "fetch_latency": "for fetch latency",
    "fetch_bandwidth": "for fetch bandwidth",
    "branch_mispredicts": "after branch mispredicts",
    "machine_clears": "after machine clears",
    "memory_bound": "for memory (memory bound)",
    "core_bound": "for execution units (core bound)",
}
_STALLS = {
    "frontend_stalls": "in the frontend",
    "backend_stalls": "in the backend",
    "memory_stalls": "with a load outstanding",
}
# Rough cycles that one miss costs once overlap is allowed for. They only rank the suspects.
_MISSES = {
    "llc_mpki": ("last-level cache misses", 80),
    "l2_mpki": ("L2 misses", 20),
    "l1d_mpki": ("L1 data misses", 4),
    "l1i_mpki": ("instruction cache misses", 8),
    "branch_mpki": ("branch misses", 15),
    "dtlb_mpki": ("data TLB misses", 20),
    "itlb_mpki": ("instruction TLB misses", 20),
}
# What the kernel counts as `cache-misses` depends on the vendor.
_CACHE_MISSES = {
    "Intel": _MISSES["llc_mpki"],
    "AMD": _MISSES["l2_mpki"],
    "Arm": _MISSES["l1d_mpki"],
    "": ("cache misses", 20),
}
_DRAM = 400
"""The cycles of a miss to DRAM that overlaps with none. Only this cost rules misses out."""
# The measured shares in which misses must show, the narrower first. The others are of data.
_SHOWN_IN = {
    "branch_mpki": ["branch_mispredicts", "bad_speculation"],
    "l1i_mpki": ["fetch_latency", "frontend_bound"],
    "itlb_mpki": ["fetch_latency", "frontend_bound"],
}
_OF_DATA = ["memory_bound", "backend_bound"]


def stalls_and_misses(samples: pd.DataFrame, phase: np.ndarray) -> pd.DataFrame:
    """By phase: STALLS and MISSES, empty where the events are lacking."""
    found = pd.DataFrame(index=np.unique(phase))
    for role, event in roles_of(samples).items():
        if role in MISSES and samples["instructions"].notna().any():
            found[role] = 1000 * rate_by_phase(samples[event], samples["instructions"], phase)
        elif role in STALLS:
            share = rate_by_phase(samples[event], samples["cycles"], phase)
            found[role] = share.where(share <= _OVERRUN).clip(upper=1)
    return found.reindex(columns=[*STALLS, *MISSES])


def miss_costs(samples: pd.DataFrame) -> dict[str, tuple[str, int]]:
    """Each of MISSES in words, and the cycles that one may cost."""
    return _MISSES | {"cache_mpki": _CACHE_MISSES[vendor_of(samples)]}


def bottlenecks(phases: pd.DataFrame, costs: dict[str, tuple[str, int]]) -> pd.DataFrame:
    """The `bottleneck` in words, the column of MISSES that is its likely `cause`, and the most of
    the phase's cycles that this could explain, as `cause_share`.

    `phases` has `samples`, `cpi`, the top-down shares, STALLS and MISSES.
    """
    cpi = phases["cpi"].where(phases["samples"] >= SUBSTANTIAL * phases["samples"].sum())
    has_slower = (phases["cpi"] >= _SLOWER * cpi.min()).any()
    fastest = phases.loc[cpi.idxmin()] if has_slower else None
    rows = []
    for _, phase in phases.iterrows():
        cause, share, suspicion = _suspect(phase, fastest, costs)
        slots = _by_slots(phase)
        clauses = [*([] if slots else _by_stalls(phase)), *filter(None, [suspicion])]
        if slots and fastest is None:  # measured shares beat a guess that has no contrast
            cause, share, clauses = None, np.nan, []
        text = "; ".join(clauses)
        sentences = [*slots, *[text[:1].upper() + text[1:]] * bool(text)]
        counted = phase[[*TOPDOWN, *STALLS, *MISSES]].notna().any() and pd.notna(phase["cpi"])
        if counted and not sentences:
            if fastest is None:
                sentences = [f"{_NO_CAUSE}, and there is no faster, lasting phase to compare with"]
            else:
                is_fast = phase["cpi"] < _SLOWER * fastest["cpi"]
                sentences = [AMONG_THE_FASTEST if is_fast else _NO_CAUSE]
        rows.append((" ".join(f"{sentence}." for sentence in sentences), cause, share))
    return pd.DataFrame(rows, phases.index, ["bottleneck", "cause", "cause_share"])


def _by_slots(phase: pd.Series) -> list[str]:
    slots = phase[list(LEVEL_1)].dropna().astype(float)
    losses, sibling = slots.filter(_LOSSES), slots.get("smt_contention", 0)
    beside = [f"The sibling thread takes {sibling:.0%} of the slots"] * bool(sibling >= NOTABLE / 2)
    retiring = slots.get("retiring", 0)
    # With a part missing, the largest of the others need not be the largest of all.
    if len(losses) and losses.max() >= max(NOTABLE, 1 - slots.sum()):
        loss = losses.idxmax()
        text = _LOSSES[loss].format(losses.max())
        if len(parts := phase[list(PARTS[loss])].dropna().astype(float)):
            text += f", {parts.max():.0%} {_PARTS[parts.idxmax()]}"
        elif loss == "backend_bound" and pd.notna(phase["memory_stalls"]):
            text += f"; {phase['memory_stalls']:.0%} of cycles stall {_STALLS['memory_stalls']}"
        mostly = [f"Mostly retiring ({retiring:.0%} of slots)"] * bool(retiring >= 0.5)
        return [*mostly, text, *beside]
    if sibling >= max(NOTABLE, 1 - slots.sum()):
        return [
            f"The largest loss is to the sibling thread, which takes {sibling:.0%} of the slots"
        ]
    if retiring >= 0.5 or set(TOPDOWN) <= set(slots.index):
        return [f"No one bottleneck: {retiring:.0%} of slots retire instructions", *beside]
    return []


def _by_stalls(phase: pd.Series) -> list[str]:
    stalls = phase[list(STALLS)].dropna().astype(float)
    if len(stalls) and stalls.max() >= NOTABLE:
        return [f"{stalls.max():.0%} of cycles stall {_STALLS[stalls.idxmax()]}"]
    return []


def _suspect(
    phase: pd.Series, fastest: pd.Series | None, costs: dict[str, tuple[str, int]]
) -> tuple[str | None, float, str]:
    """The misses that best explain the phase's CPI above the fastest's, or all of it if none is."""
    rates = phase[list(MISSES)].dropna().astype(float)
    usual = 0 * rates if fastest is None else fastest[rates.index].astype(float)
    excess = phase["cpi"] - (0 if fastest is None else fastest["cpi"])
    added = (rates - usual)[rates >= _MORE * usual] / 1000
    is_slower = fastest is None or phase["cpi"] >= _SLOWER * fastest["cpi"]
    if not (is_slower and len(added)):
        return None, np.nan, ""
    guess = added * [costs[name][1] for name in added.index]
    worst = guess.where(added.index == "branch_mpki", added * _DRAM)
    room = [phase["cpi"] * _measured(phase, name)[1] for name in added.index]
    likely, most = guess.clip(upper=room), worst.clip(upper=room)
    enough = NOTABLE * excess
    cause = next((cycles for cycles in (likely, most) if cycles.max() >= enough), worst).idxmax()
    what, rate, share = costs[cause][0], rates[cause], min(likely[cause], excess) / phase["cpi"]
    if fastest is None:
        text = f"possibly {what}, at {rate:.3g} per 1,000 instructions"
        if likely[cause] >= enough:
            return cause, share, text
        # At DRAM's cost, nearly any program has enough misses for a part of its cycles.
        return None, np.nan, f"{text}, if they go to DRAM" if most[cause] >= excess else ""
    times = (
        f"{rate / usual[cause]:,.{int(rate < 10 * usual[cause])}f} times the"
        if usual[cause]
        else "more"
    )
    text = (
        f"it has {times} {what} of phase {fastest.name} ({rate:.3g} against {usual[cause]:.3g} per "
        "1,000 instructions)"
    )
    if likely[cause] >= enough:
        return cause, share, text
    if most[cause] >= enough:
        part = f"up to {most[cause] / excess:.0%} of " if most[cause] < excess else ""
        doubt = f"which could explain {part}its higher CPI if they go to DRAM"
        return None, np.nan, f"{text}, {doubt}. The counts cannot tell what they cost"
    if worst[cause] >= enough:
        name, slots = _measured(phase, cause)
        return None, np.nan, f"{text}, but only {slots:.0%} of its slots count as {name}"
    return None, np.nan, f"{text}, but too few to explain its CPI"


def _measured(phase: pd.Series, misses: str) -> tuple[str, float]:
    """The top-down share that limits what these misses can cost, and its value."""
    known = phase[_SHOWN_IN.get(misses, _OF_DATA)].dropna()
    return (known.index[0].replace("_", " "), known.iloc[0]) if len(known) else ("", np.inf)
