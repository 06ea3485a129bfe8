"""Which functions gained and lost time between two sides."""

from dataclasses import dataclass
from itertools import permutations

import numpy as np
import pandas as pd

from corecast.phases.code.marks import is_borrowed, once_each
from corecast.phases.code.names import in_calling_order, is_named
from corecast.phases.code.usage import KEYS, Usage
from corecast.phases.explain import noise

_LISTED = 0.002
"""A function is compared if it has this share of the run's time on either side."""
_DEVIATIONS = 3
"""Of the error of sampling."""
_MUCH, _ABSENT = 0.5, 0.05
"""Shares of the whole change, and of a function's time on the other side."""
_SUGGESTIVE = 0.6
"""Of the noise: a change by a fifth or so."""
_EXPLAINS, _AS_STEEP = 0.7, 0.8
"""A caller is named in place of a function if it holds this share of that one's change, and if the
function grew by less than this share of the caller's rate."""


@dataclass(frozen=True)
class Lead:
    """The function to look at first, the one in which its change shows, and its caller, as rows."""

    function: int
    inner: int
    caller: int | None
    seconds: tuple[float, float]
    """Before and after."""
    is_sure: bool
    is_wait: bool


def function_changes(before: Usage, after: Usage) -> pd.DataFrame:
    """By `phase` and function `row`, in charged seconds. The surest of the largest comes first."""
    return _judged(before, after, ["phase", "is_wait", "row"]).drop(columns="is_wait")


def lead_of(before: Usage, after: Usage, whole: float) -> Lead | None:
    """The largest sure change of a function, or else one that explains much of the `whole` change,
    in seconds. Slowdowns come first, unless the run got faster.

    It is over all phases, so that a moved boundary changes nothing.
    """
    table, sign = _judged(before, after, ["is_wait", "row"]), -1 if whole < 0 else 1
    # A function that was renamed or inlined shows as a new one that has a lost one's time.
    is_new, is_gone = (table[a] < _ABSENT * table[b] for a, b in permutations(["before", "after"]))
    is_new, is_gone = (rows & ~table["is_wait"] for rows in (is_new, is_gone))
    moved = min(table["change"][is_new].sum(), -table["change"][is_gone].sum())
    size = (table["change"].abs() - moved * (is_new | is_gone)).clip(lower=0)
    margin = table["high"] - table["change"]
    table = table.assign(significant=size > margin, beyond=size - margin / 2)
    is_along = table["change"] * sign > 0
    explains = (size >= _MUCH * abs(whole)) & bool(whole)
    if min(before.repeats, after.repeats) == 1:  # whose noise is assumed, and generously
        explains |= (size >= _SUGGESTIVE * margin) & (size >= _ABSENT * before.totals.sum())
    explains &= is_along & ~table["is_wait"]
    table = table.assign(is_along=is_along)[table["significant"] | explains]
    if table.empty:
        return None
    first = table.sort_values(["is_along", "significant", "beyond"], kind="stable").iloc[-1]
    marks, sign = once_each(before.marks), np.sign(first["change"])
    inner, is_wait = int(first["row"]), bool(first["is_wait"])
    old, new = (side.seconds_of_stacks(0 if is_wait else None) for side in (before, after))

    def within(seconds: np.ndarray) -> np.ndarray:
        return np.bincount(marks.frames, seconds[marks.owners], len(marks.functions))

    is_its, was, now = before.marks.leaves == inner, within(old), within(new)
    holds_it = within((new - old) * is_its) / first["change"] >= _EXPLAINS
    rows = np.flatnonzero(holds_it & is_named(marks) & ((now - was) * sign > 0))
    chain = in_calling_order(before.marks, is_its * (old + new), rows)[::-1]
    own = [row for row in chain if not is_borrowed(marks)[row]] or chain or [inner]
    rate = np.abs(now - was)[own] / (now + was)[own]
    function = own[int(np.argmax(rate >= _AS_STEEP * rate.max()))]
    times = first[["before", "after"]] if function == inner else (was[function], now[function])
    at = np.flatnonzero(marks.frames == function).clip(1)
    callers = np.bincount(marks.frames[at - 1], (new - old)[marks.owners[at]] * sign, len(was))
    caller = int(callers.argmax())
    is_told = is_named(marks)[caller] and callers[caller] >= _EXPLAINS * callers.sum() > 0
    return Lead(
        function,
        inner,
        caller if is_told else None,
        tuple(times),
        bool(first["significant"]),
        is_wait,
    )


