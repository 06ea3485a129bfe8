"""A benchmark's result on a CPU whose siblings have run it, by the study's Gaussian processes.

The market's model shares each CPU's traits among hundreds of workloads, so the crowd's noisy scores
blur what a suite with run rules shows. Among siblings, a process on specifications has half its
error. Elsewhere the process only extrapolates, and the model knows more.
"""

import numpy as np
import pandas as pd

from corecast.cpu.advice.market import Market
from corecast.cpu.models.gaussian.suite import SuiteGP, alike_workloads

_FEWEST_SIBLINGS = 3
"""CPUs of one design and segment, and likewise of one socket count."""
_FEWEST_CPUS, _MOST_MACHINES = 20, 1200
"""With fewer, intervals cannot be calibrated. With more, a command would wait for the inversion."""
_SAMPLE_SIZE = 600
_GROSS, _GROSS_MEDIANS = 0.3, 6
"""A result is wrong if it is off by this in the log, plus so many of its workload's median miss."""
_FEW_WORKLOADS = 4
"""A suite with no more has time for a kernel for each, which is a little more exact."""
_ONE_RUN = 1.25
"""The variance of one more run, over that of the medians to which a process is calibrated."""


def processes_of(market: Market, suite: str) -> list[SuiteGP]:
    """Of log runtime, with one process in each. Their workloads are the market's columns."""
    if suite not in market.processes:
        rows = _training_rows(market, suite)
        columns = np.unique(rows["workload"]).tolist()
        groups = alike_workloads(rows) if len(columns) > _FEW_WORKLOADS else np.c_[columns]
        market.processes[suite] = [
            SuiteGP.fit(own, -own["log_speed"].to_numpy(), _SAMPLE_SIZE, seed=0)
            for own in (rows[rows["workload"].isin(group)] for group in groups)
        ]
    return market.processes[suite]


def from_siblings(market: Market, machines: pd.DataFrame, columns: np.ndarray) -> np.ndarray:
    """[2, machines, workloads]: the log speed of these whole machines and the variance of a run.
    They are NaN where too few siblings have results."""
    found, place = np.full((2, len(machines), len(columns)), np.nan), pd.Index(columns)
    for suite in market.workloads["suite"][columns].unique():
        for process in processes_of(market, suite):
            at = place.get_indexer(process.workloads)
            if (at < 0).all():
                continue
            is_parallel = market.workloads["parallel"][process.workloads[0]]
            asked = machines if is_parallel else market.machines(machines["row"].to_numpy())
            if len(rows := np.flatnonzero(_has_siblings(market, asked, process))):
                runtime, variance = (of[:, at >= 0] for of in process.predict(asked.iloc[rows]))
                found[:, rows[:, None], at[at >= 0]] = -runtime, _ONE_RUN * variance
    return found


def _training_rows(market: Market, suite: str) -> pd.DataFrame:
    """Real programs' results are too noisy to stand alone, and those that ran on instances must
    stay comparable with them."""
    workloads, results = market.workloads, market.results
    columns = workloads.index[(workloads["suite"] == suite) & workloads["kind"].isna()]
    rented = results["column"][market.is_instance[results["row"]]].unique()
    results = results[results["column"].isin(columns.difference(rented))].reset_index(drop=True)
    # A Gaussian process would follow the gross errors that the robust model has seen through.
    off = results["residual"].abs()
    usual = off.groupby(results["column"]).transform("median")
    results = results[off < _GROSS + _GROSS_MEDIANS * usual].reset_index(drop=True)
    rows = market.machines(results["row"].to_numpy(), results).assign(
        workload=results["column"],
        parallel=workloads["parallel"].to_numpy()[results["column"]],
        submissions=results["samples"],
        log_speed=results["log_speed"],
    )
    rows = rows[_has_all_cores(rows)]
    # A run without second threads is needed only where there is none with them.
    rows = rows.sort_values("enabled_threads", kind="stable")
    rows = rows.drop_duplicates(["workload", "row", "sockets"], keep="last")
    cpus = rows.groupby("workload")["row"]
    return rows[
        (cpus.transform("nunique") >= _FEWEST_CPUS) & (cpus.transform("size") <= _MOST_MACHINES)
    ]


def _has_siblings(market: Market, machines: pd.DataFrame, process: SuiteGP) -> np.ndarray:
    """A CPU of a new design has those of its predecessor, and one without a segment any."""
    own = market.results[market.results["column"] == process.workloads[0]]
    ran = market.machines(own["row"].to_numpy(), own)
    ran = ran[_has_all_cores(ran)].drop_duplicates(["row", "sockets"])
    cpus, designs = ran.drop_duplicates("row"), market.products.design

    def same(name: str, among: pd.DataFrame) -> np.ndarray:
        return machines[name].to_numpy()[:, None] == among[name].to_numpy()

    alike = same("segment", cpus) | machines[["segment"]].isna().to_numpy()
    alike &= designs[machines["product"]][:, None] == designs[cpus["product"]]
    fewest = np.minimum(alike.sum(axis=1), same("sockets", ran).sum(axis=1))
    described = machines["instance"].isna() & machines[["cores", "turbo_ghz"]].notna().all(axis=1)
    return (fewest >= _FEWEST_SIBLINGS) & described.to_numpy()


def _has_all_cores(machines: pd.DataFrame) -> pd.Series:
    return machines["enabled_cores"] == machines["cores"] * machines["sockets"]
