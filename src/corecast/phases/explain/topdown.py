"""Where the pipeline's slots go, by Yasin's top-down method (ISPASS 2014).

perf's own percentages come first. Without them, resources/topdown.csv has each core's formulas as
perf's pmu-events publish them. Of several formulas for one name, the first whose events were
counted is used. A trace does not name its core, so the candidates are those whose `fit` is 1.
"""

import re
from dataclasses import dataclass
from fnmatch import fnmatch

import numpy as np
import pandas as pd

from corecast.facts import facts
from corecast.phases.explain.roles import roles_of
from corecast.phases.features import basis_of, rate_by_phase
from corecast.phases.schemas import MISSES, STALLS, TOPDOWN
from corecast.readers.traces.events import is_metric

LEVEL_1 = (*TOPDOWN, "smt_contention")
PARTS = {
    "retiring": ("heavy_operations", "light_operations"),
    "frontend_bound": ("fetch_latency", "fetch_bandwidth"),
    "bad_speculation": ("branch_mispredicts", "machine_clears"),
    "backend_bound": ("memory_bound", "core_bound"),
}
"""The second level. Each first part is measured, and the other is the rest."""
SHARES = (*LEVEL_1, *(part for parts in PARTS.values() for part in parts))

_SLACK = 0.08
"""Events that were counted in turns can put a share, or the sum of all, this far off."""
_AGREE = 0.03
"""Cores that fit alike must give a share this alike, or it is unknown."""
_MOSTLY = 0.8
"""A percentage must be there in this share of a phase. toplev hides the low ones."""


@dataclass(frozen=True)
class TopDown:
    shares: pd.DataFrame
    """SHARES. Where all of TOPDOWN are known, LEVEL_1 adds up to 1."""
    remarks: list[str]


def cores() -> list[str]:
    named = (core for row in facts("topdown.csv") for core in row["cores"].split())
    return [core for core in dict.fromkeys(named) if core != "perf" and "*" not in core]


def topdown(samples: pd.DataFrame, group: np.ndarray, core: str | None = None) -> TopDown:
    """The shares of each group of samples, such as a phase."""
    index, roles = pd.Index(np.unique(group)), roles_of(samples)
    given = _evaluated("perf", _percentages(samples, group, roles).reindex(index))[0]
    own, remarks = _lawful(given), []
    is_whole = own[list(TOPDOWN)].notna().all(axis=1)
    if is_whole.any():
        remarks.append("The top-down shares are the percentages that stand in the trace.")
    if (given.reindex(columns=TOPDOWN).notna().all(axis=1) & ~is_whole).any():
        remarks.append(
            "The trace's top-down percentages are not used where they are far from adding up to "
            "100%. Record fewer events, on one type of core, and on AMD with smt_contention."
        )
    if is_whole.all() or not (core or set(roles) - {*STALLS, *MISSES}):
        return TopDown(own, remarks)
    counted = _from_counts(samples, group, roles, core)
    first = counted.shares.reindex(index)
    # One source for each phase, since a mixture need not add up.
    use_own = is_whole | (own.count(axis=1) >= first.count(axis=1))
    return TopDown(own.where(use_own, first, axis=0), remarks + counted.remarks)


def _percentages(samples: pd.DataFrame, group: np.ndarray, roles: dict[str, str]) -> pd.DataFrame:
    """As fractions, weighted by cycles, else by slots, else by time."""
    found = {}
    for name in filter(is_metric, samples):
        weights = (samples[e] for e in ("cycles", roles.get("slots", "cycles"), "duration_s"))
        weight = next((w for w in weights if (w > 0).all()), pd.Series(1.0, samples.index))
        mean = rate_by_phase(samples[name] * weight / 100, weight, group)
        found[name.lower()] = mean.where(samples[name].notna().groupby(group).mean() >= _MOSTLY)
    return pd.DataFrame(found)


def _from_counts(
    samples: pd.DataFrame, group: np.ndarray, roles: dict[str, str], core: str | None
) -> TopDown:
    events, basis = roles | {"cycles": "cycles"}, basis_of(samples)
    rates = pd.DataFrame({r: rate_by_phase(samples[e], basis, group) for r, e in events.items()})
    tried = {name: _evaluated(name, rates) for name in ([core] if core else cores())}
    tried = {name: found for name, found in tried.items() if set(found[0]) & set(TOPDOWN)}
    nothing = _lawful(rates[[]])
    if not tried:
        return TopDown(nothing, [f"The top-down events of {core} were not counted."] * bool(core))
    fitting = [
        name
        for name, (found, _) in tried.items()
        if core or ("fit" in found and abs(found["fit"].median() - 1) <= _SLACK)
        or not any(row["name"] == "fit" for row in _formulas_of(name))
    ]  # fmt: skip
    if not fitting:
        advice = f"The top-down events do not show the core. Name it: --core {'|'.join(tried)}."
        return TopDown(nothing, [advice])
    shares, *others = (_lawful(tried[name][0]) for name in fitting)
    remarks = [f"The top-down shares are by the formulas for {' or '.join(fitting)}."]
    remarks += dict.fromkeys(doubt for name in fitting for doubt in tried[name][1])
    if shares[list(TOPDOWN)].isna().all(axis=1).any():
        remarks.append("Shares that the counts make impossible are left out. Record fewer events.")
    differ = pd.DataFrame(False, shares.index, shares.columns)
    for other in others:
        differ |= (other - shares).abs() > _AGREE
    if differ.any(axis=None):
        remarks.append("Shares on which these cores differ are left out. Name yours with --core.")
    return TopDown(shares.mask(differ), remarks)


def _evaluated(core: str, given: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """All that the core's formulas make of the columns, and the doubts about it."""
    known = {name: values for name, values in given.items() if values.notna().any()}
    found, doubts = {}, list[str]()
    for row in _formulas_of(core):
        if row["name"] not in known and set(re.findall(r"[a-z]\w*", row["formula"])) <= set(known):
            value = pd.eval(row["formula"], engine="python", resolvers=[known])
            known[row["name"]] = found[row["name"]] = pd.Series(value, given.index, float)
            doubts += filter(None, [row["doubt"]])
    return pd.DataFrame(found, given.index), doubts


def _lawful(found: pd.DataFrame) -> pd.DataFrame:
    """SHARES that add up on both levels, and none where the first level is far from that."""
    first = found.reindex(columns=LEVEL_1)
    total, is_whole = first.clip(lower=0).sum(axis=1), first[list(TOPDOWN)].notna().all(axis=1)
    impossible = (first < -_SLACK).any(axis=1) | (total > 1 + _SLACK)
    impossible |= is_whole & (total < 1 - _SLACK)
    scale = (1 / total).where(is_whole | (total > 1), 1).mask(impossible)
    shares = found.reindex(columns=SHARES).clip(lower=0).mul(scale, axis=0)
    for whole, (part, rest) in PARTS.items():
        shares[part] = shares[part].clip(upper=shares[whole])
        shares[rest] = shares[whole] - shares[part]
    return shares


def _formulas_of(core: str) -> list[dict[str, str]]:
    return [
        row for row in facts("topdown.csv") if any(fnmatch(core, c) for c in row["cores"].split())
    ]