def _judged(before: Usage, after: Usage, keys: list[str]) -> pd.DataFrame:
    sides = [_charged(side) for side in (before, after)]
    sums = [
        rows.pivot_table("seconds", "repeat", keys, "sum").reindex(range(side.repeats))
        for rows, side in zip(sides, (before, after), strict=True)
    ]
    old, new = (table.fillna(0) for table in sums[0].align(sums[1], axis=1))
    whole = before.totals.sum()
    is_listed = np.maximum(old.mean(), new.mean()) >= _LISTED * whole
    old, new = old.loc[:, is_listed], new.loc[:, is_listed]
    size = (old.mean() + new.mean()) / 2
    # The variance of a mean of repeats is the sum of theirs over the square of their number.
    variance = sum(
        (rows.groupby(keys)["variance"].sum() / side.repeats**2).reindex(size.index, fill_value=0)
        for rows, side in zip(sides, (before, after), strict=True)
    )
    least = np.maximum(noise.least(size, whole, 0), _DEVIATIONS * np.sqrt(variance))
    if min(len(old), len(new)) == 1:
        least = np.hypot(least, noise.WITHOUT_CYCLES * size)
    # The waits whose function perf missed on the side that has less may all have been its.
    missed = [
        side.totals.get(0, 0) - rows["seconds"][rows["is_wait"]].sum() / side.repeats
        for rows, side in zip(sides, (before, after), strict=True)
    ]
    is_wait = size.index.get_level_values("is_wait").to_numpy(bool)
    least += is_wait * np.where(new.mean() > old.mean(), *missed)
    found = noise.intervals(old, new, least).assign(before=old.mean(), after=new.mean())
    beyond = found["change"].abs() - (found["high"] - found["change"]) / 2
    order = np.lexsort((-found["change"].abs(), -beyond.clip(lower=0), ~found["significant"]))
    found = found.iloc[order]
    found = found.reset_index()
    named = before.functions.iloc[found["row"]][KEYS].reset_index(drop=True)
    columns = ["before", "after", "change", "low", "high", "significant"]
    return pd.concat([found[keys], named, found[columns]], axis=1)


def _charged(side: Usage) -> pd.DataFrame:
    """perf misses a wait now and then, which must not count as a run without it. So each repeat's
    waiting is shared out as that of all repeats is."""
    known, waits = side.known.query("phase > 0"), side.rows.query("phase == 0")
    by_repeat, seen = waits.groupby("repeat")["seconds"].sum(), waits.query("stack >= 0")
    shares = seen.groupby(["stack", "repeat"])["seconds"].sum().div(by_repeat, level="repeat")
    shares = shares.groupby("stack").median()
    shares = (shares / max(shares.sum(), 1)).rename("share").reset_index()
    waits = by_repeat.reset_index().merge(shares, how="cross").assign(phase=0, samples=0)
    rows = pd.concat([known, waits.assign(seconds=waits["seconds"] * waits["share"])])
    rows["row"], keys = side.marks.leaves[rows["stack"].astype(int)], ["repeat", "phase"]
    rows = rows.groupby([*keys, "row"], as_index=False)[["seconds", "samples"]].sum()
    # A phase's CPU time is counted, and only its shares are sampled: binomially.
    share = rows["seconds"] / rows.groupby(keys)["seconds"].transform("sum")
    variance = (rows["seconds"] ** 2 / rows["samples"].replace(0, np.inf)) * (1 - share)
    return rows.assign(variance=variance, is_wait=rows["phase"] == 0)
