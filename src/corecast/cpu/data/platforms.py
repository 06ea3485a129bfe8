"""The machine that a CPU goes into, and what the CPU draws in it.

These rules apply when a question is asked, so they also serve CPUs that no catalog describes, and
advisors that were stored without sockets.
"""

from collections.abc import Collection

import numpy as np
import pandas as pd

from corecast.facts import facts

_CONDITIONS = ("socket", "cpu", "segment")
_USUAL_FACTOR, _DESKTOP_LIMIT_W = 1.35, 250
"""Larger factors are for low ratings, and take no CPU beyond what a desktop's board supplies."""


def platform_of(cpus: pd.DataFrame) -> pd.Series:
    """A row of resources/platforms.csv: by the socket, else the name, else the segment."""
    by_rule = _first_rule(cpus, "platform_rules.csv", "platform")
    return by_rule.fillna(cpus["segment"]).fillna("desktop")


def load_watts(cpus: pd.DataFrame) -> pd.Series:
    """The catalog's figure, or else an estimate: a bare TDP would flatter those who state none."""
    factor = _first_rule(cpus, "load_factors.csv", "factor").astype(float)
    # Only its turbo takes one of Intel's above the rating.
    factor = factor.mask((cpus["turbo_boost"] == 0) & (cpus["vendor"] == "Intel"))
    rated = cpus["tdp_w"]
    estimate = (rated * factor).clip(upper=(rated * _USUAL_FACTOR).clip(lower=_DESKTOP_LIMIT_W))
    return cpus["load_w"].fillna(estimate.round()).fillna(rated)


def segment_among(cpus: pd.DataFrame, wanted: Collection[str]) -> pd.Series:
    """Each CPU's segment, or a `wanted` one in which it is sold too. Models see only the first."""
    second = _first_rule(cpus, "second_segments.csv", "segment", ["cpu"])
    return cpus["segment"].mask(second.isin(wanted), second)


def _first_rule(
    cpus: pd.DataFrame, table: str, value: str, conditions: Collection[str] = _CONDITIONS
) -> pd.Series:
    """The `value` of the first row whose patterns all match. An empty one matches anything."""
    texts = {name: cpus[name].astype(str).factorize(use_na_sentinel=False) for name in conditions}
    found = np.full(len(cpus), None)
    for rule in reversed(facts(table)):
        fits = [
            (of.str.count(rule[name]) > 0)[at] for name, (at, of) in texts.items() if rule[name]
        ]
        found[np.all(fits, axis=0)] = rule[value]
    return pd.Series(found, cpus.index, dtype=str)
