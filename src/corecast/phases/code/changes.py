"""Which functions gained and lost time between two sides."""

import numpy as np
import pandas as pd

from corecast.phases.code.usage import KEYS, Usage
from corecast.phases.explain import noise

_LISTED = 0.002
"""A function is compared if it has this share of the run's time on either side."""
_DEVIATIONS = 3
"""Of the error of sampling."""
MISSED = 0.1
"""A function's waiting is not known on a side whose waits without a function are more than this
share of it. A smaller share is usual, since a program also waits as it starts."""


def function_changes(before: Usage, after: Usage) -> pd.DataFrame:
    """By `phase` and function `row`, in charged seconds. The surest of the largest comes first."""
    table = _judged(before, after, ["phase", "is_wait", "row"]).drop(columns="is_wait")
    table.loc[table[["before", "after"]].isna().any(axis=1), ["change", "low", "high"]] = np.nan
    return table


def whole_changes(before: Usage, after: Usage) -> pd.DataFrame:
    """The same over all phases together, so that a moved boundary changes nothing. Where a side's
    waiting is not known, the `change` is that of the waits which perf saw."""
    return _judged(before, after, ["is_wait", "row"])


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
    found, larger = noise.intervals(old, new, least), np.maximum(old.mean(), new.mean())
    for name, seen, unseen in zip(("before", "after"), (old, new), missed, strict=True):
        found[name] = seen.mean().mask(is_wait & (unseen > MISSED * larger))
    beyond = found["change"].abs() - (found["high"] - found["change"]) / 2
    order = np.lexsort((-found["change"].abs(), -beyond.clip(lower=0), ~found["significant"]))
    found = found.iloc[order].reset_index()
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
