"""The real programs of the OpenBenchmarking suite, and what kind of work each does."""

from functools import cache

import pandas as pd

from corecast.facts import facts


@cache
def programs() -> pd.DataFrame:
    """`program, family, kind, parallel, description`, one row for each workload's name.

    Programs of one family share code or a purpose, so an evaluation must hide them together.
    The kind `synthetic` marks micro-benchmarks. Callers share the table, and must not change it.
    """
    table = pd.DataFrame(facts("programs.csv"))
    return table.assign(parallel=table.parallel == "yes")
