"""One set of phases for two sides, with the boundaries placed jointly.

One model labels the samples of both, so that what did not change is cut alike. A phase that got
slower then has a label of its own on each side, and the two are paired by what a change of speed
leaves alone. Last, work is conserved: a phase that only takes work from another is no new one.
"""

from itertools import permutations

import numpy as np
import pandas as pd

from corecast.phases.classifiers import DEFAULT_CLASSIFIER
from corecast.phases.classifiers.base import MAX_PHASES
from corecast.phases.classify import Labelling
from corecast.phases.code.sides import Code
from corecast.phases.code.stages import DISTINCT
from corecast.phases.explain.analysis import Analysis, Options, named, numbers
from corecast.phases.explain.behaviour import code_features, find_phases
from corecast.phases.features import basis_of, has_cpi
from corecast.phases.metrics import run_starts
from corecast.phases.samples import Selection

UNRELATED = 2.5
"""Phases at a greater `_distances` are never paired."""
STRAY = 0.15
"""A phase is absent where it has less than this share of the most work that it has anywhere."""
CONSERVED = 0.3
"""Two phases share their work if its variance over the runs falls to this share in their sum."""

MACHINE = np.log(2.5)
"""Without cycles, rates that differ by less may differ only in how fast the machine was."""
RELATED = 0.75
"""Up to this distance, two phases have code in common: a sixteenth of one's time may be enough."""

_SAME_LABEL = 0.1
"""Taken off the distance of two phases with one label, so that ties keep it."""


def analyse_jointly(before: Selection, after: Selection, options: Options) -> tuple[Analysis, ...]:
    sides = (before, after)
    both = pd.concat([side.samples for side in sides], join="inner", ignore_index=True)
    code = Code.of(sides)
    by_code = code if options.classifier == DEFAULT_CLASSIFIER else None
    whole = find_phases(
        both, options.classifier, options.count if by_code else None, options.core, code
    )
    labels = whole.labels
    if not by_code and (options.count or len(np.unique(labels)) >= MAX_PHASES):
        # One model has no room for the phases of both, so no label is shared.
        first, second = (
            find_phases(side.samples, options.classifier, options.count, options.core, None).labels
            for side in sides
        )
        labels = np.r_[first, first.max() + 1 + second]
    repeats = [side.intervals["repeat"].to_numpy()[side.samples["interval"]] for side in sides]
    rows = pd.DataFrame(
        {
            "side": np.repeat([0, 1], [len(side.samples) for side in sides]),
            "run": np.r_[repeats[0], repeats[0].max() + 1 + repeats[1]],
            "work": basis_of(both),
            "label": labels,
        }
    )
    if by_code:
        rows["label"] = _paired_by_code(rows, by_code)
    else:
        features = code_features(both, options.core)
        rows["label"] = _paired(rows, features)
        by_rates = not features[:, 0].any()
        while shared := _sharing_work(rows) or (by_rates and _alike(rows, features)):
            rows["label"] = _settled(rows, *shared, exact=has_cpi(both))
    phases = np.split(numbers(both, rows["label"].to_numpy(), options.core), [len(before.samples)])
    return named(
        [
            Analysis(side, Labelling(phase, whole.setting), phase, options, code, number)
            for number, (side, phase) in enumerate(zip(sides, phases, strict=True))
        ]
    )


def _paired_by_code(rows: pd.DataFrame, code: Code) -> pd.Series:
    """A phase that one side lacks is an old one with other shares, if their code is related: one
    that the other side lacks, or else one that it can hardly be told from."""
    labels = rows["label"]
    while True:
        work = _work(rows.assign(label=labels)).groupby(rows.groupby("run")["side"].first()).mean()
        lacks, apart = work < STRAY * work.max(), code.distances(labels.to_numpy())
        gaps = {
            (a, b): apart[a][b] / (RELATED if lacks[b][1 - side] else DISTINCT)
            for side in (0, 1)
            for a, b in permutations(work.columns, 2)
            if lacks[a][side] and not lacks[b][side]
        }
        if not (pair := _least(gaps, 1)):
            return labels
        labels = labels.replace(*pair)


def _work(rows: pd.DataFrame) -> pd.DataFrame:
    """[run, label]."""
    return rows.groupby(["run", "label"])["work"].sum().unstack(fill_value=0)


def _progress(rows: pd.DataFrame) -> pd.Series:
    """The share of its run's work that is done in the middle of each sample."""
    work = rows["work"].groupby(rows["run"])
    return (work.cumsum() - rows["work"] / 2) / work.transform("sum")


