"""A task is one case on one suite, with the suite to learn from. Which splits does it get?"""

from collections.abc import Sequence

import pandas as pd

from corecast.cpu.data.reference import relative_to
from corecast.cpu.study import ACROSS, BY_WORKLOAD
from corecast.cpu.study.splits import Skip, Split, Splitter
from corecast.tables import Schema

TASK: Schema = {"case": str, "suite": str, "trained_on": str}
SKIPPED: Schema = {**TASK, "group": str, "n_measured": int, "reason": str}


def draw_splits(
    case: str,
    suite: pd.DataFrame,
    trained_on: pd.DataFrame,
    *,
    seed: int,
    never_test: Sequence[str],
    repetitions: int,
    sizes: Sequence[int],
    test_sets: int,
) -> tuple[list[Split], list[Skip]]:
    """The splits in the order of their keys, and those that the task cannot have."""
    splitter, reference = Splitter(suite, seed, never_test), _reference_cpu(suite)
    drawn: list[Split | Skip]
    if case == "new_workload" and suite["workload"].nunique() < 2:
        drawn = [Skip("the suite has no other workload to learn from")]
    elif case == ACROSS and reference not in set(trained_on["cpu"]):
        reason = (
            f"the suites share no reference CPU: {trained_on['suite'].iloc[0]} has no result "
            f"for {reference}. Give both suites a reference that both have"
        )
        drawn = [Skip(reason)]
    elif case in BY_WORKLOAD:
        drawn = list(splitter.new_workload(repetitions, sizes, test_sets))
    elif case == "new_cpu":
        drawn = list(splitter.new_cpu(repetitions))
    else:
        drawn = list(splitter.next_generation())
    splits = sorted((one for one in drawn if isinstance(one, Split)), key=_key)
    return splits, [one for one in drawn if isinstance(one, Skip)]


def on_reference_of(target: pd.DataFrame, source: pd.DataFrame) -> pd.DataFrame:
    """The workloads of `source` that ran on the reference CPU of `target`, relative to it."""
    rows = relative_to(source, _reference_cpu(target)).dropna(subset="relative_runtime")
    # Two suites may use one name for different programs.
    return rows.assign(workload=rows["suite"] + ": " + rows["workload"])


def _reference_cpu(suite: pd.DataFrame) -> str:
    return suite.loc[suite["reference"], "cpu"].iloc[0]


def _key(split: Split) -> tuple[str | int, ...]:
    return tuple(split.key.values())
