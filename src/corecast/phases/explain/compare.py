"""What changed between two sides with the same phases, by how much, and through which factor.

    seconds = instructions x CPI / clock / busy CPUs

A change of such a product is split among its factors by the logarithmic mean Divisia index (Ang,
2005), whose parts add up exactly and do not depend on an order.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from corecast.phases.explain import noise
from corecast.phases.explain.analysis import Analysis
from corecast.phases.explain.joint import RELATED
from corecast.phases.explain.ledger import COUNTS, NAMES, UNCOUNTED, WAITING, with_rates

FACTORS = ("waiting", "instructions", "cpi", "clock", "parallelism", "cpu_time", "other")
"""`cpu_time` stands for instructions, CPI and clock without cycles. `other` is what the trace
cannot split."""

_LINKS = {
    ("", "instructions"): "instructions",
    ("instructions", "cycles"): "cpi",
    ("cycles", "cpu_s"): "clock",
    ("cpu_s", "time_s"): "parallelism",
    ("", "cpu_s"): "cpu_time",
}


@dataclass(frozen=True)
class Comparison:
    """Each table has `change`, its `low` and `high`, and whether it is `significant`."""

    unit: str
    """`time_s`, or else `cycles` or `samples` where a side has no times."""
    total: pd.Series
    """With `before` and `after`, the means of the repeats."""
    phases: pd.DataFrame
    """Led by the one that explains most of the difference."""
    factors: pd.DataFrame
    is_measured: bool
    """Whether the noise is known from repeats on both sides."""

    slowdown: float
    """The change that stands out from the noise, as a share of the earlier time."""
    swapped: list[int]
    """Phases of only one side, if their code gave way to other code that takes about as long."""

    @property
    def has_changed(self) -> bool:
        tables = (self.phases, self.factors)
        return bool(self.total["significant"] or any(rows["significant"].any() for rows in tables))


def compare(before: Analysis, after: Analysis) -> Comparison:
    parts = np.union1d(before.timeline["phase"], after.timeline["phase"])
    runs = [_on(parts, side.ledger) for side in (before, after)]
    old, new = (with_rates(side.groupby("phase").mean()) for side in runs)
    known = [c for c in (*COUNTS, "time_s", "samples") if min(old[c].sum(), new[c].sum()) > 0]
    unit = next(unit for unit in ("time_s", "cycles", "samples") if unit in known)
    chain = known[: known.index(unit) + 1]
    split = _split(old, new, chain)
    # Each repeat's own split tells the noise. The split of the means is the one that adds up.
    spreads = [_spread(side, old, chain) for side in runs]

    is_measured = min(before.repeats, after.repeats) > 1
    by_code = before.code is not None
    assumed, in_all = (
        (0 * old[unit], 0.0) if is_measured else noise.assumed(old, new, split, unit, by_code)
    )
    moved = noise.moved(
        split, _confusable(before, after, parts) if is_measured or by_code else None
    )
    step = max(side[unit].sum() / side["samples"].sum() for side in (old, new))
    whole, sizes = old[unit].sum(), (old[unit] + new[unit]) / 2

    def by_phase(factors: pd.Index) -> pd.DataFrame:
        first, second = (spread[factors].sum(axis=1).unstack() for spread in spreads)
        least = np.maximum(noise.least(sizes, whole, step), assumed)
        found = noise.intervals(first, second + split[factors].sum(axis=1), least)
        return noise.widened(found, moved)

    rows = by_phase(split.columns)
    shared = split.columns.intersection(["parallelism"])
    work = by_phase(split.columns.difference(shared)) if is_measured else rows
    rows = noise.steadied(rows, work, by_phase(shared))

    least = max(noise.least(sizes.sum(), whole, step), in_all)
    first, second = (side[unit].groupby("repeat").sum().to_frame() for side in runs)
    total = noise.intervals(first, second, least).iloc[0]
    first, second = (spread.groupby("repeat").sum() for spread in spreads)
    each = pd.Series(least, split.columns)
    if WAITING in rows.index:
        each["waiting"] = max(noise.least(sizes[WAITING], whole, step), assumed[WAITING])
        each["waiting"] += moved[WAITING]
    factors = noise.intervals(first, second + split.sum(), each)
    swapped = _swapped(old[unit], new[unit], rows) if by_code else []
    table = _table(old, new, rows.drop(columns="sure"), split, unit, NAMES | after.names)
    if swapped:
        is_lead = table["significant"] & ~table["phase"].isin(swapped)
        table = pd.concat([table[is_lead], table[~is_lead]], ignore_index=True)
    return Comparison(
        unit,
        pd.Series({"before": whole, "after": new[unit].sum(), **total}),
        table,
        factors.reset_index(names="factor"),
        is_measured,
        _slowdown(total, rows, split[shared].to_numpy().sum()) / whole,
        swapped,
    )


def _swapped(old: pd.Series, new: pd.Series, rows: pd.DataFrame) -> list[int]:
    own = rows[rows["significant"] & (rows.index > WAITING) & ((old == 0) | (new == 0))]
    # Changes that are sure one by one can add up to noise only if some fall and others rise.
    noise_of_sum = np.linalg.norm(own["high"] - own["change"])
    return list(own.index) if abs(own["change"].sum()) < noise_of_sum else []


def _slowdown(total: pd.Series, rows: pd.DataFrame, parallelism: float) -> float:
    """A phase is steadier than the whole, so its change can be sure while the total's is not.

    What the other phases gained counts against it even if they are noisy. Only a gain in busy CPUs
    does not, which is mostly a neighbour's doing, as long as the whole run did get slower.
    """
    if total["significant"]:
        return float(total["change"])
    net = total["change"] - min(parallelism, 0) if total["change"] > 0 else 0
    return float(np.clip(min(rows["sure"].sum(), net), total["low"], total["high"]))


def _spread(runs: pd.DataFrame, old: pd.DataFrame, chain: list[str]) -> pd.DataFrame:
    """[(repeat, phase), factor]: how far each repeat lies from the mean of its side."""
    models = old.reindex(runs.index, level="phase")
    splits = _split(models, runs, chain)
    return splits - splits.groupby("phase").transform("mean")


def _on(parts: np.ndarray, ledger: pd.DataFrame) -> pd.DataFrame:
    """The ledger with a row for each of these parts in each repeat."""
    every = pd.MultiIndex.from_product([ledger.index.levels[0], parts], names=ledger.index.names)
    return ledger.reindex(every).fillna(dict.fromkeys(ledger.columns[ledger.count() > 0], 0))


def _split(old: pd.DataFrame, new: pd.DataFrame, chain: list[str]) -> pd.DataFrame:
    """[phase, factor]. Each quantity of the `chain` is the one before it times a factor."""
    change = new[chain[-1]] - old[chain[-1]]
    in_both = (old[chain] > 0).all(axis=1) & (new[chain] > 0).all(axis=1)
    logs = np.log(new[chain][in_both] / old[chain][in_both])
    growth = logs[chain[-1]]
    mean = (change[in_both] / growth).where(growth.abs() > 1e-9, old[chain[-1]])
    links = [_LINKS.get(pair, "other") for pair in pairwise(["", *chain])]
    steps = logs.diff(axis=1).fillna(logs).mul(mean, axis=0).reindex(old.index, fill_value=0)
    split = steps.T.groupby(np.array(links)).sum().T
    # Work that one side lacks has no pace to compare.
    part = old.index.get_level_values("phase")
    whole = {links[0]: part > WAITING, "waiting": part == WAITING}
    for factor, rows in [*whole.items(), ("other", part == UNCOUNTED)]:
        if rows.any():
            split[factor] = split.get(factor, 0) + change.where(rows & ~in_both, 0)
    return split[[factor for factor in FACTORS if factor in split]]


def _confusable(before: Analysis, after: Analysis, parts: np.ndarray) -> pd.DataFrame:
    """[phase, phase]: whether their samples overlap in every feature, so that a cut can move."""
    if before.code:
        apart = before.code.distances(np.r_[before.phase, after.phase])
        return apart.reindex(index=parts, columns=parts) < RELATED
    close = pd.DataFrame(False, parts, parts)
    for side in (before, after):
        by_phase = pd.DataFrame(side.features).groupby(side.phase)
        low, high = (by_phase.quantile(q) for q in (0.1, 0.9))
        reaches = (high.to_numpy()[:, None] >= low.to_numpy()).all(axis=2)
        close.loc[low.index, low.index] |= reaches & reaches.T
    return close


def _table(
    old: pd.DataFrame,
    new: pd.DataFrame,
    rows: pd.DataFrame,
    split: pd.DataFrame,
    unit: str,
    names: dict[int, str],
) -> pd.DataFrame:
    table = pd.DataFrame({"name": old.index.map(names.get)}, old.index)
    for column in ("time_s", "samples", "cycles", "instructions", "cpi", "busy_cpus", "ghz"):
        table[f"{column}_before"], table[f"{column}_after"] = old[column], new[column]
    table = table.join(rows).assign(unit=unit)
    table = table.join(split.reindex(columns=FACTORS).add_prefix("from_"))
    table["from_waiting"] = table["from_waiting"].fillna(0)
    table["from_speed"] = table["change"] - table["from_waiting"] - table["from_instructions"]
    total = table["change"].sum()
    table["share_of_change"] = table["change"] / (total or np.nan)
    # Where gains and losses cancel, the total's sign is chance and the largest change leads.
    clear = abs(total) > 0.2 * table["change"].abs().max()
    lead = table["share_of_change"] if clear else table["change"].abs()
    order = np.lexsort((-lead, ~(table["significant"] & (lead > 0))))
    return table.iloc[order].reset_index(names="phase")
