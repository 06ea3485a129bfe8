"""The benchmark results that a CPU has, or would get."""

import numpy as np
import pandas as pd

from corecast.cpu.advice.advisor import Advisor
from corecast.cpu.advice.machines import machines_of
from corecast.cpu.models.gaussian.block import Z90
from corecast.errors import InputError


def predict(
    advisor: Advisor, cpus: pd.DataFrame, suite: str | None, sockets: int, remarks: list[str]
) -> pd.DataFrame:
    """A row for each row of specifications and each workload."""
    workloads = advisor.knowledge.workloads
    if suite is not None and suite not in set(workloads["suite"]):
        known = ", ".join(sorted(set(workloads["suite"])))
        raise InputError(f"These results have no suite '{suite}'. Choose from: {known}.")
    if len(small := cpus[cpus["max_sockets"] < sockets]):
        name, most = small.iloc[0][["cpu", "max_sockets"]]
        raise InputError(f"{name} is known to fit only {most:.0f} socket(s). Ask for fewer.")
    machines = machines_of(cpus, sockets)
    mean, variance = advisor.knowledge.estimates(machines)
    observed = advisor.knowledge.observed(machines)
    centre = np.where(np.isnan(observed), mean, observed).ravel()
    log_runtime = centre[:, None] + np.outer(np.sqrt(variance.ravel()), [0, -Z90, Z90])

    table = machines[["cpu", "sockets"]].merge(
        workloads[["suite", "workload", "unit"]], how="cross"
    )
    table[["estimate", "low", "high"]] = in_unit(log_runtime, (table["unit"] == "score").to_numpy())
    table["kind"] = np.where(np.isnan(observed.ravel()), "estimated", "measured")
    table["order"] = np.repeat(np.arange(len(machines)), len(workloads))
    for name in cpus["cpu"][advisor.evidence(cpus) == "unseen generation"]:
        remarks.append(f"{name}: no CPU of its generation was benchmarked, so intervals are wide.")
    table = table if suite is None else table[table["suite"] == suite]
    table = table.sort_values(["order", "suite", "workload"]).drop(columns="order")
    return table.astype({"sockets": int}).reset_index(drop=True)


def in_unit(log_runtime: np.ndarray, is_score: np.ndarray | bool) -> np.ndarray:
    """Columns estimate, low and high of log runtime, as seconds or as scores."""
    scores = np.exp(-log_runtime[:, [0, 2, 1]])
    return np.where(np.reshape(is_score, (-1, 1)), scores, np.exp(log_runtime))
