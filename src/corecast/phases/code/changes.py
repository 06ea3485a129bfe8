"""Which functions gained and lost time between two sides."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from corecast.phases.code.marks import is_borrowed, once_each
from corecast.phases.code.names import in_calling_order, is_named
from corecast.phases.code.usage import KEYS, Usage
from corecast.phases.explain import noise

_LISTED = 0.002
"""A function is compared if it has this share of the run's time on either side."""
_DEVIATIONS = 3
"""Of a count of samples, which varies as its root at most."""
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
    return _judged(before, after, ["phase", "row"])


def lead_of(before: Usage, after: Usage, sign: float) -> Lead | None:
    """Over all phases, so that a moved boundary changes nothing. Of the changes with this sign."""
    table = _judged(before, after, ["is_wait", "row"])
    table = table[(table["change"] * sign > 0) & (table["significant"] | ~table["is_wait"])]
    if table.empty:
        return None
    first, marks = table.iloc[0], once_each(before.marks)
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
    function, *callers = own[int(np.argmax(rate >= _AS_STEEP * rate.max())) :]
    times = first[["before", "after"]] if function == inner else (was[function], now[function])
    caller = callers[0] if callers else None
    return Lead(function, inner, caller, tuple(times), bool(first["significant"]), is_wait)


def _judged(before: Usage, after: Usage, keys: list[str]) -> pd.DataFrame:
    sides = [
        side.known.assign(
            row=side.marks.leaves[side.known["stack"]], is_wait=side.known["phase"] == 0
        )
        for side in (before, after)
    ]
    sums = [
        rows.pivot_table("seconds", "repeat", keys, "sum").reindex(range(side.repeats))
        for rows, side in zip(sides, (before, after), strict=True)
    ]
    old, new = (table.fillna(0) for table in sums[0].align(sums[1], axis=1))
    whole = before.totals.sum()
    is_listed = np.maximum(old.mean(), new.mean()) >= _LISTED * whole
    old, new = old.loc[:, is_listed], new.loc[:, is_listed]
    size = (old.mean() + new.mean()) / 2
    on_cpu = pd.concat(sides).query("~is_wait")
    step = on_cpu["seconds"].sum() / max(on_cpu["samples"].sum(), 1)
    sampling = _DEVIATIONS * np.sqrt(step * (old.mean() / len(old) + new.mean() / len(new)))
    least = np.maximum(noise.least(size, whole, step), sampling)
    if min(len(old), len(new)) == 1:
        least = np.hypot(least, noise.WITHOUT_CYCLES * size)
    found = noise.intervals(old, new, least).assign(before=old.mean(), after=new.mean())
    beyond = found["change"].abs() - (found["high"] - found["change"]) / 2
    order = np.lexsort((-found["change"].abs(), -beyond.clip(lower=0), ~found["significant"]))
    found = found.iloc[order]
    found = found.reset_index()
    named = before.functions.iloc[found["row"]][KEYS].reset_index(drop=True)
    columns = ["before", "after", "change", "low", "high", "significant"]
    return pd.concat([found[keys], named, found[columns]], axis=1)
