"""One sentence on what limits a phase, as sure as its events allow and no surer."""

import pandas as pd

from corecast.phases.schemas import MISSES, STALLS, TOPDOWN

NOTABLE = 0.2
"""The share of slots or cycles from which a loss is named."""

_LOSSES = {
    "frontend_bound": "Frontend bound: {:.0%} of slots wait for instructions",
    "bad_speculation": "Bad speculation: {:.0%} of slots go to work that is thrown away",
    "backend_bound": "Backend bound: {:.0%} of slots wait for data or execution units",
}
_STALLS = {
    "frontend_stalls": "in the frontend",
    "backend_stalls": "in the backend",
    "memory_stalls": "with a load outstanding",
}
# Rough cycles that one miss costs once overlap is allowed for. They only rank the suspects.
_MISSES = {
    "cache_mpki": ("cache misses", 40),
    "llc_mpki": ("last-level cache misses", 80),
    "l2_mpki": ("L2 misses", 20),
    "l1d_mpki": ("L1 data misses", 4),
    "l1i_mpki": ("instruction cache misses", 8),
    "branch_mpki": ("branch misses", 15),
    "dtlb_mpki": ("data TLB misses", 20),
    "itlb_mpki": ("instruction TLB misses", 20),
}


def bottleneck(phase: pd.Series) -> str:
    """`phase` has a `cpi` and the columns of `topdown.breakdown`. Without any, nothing is said."""
    slots, stalls, misses = (
        phase[list(c)].dropna().astype(float) for c in (TOPDOWN, STALLS, MISSES)
    )
    losses = slots.drop("retiring", errors="ignore")
    # With a part missing, the largest of the others need not be the largest of all.
    if len(losses) and losses.max() >= max(NOTABLE, 1 - slots.sum()):
        text = _LOSSES[losses.idxmax()].format(losses.max())
        if losses.idxmax() == "backend_bound" and pd.notna(phase["memory_bound"]):
            text += f", {phase['memory_bound']:.0%} for memory"
        elif losses.idxmax() == "backend_bound" and "memory_stalls" in stalls:
            text += f"; {stalls['memory_stalls']:.0%} of cycles stall {_STALLS['memory_stalls']}"
        if slots.get("retiring", 0) >= 0.5:
            text = f"Mostly retiring ({slots['retiring']:.0%} of slots). {text}"
        return f"{text}."
    if slots.get("retiring", 0) >= 0.5 or len(slots) == len(TOPDOWN):
        return f"No one bottleneck: {slots['retiring']:.0%} of slots retire instructions."
    clauses = []
    if len(stalls) and stalls.max() >= NOTABLE:
        clauses.append(f"{stalls.max():.0%} of cycles stall {_STALLS[stalls.idxmax()]}")
    cost = pd.Series({name: rate * _MISSES[name][1] for name, rate in misses.items()}, dtype=float)
    if len(cost) and cost.max() >= NOTABLE * 1000 * phase["cpi"]:
        what, rate = _MISSES[cost.idxmax()][0], misses[cost.idxmax()]
        clauses.append(f"possibly {what}, at {rate:.3g} per 1,000 instructions")
    if clauses:
        text = "; ".join(clauses)
        return f"{text[0].upper()}{text[1:]}."
    counted = len(slots) + len(stalls) + len(misses) and pd.notna(phase["cpi"])
    return "The counted events show no cause." if counted else ""
