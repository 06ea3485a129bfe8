"""Each phase's flame graph (Gregg, 2016) as data. flame_graphs.js draws it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from corecast.phases.code.names import label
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
    stacks, total = usage.stacks, weights[side].sum()
    names = np.array([label(usage.functions, row) for row in range(len(usage.functions))], object)
    ranks = names.argsort().argsort()
    alive = np.flatnonzero(weights.any(axis=0))
    parent, lefts, levels = np.zeros(len(alive), int), np.zeros(1), []
    for depth in range(_DEEPEST):
        goes_on = stacks.starts[alive] + depth < stacks.starts[alive + 1]
        if not len(alive := alive[goes_on]):
            break
        function = stacks.frames[stacks.starts[alive] + depth]
        keys = parent[goes_on] * len(names) + ranks[function]
        keys, first, node = np.unique(keys, return_index=True, return_inverse=True)
        seconds = np.array([np.bincount(node, of[alive]) for of in weights])
        share, caller = pd.Series(seconds[side] / total), keys // len(names)
        lefts = lefts[caller] + (share.groupby(caller).cumsum() - share).to_numpy()
        level = usage.functions.iloc[function[first]].reset_index(drop=True)
        level = level.assign(function=names[function[first]], depth=depth, left=lefts, share=share)
        level = level.assign(before=seconds[0], after=seconds[-1])
        is_wide = share.to_numpy() >= _NARROWEST
        levels.append(level[is_wide])
        alive, parent = alive[is_wide[node]], node[is_wide[node]]
    return pd.concat(levels).round(6).to_dict("list")
