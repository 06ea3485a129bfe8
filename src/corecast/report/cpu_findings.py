"""The CPU study's findings, computed from its tables."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from corecast.cpu.advice.trials import BY_VCPU, FROM, SWEEPS, WITHIN
from corecast.cpu.study import BY_WORKLOAD
from corecast.cpu.study.suite_agreement import ALL_CORES, ONE_THREAD
from corecast.report.findings import Findings, spelled_out
from corecast.report.numbers import counted
from corecast.report.study_figures import usual_size
from corecast.tables import read_table

_CASES = {
    "new_cpu": "new CPUs",
    "new_workload": "new workload",
    "cross_suite": "new workload, from another suite",
    "next_generation": "next generation",
}
_MODELS = {
    "lr": "linear regression",
    "dnn": "a neural network",
    "gbt": "gradient-boosted trees",
    "gp": "a Gaussian process",
    "advisor": "the model behind rank and predict",
}
_MEASURED = 5
"""The number of machines at which the advice is summed up."""


def findings(results: Path) -> Findings:
    summary, distances, trials = (
        read_table(results / "cpu" / f"{name}.parquet")
        for name in ("summary", "footrule", "rank_evaluation")
    )
    best, advice = _best_models(summary), _against_baselines(trials)
    sentences = [*_of_models(best), *_of_suites(distances), *_of_advice(advice)]
    tables = {}
    if len(best):
        cells = best.assign(cell=best["model"] + best["shared_mape"].map(" {:.1%}".format))
        table = cells.groupby(["suite", "column"])["cell"].agg(", ".join).unstack()
        caption = "The model with the lowest mean absolute error, and its error over the true time"
        caption += spelled_out(_MODELS, best["model"])
        tables[caption] = table[best["column"].unique()].reset_index()
    if len(advice):
        caption = f"The median error and mean regret of rank from {_MEASURED} machines, "
        tables[caption + "beside the lowest of any baseline"] = advice
    if len(way := _from_one_machine(trials)):
        caption = "The median error of rank on instances: from one machine's sweep, after each "
        tables[caption + "machine that measure suggests, and from five random ones"] = way
    if len(decisions := _decisions(trials)):
        caption = (
            f"From {_MEASURED} instances: how often the pick meets its deadline, and its median "
        )
        caption += (
            "cost over the true cheapest, beside choosing by the price of a vCPU; and how often "
        )
        tables[caption + "the interval of a move's saving holds the truth"] = decisions
    return Findings("Which CPU?", sentences, tables)


def _best_models(summary: pd.DataFrame) -> pd.DataFrame:
    """A row for each task: its winner, and the next model's error over the winner's."""
    rows = []
    for case, title in _CASES.items():
        for _, own in summary[summary["case"] == case].groupby(["suite", "trained_on"]):
            size = usual_size(own["n_measured"])
            ranked = own[own["n_measured"] == size].sort_values("shared_mae")
            lead = ranked["shared_mae"].iloc[1:].min() / ranked["shared_mae"].iloc[0]
            column = f"{title}, on {size} CPUs" if case in BY_WORKLOAD else title
            rows.append({**ranked.iloc[0], "column": column, "lead": lead})
    return pd.DataFrame(rows)


def _of_models(best: pd.DataFrame) -> Iterator[str]:
    if best.empty:
        yield "No model could be evaluated; the report's CPU section says why."
        return
    model = best["model"].mode()[0]
    wins = best[best["model"] == model]
    named = f"{model} ({_MODELS[model]})" if model in _MODELS else model
    yield f"{named} has the lowest error in {len(wins)} of {len(best)} comparisons of the models."
    yield f"In those, it is typically off by {wins['shared_mape'].median():.1%} of the runtime."
    if wins["lead"].notna().any():
        yield f"The next best model typically has {wins['lead'].median():.2f} times that error."


def _of_suites(distances: pd.DataFrame) -> Iterator[str]:
    """On whole CPUs where there are such rows. A pair with too few CPUs has no interval."""
    pairs = distances[distances["footrule_low"].notna() & (distances["basis_a"] != ONE_THREAD)]
    if (broad := pairs["basis_a"] == ALL_CORES).any():
        pairs = pairs[broad]
    if len(pairs):
        pair = pairs.loc[pairs["footrule"].idxmax()]
        yield (
            f"{pair.suite_a} and {pair.suite_b} order {pair.cpus:,} CPUs at a footrule distance of "
            f"{pair.footrule:.2f}, where 0 is the same order and 1 the reverse."
        ) + " No other two suites with many CPUs in common disagree more." * (len(pairs) > 1)


def _against_baselines(trials: pd.DataFrame) -> pd.DataFrame:
    keys, trials = (
        ["hidden", "candidates"],
        trials[trials["n_measured"] == _MEASURED].dropna(subset="error"),
    )
    trials = trials.assign(error=trials["error_median"])
    rivals = trials[trials["method"] != "rank"].sort_values("error")
    rivals = rivals.assign(regret=rivals.groupby(keys)["regret"].transform("min"))
    rivals = rivals.drop_duplicates(keys)
    names = {"method": "baseline", "error": "baseline_error", "regret": "baseline_regret"}
    own = trials.loc[trials["method"] == "rank", [*keys, "error", "regret"]]
    return own.merge(rivals[[*keys, *names]].rename(columns=names))


def _from_one_machine(trials: pd.DataFrame) -> pd.DataFrame:
    steps = ["one_sweep_error", "one_more_error", "two_more_error", "five_random_error"]
    names = dict(zip([*SWEEPS, "all sizes"], steps, strict=True))
    own = trials[(trials["method"] == "rank") & trials["candidates"].isin(list(names))]
    table = own.pivot_table("error_median", "hidden", "candidates").rename(columns=names)
    return table.reindex(columns=steps).dropna().reset_index()


def _decisions(trials: pd.DataFrame) -> pd.DataFrame:
    def of(scope: str, method: str) -> pd.DataFrame:
        return trials[(trials["candidates"] == scope) & (trials["method"] == method)].set_index(
            "hidden"
        )

    ours, theirs = of(WITHIN, "rank"), of(WITHIN, BY_VCPU)
    columns = {"in_time": ours["in_time"], "baseline_in_time": theirs["in_time"]}
    columns |= {"median_regret": ours["median_regret"], "baseline_regret": theirs["median_regret"]}
    return pd.DataFrame(columns | {"coverage": of(FROM, "rank")["coverage"]}).reset_index()


def _of_advice(advice: pd.DataFrame) -> Iterator[str]:
    start = f"From {_MEASURED} measured machines, rank's median error"
    for row in advice[advice["candidates"] == "all"].itertuples():
        yield (
            f"{start} on {row.hidden} is {row.error:.1%}. The best baseline, {row.baseline}, has "
            f"{row.baseline_error:.1%}."
        )
    if len(groups := advice[advice["candidates"] == "all sizes"]):
        span = " to ".join(dict.fromkeys(f"{e:.1%}" for e in groups["error"].agg(["min", "max"])))
        yield (
            f"{start} on cloud instances is {span}. That beats every baseline for "
            f"{(groups['error'] < groups['baseline_error']).sum()} of "
            f"{counted(len(groups), 'group')} of programs."
        )
