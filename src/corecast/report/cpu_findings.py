"""The CPU study's findings, in sentences computed from its tables."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from corecast.cpu.study.suite_agreement import ALL_CORES, ONE_THREAD
from corecast.report.study_figures import usual_size
from corecast.tables import read_table

_TASKS = {
    "new_cpu": "new CPUs",
    "new_workload": "a new workload measured on {size} CPUs",
    "cross_suite": "a new workload learned from {source} and {size} CPUs",
    "next_generation": "a whole new generation",
}


def findings(results: Path) -> list[str]:
    summary, distances, advice = (
        read_table(results / "cpu" / f"{name}.parquet")
        for name in ("summary", "footrule", "rank_evaluation")
    )
    models = list(_best_models(summary)) or [
        "No model could be evaluated; the CPU section says why."
    ]
    return [*models, *_disagreements(distances), *_advice(advice)]


def _best_models(summary: pd.DataFrame) -> Iterator[str]:
    for suite, rows in summary.groupby("suite"):
        wins: dict[str, list[str]] = {}
        for case, task in _TASKS.items():
            for source, own in rows[rows["case"] == case].groupby("trained_on"):
                size = usual_size(own["n_measured"])
                ranked = own[own["n_measured"] == size].sort_values("shared_mae")
                best, *others = ranked.itertuples()
                rival = f" ({others[0].model} {others[0].shared_mae:.1%})" if others else ""
                named = task.format(size=size, source=source)
                true_time = f"{best.shared_mape:.1%} of the true time"
                error = f"{best.shared_mae:.1%}{rival} on {named}, or {true_time}"
                wins.setdefault(best.model, []).append(error)
        for model, errors in wins.items():
            yield f"On {suite}, {model} has the lowest mean absolute error: {'; '.join(errors)}."


def _disagreements(distances: pd.DataFrame) -> Iterator[str]:
    broad = distances[distances["basis_a"] == ALL_CORES]
    if len(broad):
        near, far = (
            broad.loc[at] for at in (broad["footrule"].idxmin(), broad["footrule"].idxmax())
        )
        yield (
            f"On all cores, footrule distances run from {near.footrule:.2f} ({near.suite_a} and "
            f"{near.suite_b}, {near.cpus:,} CPUs) to {far.footrule:.2f} ({far.suite_a} and "
            f"{far.suite_b}, {far.cpus:,} CPUs), where 0 is the same order and 1 the reverse."
        )
    for pair in distances[~distances["basis_a"].isin([ALL_CORES, ONE_THREAD])].itertuples():
        names = f"{pair.suite_a} and {pair.suite_b}"
        if pd.isna(pair.footrule_low):
            yield f"{names} share {pair.cpus} comparable CPUs, too few to compare their rankings."
        else:
            yield (
                f"{names} order their {pair.cpus} shared CPUs at a footrule distance of "
                f"{pair.footrule:.2f} (95% interval {pair.footrule_low:.2f} to "
                f"{pair.footrule_high:.2f}), where 0 is the same order and 1 the reverse."
            )


def _advice(table: pd.DataFrame) -> Iterator[str]:
    for (hidden, candidates), rows in table[table["n_measured"] == 5].groupby(
        ["hidden", "candidates"]
    ):
        own, others = rows[rows["method"] == "rank"].iloc[0], rows[rows["method"] != "rank"]
        rival = others.nsmallest(1, "error").iloc[0]
        among = "" if candidates == "all" else f", among {candidates}"
        yield (
            f"Hiding {hidden}{among}, corecast rank is off by {own['error']:.1%} after five "
            f"measurements ({rival['method']}: {rival['error']:.1%}), and its first pick loses "
            f"{own['regret']:.1%} to the true best ({rival['regret']:.1%})."
        )
