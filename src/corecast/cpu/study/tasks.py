"""A task is one case on one suite, with the suite to learn from. Which splits does it get?"""

from typing import Any

import pandas as pd

from corecast.cpu.study import BY_WORKLOAD
from corecast.cpu.study.splits import Skip, Split, Splitter
from corecast.tables import Schema

TASK: Schema = {"case": str, "suite": str, "trained_on": str}
SKIPPED: Schema = {**TASK, "group": str, "n_measured": int, "reason": str}


def draw_splits(
    case: str, splitter: Splitter, trained_on: pd.DataFrame, **draws: Any
) -> list[Split | Skip]:
    suite = splitter.measurements
    if case == "new_workload" and suite["workload"].nunique() < 2:
        return [Skip("the suite has no other workload to learn from")]
    if case == "cross_suite" and on_reference_of(suite, trained_on) is None:
        reference = suite.loc[suite["reference"], "cpu"].iloc[0]
        return [
            Skip(
                f"the suites share no reference CPU: {trained_on['suite'].iloc[0]} has no result "
                f"for {reference}. Give both suites a reference that both have"
            )
        ]
    return list(getattr(splitter, "new_workload" if case in BY_WORKLOAD else case)(**draws))


def on_reference_of(target: pd.DataFrame, source: pd.DataFrame) -> pd.DataFrame | None:
    """`source` relative to the reference CPU of `target`, or None if it lacks that CPU."""
    wanted = target[target["reference"]].iloc[0]
    rows = source[source["cpu"] == wanted["cpu"]]
    if rows.empty:
        return None
    if rows["reference"].any():
        rows = rows[rows["reference"]]
    else:
        best = rows.groupby("configuration")["submissions"].agg(["size", "sum"])
        rows = rows[rows["configuration"] == best.sort_values(["size", "sum"]).index[-1]]
    unit = source["workload"].map(rows.set_index("workload")["runtime"])
    return source.assign(
        relative_runtime=source["runtime"] / unit - 1,
        # Two suites may use one name for different programs.
        workload=source["suite"] + ": " + source["workload"],
    )[unit.notna()]
