"""One workload out of several: by its name, or as a weighted mix."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from math import inf

import numpy as np
import pandas as pd

from corecast.errors import InputError
from corecast.readers.measurements.merging import COLUMNS, machine_numbers
from corecast.readers.measurements.remarks import some_of
from corecast.readers.tabular.units import parse_unit

_WEIGHT = re.compile(r"\d{0,15}\.?\d{1,15}")
_MOST_IN_A_NAME = 3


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


def choose(runs: pd.DataFrame, wanted: Mapping[str, float] | None = None) -> pd.DataFrame:
    """The runs of one workload, or one row for each machine with its result on a mix.

    With nothing `wanted`, all workloads weigh the same. The columns and `attrs` are those of
    `read_measurements`, with any further remarks.
    """
    names = list(runs.workload.dropna().unique())
    weights = _weights(names, wanted) if wanted else dict.fromkeys(names, 1.0)
    chosen = runs[runs.workload.isin(list(weights))] if weights else runs
    remarks = []
    if len(weights) > 1:
        if not wanted:
            remarks.append(
                f"The {len(names)} workloads weigh the same: {some_of(names)}. Choose or weigh "
                "them with --workload NAME[=WEIGHT]."
            )
        chosen = _mix(chosen, pd.Series(weights), remarks)
    elif len(names) > 1:
        remarks.append(f"Of {len(names)} workloads, only {some_of(weights)} counts.")
        machines = _machines(runs)
        if len(absent := runs.cpu[~machines.isin(machines[chosen.index])].unique()):
            remarks.append(f"Left out, with no run of it: {some_of(absent)}.")
    chosen = chosen.reset_index(drop=True)
    chosen.attrs = {**runs.attrs, "remarks": [*runs.attrs.get("remarks", ()), *remarks]}
    return chosen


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


def _machines(runs: pd.DataFrame) -> pd.Series:
    """Files tell apart instances with one CPU, but one machine's workloads may have a file each."""
    by_file = machine_numbers(runs, by_file_name=True)
    is_whole = runs.workload.groupby(by_file).transform("nunique") == runs.workload.nunique()
    return machine_numbers(runs.assign(file_name=runs.file_name.where(is_whole)), by_file_name=True)


def _mix(runs: pd.DataFrame, weights: pd.Series, remarks: list[str]) -> pd.DataFrame:
    machines = _machines(runs)
    table = runs.groupby(machines).first()
    means = runs.value.groupby([machines, runs.workload]).mean()
    _check_complete(table, means, weights.index)
    means = means.unstack()[weights.index]
    units = runs.drop_duplicates("workload").set_index("workload").loc[weights.index]
    dimensions = {unit.dimension if unit else "s" for unit in map(parse_unit, units.unit)}
    if units.seconds_per_unit.notna().all() and len(dimensions) == 1:
        unit, size, lower = units.unit.iloc[0], units.seconds_per_unit.iloc[0], True
        value = means @ (weights * units.seconds_per_unit / size)
        remarks.append("The mix is the sum of its workloads' times, each times its weight.")
    else:
        unit, size, lower = "score", np.nan, False
        exponents = weights.mask(units.lower_is_better, -weights) / weights.sum()
        value = np.exp(np.log(means / means.iloc[0]) @ exponents)
        remarks.append(
            "The mix is scored by the weighted geometric mean of its workloads' speeds, where "
            f"{table.cpu.iloc[0]} scores 1."
        )
    return table.assign(
        workload=_name(weights),
        value=value,
        unit=unit,
        lower_is_better=lower,
        seconds_per_unit=size,
    ).astype(COLUMNS)


def _check_complete(machines: pd.DataFrame, means: pd.Series, names: pd.Index) -> None:
    if (lacking := means.groupby(level=0).size() < len(names)).any():
        machine = machines.loc[lacking.idxmax()]
        absent = names.difference(means[lacking.idxmax()].index, sort=False)
        raise InputError(
            f"{machine.place}: {machine.cpu} has no run of {some_of(absent)}, which the mix needs. "
            "Measure it there under that name, or choose the workloads with --workload."
        )


def _name(weights: pd.Series) -> str:
    if len(weights) > _MOST_IN_A_NAME:
        return f"a mix of {len(weights)} workloads"
    return " + ".join(f"{weight:g} × " * (weight != 1) + name for name, weight in weights.items())
