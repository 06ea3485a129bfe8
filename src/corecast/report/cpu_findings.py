"""The CPU study's findings, in sentences computed from its tables."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from corecast.report.study_figures import usual_size
from corecast.tables import read_table


def findings(results: Path) -> list[str]:
    summary, distances, advice = (
        read_table(results / "cpu" / f"{name}.parquet")
        for name in ("summary", "footrule", "rank_evaluation")
    )
    return [*_best_models(summary), *_disagreements(distances), *_advice(advice)]


def _best_models(summary: pd.DataFrame) -> Iterator[str]:
    for suite, rows in summary.groupby("suite"):
        clauses = []
        for case in ("new_cpu", "new_workload", "cross_suite", "next_generation"):
            for source, own in rows[rows["case"] == case].groupby("trained_on"):
                size = usual_size(own["n_measured"])
                best, *others = (
                    own[own["n_measured"] == size].sort_values("shared_mae").itertuples()
                )
                task = {
                    "new_cpu": "a new CPU",
                    "new_workload": f"a new workload measured on {size} CPUs",
                    "cross_suite": f"a workload measured on {size} CPUs and learned from {source}",
                    "next_generation": "a new generation",
                }[case]
                rival = f"; {others[0].model} {others[0].shared_mae:.1%}" if others else ""
                clauses.append(f"{best.model} for {task} ({best.shared_mae:.1%}{rival})")
        yield f"On {suite}, the lowest mean absolute error is that of {', '.join(clauses)}."


def _disagreements(distances: pd.DataFrame) -> Iterator[str]:
    for pair in distances.itertuples():
        names = f"{pair.suite_a} and {pair.suite_b}"
        if pair.cpus < 2:
            yield f"{names} share too few CPUs for their rankings to be compared."
        else:
            yield (
                f"{names} order their {pair.cpus} shared CPUs at a footrule distance of "
                f"{pair.footrule:.2f} (95% interval {pair.footrule_low:.2f} to "
                f"{pair.footrule_high:.2f}), where 0 is the same order and 1 the reverse."
            )


def _advice(table: pd.DataFrame) -> Iterator[str]:
    rows = table[(table["measured_on"] == "any") & (table["candidates"] == "all")]
    if len(rows):
        size = usual_size(rows["n_measured"])
        regret = rows[rows["n_measured"] == size].set_index("method")["regret"]
        yield (
            f"Given {size} measurements of a hidden workload, the first pick of `corecast rank` is "
            f"on average {regret['rank']:.1%} slower than the true best. Picking by overall score "
            f"loses {regret['overall score']:.1%}, and by clock {regret['clock']:.1%}."
        )
