"""Each phase's flame graph (Gregg, 2016) as data. flame_graphs.js draws it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from corecast.phases.code.usage import Usage
from corecast.phases.explain.analysis import Analysis
from corecast.phases.explain.ledger import WAITING
from corecast.report.phase_functions import IN_THE_PAGE, function_cells, hottest
from corecast.report.phase_sections import Section, called

_NARROWEST, _DEEPEST = 0.001, 128
"""A narrower or deeper frame stays a part of its caller."""


@dataclass(frozen=True)
class FlameGraph:
    section: Section
    frames: dict[str, list[Any]]


def flame_graphs(runs: Sequence[Analysis]) -> list[FlameGraph]:
    """Of the later side, or of the earlier one for a phase that only it has."""
    usages = [run.usage for run in runs if run.usage]
    graphs = []
    parts = {part for usage in usages for part in usage.by_stack["phase"]}
    for part in sorted(parts, key=lambda part: (part == WAITING, part)):
        weights = np.array([usage.seconds_of_stacks(part) for usage in usages])
        side = int(np.flatnonzero(weights.any(axis=1))[-1])
        title = called(part, runs[side].names.get(part))
        title += ", which occurs only before" * (side < len(usages) - 1)
        table = function_cells(hottest(usages[side], part, IN_THE_PAGE))
        known = weights[side].sum() / usages[side].totals[part]
        said = [f"The graph shows the {known:.0%} of it whose function is known."] * int(
            known < 0.99
        )
        section = Section(title[0].upper() + title[1:], said, table, [])
        graphs.append(FlameGraph(section, _frames(usages[side], weights, side)))
    return graphs


def _frames(usage: Usage, weights: np.ndarray, side: int) -> dict[str, list[Any]]:
    """The tree of calls, level by level. `weights` are each side's seconds in each stack."""
    # A function that calls itself gets one frame, or its callees would scatter over a staircase.
    repeats = (np.diff(usage.stacks.frames) == 0) & (np.diff(usage.stacks.owners) == 0)
    stacks, total = usage.stacks.only(np.r_[True, ~repeats]), weights[side].sum()
    ranks = usage.labels.argsort().argsort()
    alive = np.flatnonzero(weights.any(axis=0))
    parent, lefts, levels = np.zeros(len(alive), int), np.zeros(1), []
    for depth in range(_DEEPEST):
        goes_on = stacks.starts[alive] + depth < stacks.starts[alive + 1]
        if not len(alive := alive[goes_on]):
            break
        function = stacks.frames[stacks.starts[alive] + depth]
        keys = parent[goes_on] * len(ranks) + ranks[function]
        keys, first, node = np.unique(keys, return_index=True, return_inverse=True)
        seconds = np.array([np.bincount(node, of[alive]) for of in weights])
        share, caller = seconds[side] / total, keys // len(ranks)
        earlier = share.cumsum() - share
        lefts = lefts[caller] + earlier - earlier[np.searchsorted(caller, caller)]
        level = [function[first], np.full(len(keys), depth), lefts, share, seconds[0], seconds[-1]]
        is_wide = share >= _NARROWEST
        levels.append(np.column_stack(level)[is_wide])
        alive, parent = alive[is_wide[node]], node[is_wide[node]]
    columns = ["row", "depth", "left", "share", "before", "after"]
    table = pd.DataFrame(np.vstack(levels).round(6), columns=columns).astype(
        {"row": int, "depth": int}
    )
    table = table.join(usage.functions.assign(function=usage.labels), on="row")
    return table.drop(columns="row").to_dict("list")
