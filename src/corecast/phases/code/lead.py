"""The one function to name for the change between two sides."""

from dataclasses import dataclass
from itertools import permutations

import numpy as np
import pandas as pd

from corecast.phases.code.changes import whole_changes
from corecast.phases.code.marks import is_borrowed, once_each
from corecast.phases.code.names import in_calling_order, is_named
from corecast.phases.code.usage import Usage
from corecast.phases.explain.noise import RESOLUTION

_ABSENT = 0.05
"""A function is missing from a side on which it has less than this share of its other time."""
_MUCH = 0.5
"""A change within the noise is named if it is this share of a sure change of the whole run."""
_SUGGESTIVE, _NOTABLE = 0.6, 0.05
"""For a single pair, whose noise is assumed, also if it is this share of the noise and that of the
run. That is a change by a fifth or so."""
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
    """Before and after, or NaN where perf missed too many waits to tell."""
    sure: float
    """The part of the change that stands out from the noise, with its sign."""
    is_wait: bool


def lead_of(before: Usage, after: Usage, whole: float) -> Lead | None:
    """`whole` is the sure change of the run, in seconds."""
    if (first := _first_change(before, after, whole)) is None:
        return None
    marks, sign = once_each(before.marks), np.sign(first["change"])
    inner, is_wait = int(first["row"]), bool(first["is_wait"])
    old, new = (side.seconds_of_stacks(0 if is_wait else None) for side in (before, after))

    def within(seconds: np.ndarray) -> np.ndarray:
        return np.bincount(marks.frames, seconds[marks.owners], len(marks.functions))

    # Of the calls that lead to the change, the innermost that grew about as steeply as any.
    is_its, was, now = before.marks.leaves == inner, within(old), within(new)
    holds_it = within((new - old) * is_its) / first["change"] >= _EXPLAINS
    rows = np.flatnonzero(holds_it & is_named(marks) & ((now - was) * sign > 0))
    chain = in_calling_order(before.marks, is_its * (old + new), rows)[::-1]
    own = [row for row in chain if not is_borrowed(marks)[row]] or chain or [inner]
    rate = np.abs(now - was)[own] / (now + was)[own]
    # The callers' sums lack the waits that perf missed, so a wait stays with its own function.
    function = inner if is_wait else own[int(np.argmax(rate >= _AS_STEEP * rate.max()))]
    times = first[["before", "after"]] if function == inner else (was[function], now[function])

    at = np.flatnonzero(marks.frames == function).clip(1)
    callers = np.bincount(marks.frames[at - 1], (new - old)[marks.owners[at]] * sign, len(was))
    main = int(callers.argmax())
    caller = (
        main if is_named(marks)[main] and callers[main] >= _EXPLAINS * callers.sum() > 0 else None
    )
    return Lead(function, inner, caller, tuple(times), sign * first["sure"], is_wait)


def _first_change(before: Usage, after: Usage, whole: float) -> pd.Series | None:
    """The largest that is worth naming. Slowdowns come first, unless the run got faster."""
    table = whole_changes(before, after)
    # A function that was renamed or inlined shows as a new one that has a lost one's time.
    is_new, is_gone = (
        (table[a] < _ABSENT * table[b]) & ~table["is_wait"]
        for a, b in permutations(["before", "after"])
    )
    moved = min(table["change"][is_new].sum(), -table["change"][is_gone].sum())
    size = (table["change"].abs() - moved * (is_new | is_gone)).clip(lower=0)
    margin, is_along = table["high"] - table["change"], (table["change"] < 0) == (whole < 0)
    explains = (size >= _MUCH * abs(whole)) & (abs(whole) > RESOLUTION * before.totals.sum())
    if min(before.repeats, after.repeats) == 1:
        explains |= (size >= _SUGGESTIVE * margin) & (size >= _NOTABLE * before.totals.sum())
    table = table.assign(is_along=is_along, significant=size > margin)
    table["beyond"] = size.where(table["significant"], size - margin / 2)
    table["sure"] = (size - margin).clip(lower=0)
    table = table[table["significant"] | (explains & is_along & ~table["is_wait"])]
    ordered = table.sort_values(["is_along", "significant", "beyond"], kind="stable")
    return ordered.iloc[-1] if len(ordered) else None
