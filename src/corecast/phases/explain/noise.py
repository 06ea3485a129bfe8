"""How large a change can be by chance: measured from repeats, or assumed for a single run."""

import numpy as np
import pandas as pd

from corecast.phases.explain.ledger import WAITING

CONFIDENCE = 0.95
"""That all intervals of one table hold together."""
DRIFT, RESOLUTION = 0.03, 0.02
"""Repeats do not show what changes slowly on a machine. So each interval allows for this share
of what it is about, and at least for that share of the run."""
WITH_CYCLES, WITHOUT_CYCLES = 0.1, 0.3
"""The share of its time by which a phase is taken to differ between single runs. Machines without
counters are mostly shared ones."""
NEIGHBOUR = 2.5
"""Other programs can divide a single run's busy CPUs by this much."""

_OF_THE_RUN = 0.1
"""A short phase varies as if it were longer by this share of the run."""
_SPARE = 1 / 3
_WORK = ["waiting", "instructions", "cpu_time"]


def intervals(before: pd.DataFrame, after: pd.DataFrame, least: pd.Series | float) -> pd.DataFrame:
    """For each column of [repeat, quantity]: Welch's interval, with Bonferroni's correction."""
    margin = pd.Series(0.0, before.columns)
    if measured := [side for side in (before, after) if len(side) > 1]:
        from scipy.special import stdtrit

        if len(measured) == 2:
            parts = [side.var() / len(side) for side in measured]
            variance = parts[0] + parts[1]
            freedom = variance**2 / (
                parts[0] ** 2 / (len(before) - 1) + parts[1] ** 2 / (len(after) - 1)
            )
        else:  # the single run varies as the others do
            variance, freedom = measured[0].var() * (1 + 1 / len(measured[0])), len(measured[0]) - 1
        level = 1 - (1 - CONFIDENCE) / 2 / len(margin)
        margin = (stdtrit(freedom, level) * np.sqrt(variance)).fillna(0)
    change = after.mean() - before.mean()
    return _around(change, np.hypot(margin, least))


def widened(table: pd.DataFrame, by: pd.Series) -> pd.DataFrame:
    return _around(table["change"], table["high"] - table["change"] + by)


def steadied(wall: pd.DataFrame, work: pd.DataFrame, parallelism: pd.DataFrame) -> pd.DataFrame:
    """The `wall` intervals, narrowed where only the noise of busy CPUs hides a change of `work`.

    Other programs take CPUs away far more than they add CPU time. `sure` is the part of each
    change that stands out.
    """
    ends = {
        "low": np.minimum(work["low"], wall["change"]),
        "high": np.maximum(work["high"], wall["change"]),
    }
    hidden = ~wall["significant"] & ~parallelism["significant"] & (ends["low"] * ends["high"] > 0)
    table = wall.mask(hidden, wall.assign(**ends, significant=True), axis=0)
    return table.assign(sure=work["change"].where(hidden, wall["change"] * wall["significant"]))


def _around(change: pd.Series, margin: pd.Series) -> pd.DataFrame:
    ends = {"low": change - margin, "high": change + margin}
    return pd.DataFrame({"change": change, **ends, "significant": change.abs() > margin})


def least(size: pd.Series | float, whole: float, interval: float) -> pd.Series | float:
    return np.maximum(DRIFT * size, max(RESOLUTION * whole, interval))


def assumed(
    old: pd.DataFrame, new: pd.DataFrame, split: pd.DataFrame, unit: str, by_code: bool = False
) -> tuple[pd.Series, float]:
    """For single runs: by phase, and for the whole. `old` and `new` have the sides' totals, and
    phases that are cut `by_code` have certain boundaries."""
    has_cycles = min(old["cycles"].sum(), new["cycles"].sum()) > 0
    share = WITH_CYCLES if has_cycles else WITHOUT_CYCLES
    sizes, is_phase = (old[unit] + new[unit]) / 2, old.index > WAITING
    own, crowding = share * (sizes + _OF_THE_RUN * old[unit].sum()), 0 * sizes
    if "parallelism" in split:
        ratio = np.log(new["busy_cpus"] / old["busy_cpus"]).abs()
        explained = (np.log(NEIGHBOUR) / ratio).clip(upper=1).fillna(0)
        if has_cycles:  # where whole CPUs went missing, the program most likely has fewer threads
            explained *= np.maximum(old["busy_cpus"], new["busy_cpus"]) < 1.1
        crowding = explained * split["parallelism"].abs()
    # All phases' noise can go to one that a run nearly lacks, and without cycles to any: there is
    # then no count of work to show where a cut belongs.
    is_spare = np.minimum(old[unit], new[unit]) < _SPARE * np.maximum(old[unit], new[unit])
    is_loose = is_phase & (is_spare | (not has_cycles)) & (not by_code)
    widest = own.mask(is_loose, own.clip(share * sizes[is_phase].sum()))
    # On a crowded machine, the wait for a CPU fills whole intervals.
    off_cpu = (sizes * (1 - np.minimum(old["busy_cpus"], new["busy_cpus"])).clip(lower=0)).sum()
    widest += (old.index == WAITING) * (crowding.sum() + share * off_cpu)
    return widest + crowding, float((own + crowding).sum())


def moved(split: pd.DataFrame, confusable: pd.DataFrame | None) -> pd.Series:
    """By phase, the work that it may have traded with `confusable` ones, or with any, as a cut
    moved."""
    work = split.filter(_WORK).sum(axis=1) if set(_WORK[1:]) & set(split) else split.sum(axis=1)
    opposite = np.outer(work, work) < 0
    if confusable is not None:
        opposite &= confusable.to_numpy()
    return np.minimum(work.abs(), opposite @ work.abs().to_numpy())
