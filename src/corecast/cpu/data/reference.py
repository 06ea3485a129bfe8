"""The reference machine, to whose runtimes a suite's are relative."""

import pandas as pd


def best_covered_cpu(rows: pd.DataFrame) -> str:
    """The CPU with the most workloads, and then the most results."""
    coverage = rows.groupby("cpu").workload.agg(["nunique", "size"])
    return str(coverage.sort_values(["nunique", "size"], ascending=False, kind="stable").index[0])


def relative_to(table: pd.DataFrame, cpu: str) -> pd.DataFrame:
    """With `relative_runtime`, which is missing for a workload that `cpu` never ran.

    Each workload's reference is the most typical configuration of the CPU that ran it.
    """
    own = table[table.cpu == cpu]
    by_configuration = own.groupby("configuration")
    preference = pd.DataFrame(
        {
            "one_socket": ~(own.sockets > 1),
            "whole": ~(own.enabled_cores < own.cores * own.sockets),
            "nominal": (own.mhz - own.base_ghz * 1000).abs() < 1,
            "coverage": by_configuration.workload.transform("size"),
            "threads": own.enabled_threads,
            "submissions": by_configuration.submissions.transform("sum"),
            "name": own.configuration,
        }
    )
    best_first = own.loc[preference.sort_values(list(preference), ascending=False).index]
    references = best_first.drop_duplicates("workload")
    baseline = table.workload.map(references.set_index("workload").runtime)
    return table.assign(
        relative_runtime=table.runtime / baseline - 1,
        reference_cpu=table.cpu == cpu,
        reference=table.index.isin(references.index),
    )