def _paired(rows: pd.DataFrame, features: np.ndarray) -> pd.Series:
    """The labels, in which each of the second side is that of its partner in the first."""
    work = _work(rows).groupby(rows.groupby("run")["side"].first()).mean()
    present = work >= STRAY * work.max()
    if present.iloc[0].all() or present.iloc[1].all():
        return rows["label"]
    from scipy.optimize import linear_sum_assignment

    old, new = (work.columns[present.iloc[side]] for side in (0, 1))
    centres, outlines = [], []
    for side, labels in enumerate((old, new)):
        own = rows[rows["side"] == side]
        centre = pd.DataFrame(features[own.index], own.index).groupby(own["label"]).median()
        centres.append(centre.loc[labels].to_numpy())
        outlines.append(_outline(own).loc[labels].to_numpy())
    distances = _distances(centres, outlines) - _SAME_LABEL * np.equal.outer(old.values, new.values)
    partners = {
        new[j]: old[i]
        for i, j in zip(*linear_sum_assignment(distances), strict=True)
        if distances[i, j] < UNRELATED
    }
    # A label that lost its namesake to another must not fall in with that one.
    fresh = {label: work.columns.max() + 1 + label for label in new if label in old}
    names = fresh | partners
    return rows["label"].mask(rows["side"] == 1, rows["label"].replace(names))


def _outline(rows: pd.DataFrame) -> pd.DataFrame:
    """By label, what a change of speed leaves alone: how much work it is, and where in the run."""
    label, progress = rows["label"], _progress(rows)
    total, stays = rows["work"].groupby(label).sum(), label.iloc[run_starts(label.to_numpy())]
    return pd.DataFrame(
        {
            "work": np.log(total / rows["run"].nunique()),
            "work_per_stay": np.log(total / stays.value_counts()),
            "place": (progress * rows["work"]).groupby(label).sum() / total,
            "first": progress.groupby(label).min().rank(pct=True),
        }
    )


def _distances(centres: list[np.ndarray], outlines: list[np.ndarray]) -> np.ndarray:
    """[before, after]. The roots favour one phase that changed much over two that changed less."""
    rates = np.abs(centres[0][:, None] - centres[1])
    work, per_stay, place, first = np.abs(outlines[0][:, None] - outlines[1]).T
    events = rates[:, :, 1:].sum(axis=2) / max(rates.shape[2] - 1, 1)
    outline = np.sqrt(np.minimum(work, per_stay)) / 2 + place + first / 4
    return (np.sqrt(rates[:, :, 0]) + np.sqrt(events)) / 2 + outline.T


def _spares(work: pd.DataFrame) -> pd.Index:
    """The phases that some run lacks."""
    return work.columns[(work < STRAY * work.max()).any()]


def _alike(rows: pd.DataFrame, features: np.ndarray) -> tuple[int, int] | None:
    """A spare phase, and one whose rates it could have had on a slower or faster machine."""
    centres, spares = pd.DataFrame(features).groupby(rows["label"]).median(), _spares(_work(rows))
    gaps = {
        (spare, host): (centres.loc[spare] - centres.loc[host]).abs().max()
        for spare, host in permutations(centres.index, 2)
        if spare in spares
    }
    return _least(gaps, MACHINE)


def _least(values: dict[tuple[int, int], float], limit: float) -> tuple[int, int] | None:
    best = min(values, key=lambda pair: values[pair], default=None)
    return best if best and values[best] < limit else None


def _sharing_work(rows: pd.DataFrame) -> tuple[int, int] | None:
    """A phase that some run lacks, and the one that has its work there."""
    work = _work(rows)
    spares, variances = _spares(work), work.var()
    ratios = {
        (spare, host): (work[spare] + work[host]).var() / (variances[spare] + variances[host])
        for spare, host in permutations(work.columns, 2)
        if spare in spares and variances[spare] > 0
    }
    return _least(ratios, CONSERVED)


def _settled(rows: pd.DataFrame, spare: int, host: int, exact: bool) -> pd.Series:
    """The labels without the spare phase, or with it on both sides.

    Instructions are `exact` enough to cut the side that lacks it at the same points of the work.
    """
    merged = rows["label"].replace(spare, host)
    work, side = _work(rows), rows.groupby("run")["side"].first()
    has_it = work[spare] >= STRAY * work[spare].max()
    is_one_sided = (has_it == (side == side[has_it].iloc[0])).all()
    if not (exact and is_one_sided and host not in _spares(work)):
        return merged
    pair = rows[merged == host]
    progress, is_model = _progress(pair), pair["run"] == has_it.idxmax()
    ends = (pair["work"][is_model].cumsum() / pair["work"][is_model].sum()).to_numpy()
    lacking = progress[~pair["run"].map(has_it)]
    copied = pair["label"][is_model].to_numpy()[np.searchsorted(ends[:-1], lacking)]
    labels = rows["label"].copy()
    labels[lacking.index] = copied
    left = _spares(_work(rows.assign(label=labels)))
    # Each call must leave one phase fewer that some run lacks, or the search would not end.
    return merged if spare in left or host in left else labels
