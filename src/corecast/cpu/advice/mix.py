"""One workload out of several: by its name, or as a weighted mix."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from math import inf

import numpy as np
import pandas as pd

from corecast.cpu.advice.answers import Unit
from corecast.errors import InputError, some_of
from corecast.readers.measurements.source import where

_WEIGHT = re.compile(r"\d{0,15}\.?\d{1,15}")


def parse_weights(texts: Iterable[str]) -> dict[str, float]:
    """`["build=2", "test"]` as names and weights.

    Only a number above 0 after the last `=` is a weight. Whether `size=64` is a whole name after
    all is for `choose` to see, which knows the names.
    """
    parts = {text: _split(text) for text in map(str.strip, texts)}
    counts = Counter(name for name, _ in parts.values())
    return dict(part if counts[part[0]] == 1 else (text, 1.0) for text, part in parts.items())


def _split(text: str) -> tuple[str, float]:
    name, _, weight = map(str.strip, text.rpartition("="))
    is_weight = name and _WEIGHT.fullmatch(weight) and float(weight) > 0
    return (name, float(weight)) if is_weight else (text, 1.0)


def choose(runs: pd.DataFrame, wanted: Mapping[str, float]) -> tuple[pd.DataFrame, pd.Series]:
    """The runs of the wanted workloads, and their weights. By default all weigh the same."""
    names = list(runs.workload.dropna().unique())
    if not wanted:
        return runs, pd.Series(1.0, index=sorted(names))
    try:
        weights = _weights(names, wanted)
    except InputError as error:
        try:  # one size of a workload, by the name that its file has for it
            weights = _weights(list(runs.written.dropna().unique()), wanted)
        except InputError:
            raise error from None
        runs = runs.assign(workload=runs.written)
    return runs[runs.workload.isin(list(weights))], pd.Series(weights)


def mixed(results: pd.DataFrame, weights: pd.Series) -> tuple[pd.DataFrame, Unit]:
    """One row for each machine, from its result on each workload, which has the run's unit.

    Times are added. Other speeds give a geometric mean, in which the first machine has 1.
    """
    results = _complete(results, weights.index)
    log_speed, noise = (
        results.pivot(index="configuration", columns="workload", values=name)[weights.index]
        for name in ("log_speed", "noise")
    )
    units = results.drop_duplicates("workload").set_index("workload").loc[weights.index]
    if units.seconds.notna().all() and units.dimension.nunique() == 1:
        unit = Unit(units.unit.iloc[0], True, units.seconds.iloc[0])
        parts = np.exp(-log_speed) * (weights * units.seconds / unit.seconds)
        total, shares = -np.log(parts.sum(axis=1)), parts.div(parts.sum(axis=1), axis="index")
    else:
        unit, shares = Unit("score"), weights / weights.sum()
        total = (log_speed - log_speed.loc[results.configuration.iloc[0]]) @ shares
    machines = results.drop_duplicates("configuration")
    return machines.assign(
        log_speed=machines.configuration.map(total),
        noise=machines.configuration.map((noise * shares).sum(axis=1)),
    ), unit


def _weights(names: list[str], wanted: Mapping[str, float]) -> dict[str, float]:
    weights: dict[str, float] = {}
    for text, given in wanted.items():
        if not 0 < given < inf:
            raise InputError(f"The weight of the workload {text!r} is {given}. Give one above 0.")
        name, weight = _find(names, text, given)
        if name in weights:
            raise InputError(f"--workload names {name!r} twice. Name it once.")
        weights[name] = weight
    return weights


def _find(names: list[str], text: str, weight: float) -> tuple[str, float]:
    if not names:
        raise InputError(
            f"The measurements name no workload, so none is {text!r}. Omit --workload."
        )
    # What looks like a weight may end the name, as in `make JOBS=4`.
    part, whole = re.escape(text), re.escape(f"{text}={weight:.15g}")
    for pattern, its_weight in (
        (f"^{part}$", weight),
        (f"(?i)^{part}$", weight),
        (f"(?i)^{whole}$", 1.0),
        (rf"(?i){whole}(?![\d.])", 1.0),
        (f"(?i){part}", weight),
    ):
        if len(found := list(filter(re.compile(pattern).search, names))) > 1:
            raise InputError(
                f"{text!r} fits several workloads: {some_of(found)}. Write more of it."
            )
        if found:
            return found[0], its_weight
    hint = " A weight is a number above 0." * ("=" in text)
    raise InputError(f"No workload is called {text!r}. Choose from: {some_of(names)}.{hint}")


def _complete(results: pd.DataFrame, names: pd.Index) -> pd.DataFrame:
    """Sizes of a machine that lack a workload give way to each workload's largest size on it."""
    machine = [results.row, results.sockets]
    whole = results.groupby("configuration").workload.transform("size") == len(names)
    threads = results.enabled_threads.fillna(inf)
    largest = threads == threads.groupby([*machine, results.workload]).transform("max")
    top = threads.groupby(machine).transform("idxmax")
    joined = largest & ~whole[top].to_numpy()
    of_top = results.loc[top[joined]].set_axis(results.index[joined])
    own = ["workload", "log_speed", "noise", "unit", "seconds", "dimension"]
    results = pd.concat([results[whole], of_top.assign(**results[own][joined])]).sort_index()
    for _, rows in results.groupby("configuration", sort=False):
        if len(absent := names.difference(rows.workload, sort=False)):
            raise InputError(
                f"{where(rows.iloc[0])}: {rows.name.iloc[0]} has no run of {some_of(absent)}, "
                "which the mix needs. Measure it under that name, or choose with --workload."
            )
    return results
