"""The real programs of OpenBenchmarking and Spare Cores, and what kind of work each does."""

from functools import cache

import pandas as pd

from corecast.facts import facts


@cache
def programs() -> pd.DataFrame:
    """`program, family, kind, parallel, held_out, description`, one row for each workload's name.

    Programs of one family share code or a purpose, so an evaluation must hide them together.
    The kind `synthetic` marks micro-benchmarks. No constant of the advice was chosen on those that
    are `held_out`. Callers share the table, and must not change it.
    """
    rows = facts("programs.csv") + facts("cloud_programs.csv")
    table = pd.DataFrame(rows).drop(columns=["tool", "setting"])
    return table.assign(parallel=table.parallel == "yes", held_out=table.held_out == "yes")
