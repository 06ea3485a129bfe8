"""Two runs of one program: one set of phases for both, and what changed in each.

A phase that got slower must stay the same phase, which clustering both runs together would not
allow. So each run is classified alone, and the phases are then paired.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from corecast.phases.classifiers.markov import floors
from corecast.phases.classify import numbered
from corecast.phases.explain.analysis import Analysis
from corecast.phases.explain.stretches import start_times
from corecast.phases.features import basis_of, has_cpi, log_features
from corecast.phases.metrics import run_starts

UNRELATED = 2.5
"""Phases at a greater `_distances` are never paired."""


def with_common_phases(before: Analysis, after: Analysis) -> tuple[Analysis, Analysis]:
    from scipy.optimize import linear_sum_assignment

    both = pd.concat([before.samples, after.samples], join="inner", ignore_index=True)
    features = np.split(log_features(both, len(both)), [len(before.samples)])
    rates = [
        pd.DataFrame(f).groupby(run.phase) for f, run in zip(features, (before, after), strict=True)
    ]
    centres = [rate.median().to_numpy() for rate in rates]
    distances = _distances(centres, [_outline(before), _outline(after)])
    paired = [
        p for p in zip(*linear_sum_assignment(distances), strict=True) if distances[p] < UNRELATED
    ]
    names = [np.arange(len(centres[0])), len(centres[0]) + np.arange(len(centres[1]))]
    for old, new in paired:
        names[1][new] = old
    # One run may be cut more finely. A spare phase joins one of the other run that spans it.
    for own, other in ((0, 1), (1, 0)):
        margin = floors(centres[0].shape[1])
        low, high = (rates[other].quantile(q).to_numpy() for q in (0.05, 0.95))
        taken = [pair[other] for pair in paired]
        for spare in set(range(len(centres[own]))) - {pair[own] for pair in paired}:
            centre = centres[own][spare]
            spans = ((low - margin <= centre) & (centre <= high + margin)).all(axis=1)
            if hosts := [host for host in taken if spans[host]]:
                nearest = np.abs(centres[other][hosts] - centre).sum(axis=1).argmin()
                names[own][spare] = names[other][hosts[nearest]]
    phase = numbered(both, np.r_[names[0][before.phase - 1], names[1][after.phase - 1]])
    first, second = np.split(phase, [len(before.samples)])
    return replace(before, phase=first), replace(after, phase=second)


def changes(before: Analysis, after: Analysis) -> pd.DataFrame:
    """Each phase's totals in both runs, led by the one that explains most of the difference.

    `change` is in seconds, or in cycles if a trace has no times; `unit` says which. It is split
    into the parts due to the number of instructions and to the time that each takes.
    """
    totals = pd.concat([_totals(before), _totals(after)], axis=1, keys=["before", "after"])
    table = pd.DataFrame(index=totals.index.sort_values())
    for column in ("time_s", "samples", "cycles", "instructions", "cpi"):
        for run in ("before", "after"):
            known = totals[run, column]
            is_total = column != "cpi" and known.notna().any()
            table[f"{column}_{run}"] = known.fillna(0) if is_total else known
    measures = {unit: table.filter(like=unit) for unit in ("time_s", "cycles", "samples")}
    unit = next(unit for unit, pair in measures.items() if (pair.sum() > 0).all())
    old, new = table[f"{unit}_before"], table[f"{unit}_after"]
    work = table["instructions_after"] - table["instructions_before"]
    # At the mean of both runs' pace, so that the two parts add up.
    pace = pd.concat(
        [old / table["instructions_before"], new / table["instructions_after"]], axis=1
    )
    table = table.assign(change=new - old, unit=unit, from_instructions=work * pace.mean(axis=1))
    total = table["change"].sum()
    table["from_speed"] = table["change"] - table["from_instructions"]
    table["share_of_change"] = table["change"] / (total or np.nan)
    # Where gains and losses cancel, the total's sign is chance and the largest change leads.
    clear = abs(total) > 0.2 * table["change"].abs().max()
    lead = table["share_of_change"] if clear else table["change"].abs()
    return table.loc[lead.sort_values(ascending=False, kind="stable").index].reset_index(
        names="phase"
    )


def _totals(run: Analysis) -> pd.DataFrame:
    samples = run.samples
    counts = samples[["cycles", "instructions"]].assign(
        time_s=samples["time_s"] - start_times(run.selection), samples=1
    )
    sums = counts.groupby(run.phase).sum(min_count=1)
    return sums.assign(cpi=sums["cycles"] / sums["instructions"] if has_cpi(samples) else np.nan)


def _outline(run: Analysis) -> pd.DataFrame:
    """By phase, what a change of speed leaves alone: how much work it is, and where in the run."""
    work = basis_of(run.samples)
    progress = (work.cumsum() - work / 2) / work.sum()
    total, runs = work.groupby(run.phase).sum(), pd.Series(run.phase[run_starts(run.phase)])
    return pd.DataFrame(
        {
            "work": np.log(total),
            "work_per_run": np.log(total / runs.value_counts()),
            "place": (progress * work).groupby(run.phase).sum() / total,
            "first": progress.groupby(run.phase).first().rank(pct=True),
        }
    )


def _distances(centres: list[np.ndarray], outlines: list[pd.DataFrame]) -> np.ndarray:
    """[before, after]. The roots favour one phase that changed much over two that changed less."""
    rates = np.abs(centres[0][:, None] - centres[1])
    work, per_run, place, first = np.abs(outlines[0].to_numpy()[:, None] - outlines[1].to_numpy()).T
    events = rates[:, :, 1:].sum(axis=2) / max(rates.shape[2] - 1, 1)
    outline = np.sqrt(np.minimum(work, per_run)) / 2 + place + first / 4
    return (np.sqrt(rates[:, :, 0]) + np.sqrt(events)) / 2 + outline.T
