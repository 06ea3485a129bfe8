"""A few machines against the first of them."""

import numpy as np
import pandas as pd

from corecast.cpu.advice.likeness import Likeness, like, mean_log_speed
from corecast.cpu.advice.market import Market
from corecast.cpu.advice.measured import Measured
from corecast.cpu.advice.user_workload import UserWorkload
from corecast.errors import InputError

MOST_COMPARED = 200
_DRAWS = 4096


def compare(
    market: Market,
    machines: pd.DataFrame,
    measured: Measured | None,
    likeness: Likeness | None,
    remarks: list[str],
) -> pd.DataFrame:
    """Ratios come from joint draws, so what two machines have in common cancels."""
    if not 2 <= len(machines) <= MOST_COMPARED:
        raise InputError(
            f"Name 2 to {MOST_COMPARED} CPUs or instances to compare, not {len(machines)}."
        )
    design = market.design(machines)
    if measured:
        workload = measured.workload(market, likeness)
        remarks += workload.describe(measured.machines[market.name])
    else:
        likeness = likeness or like(market, None)
        workload = UserWorkload.unmeasured(market, design[[0]], likeness)
    if likeness:
        remarks.append(likeness.describe())
    if workload.objection:
        remarks.insert(0, f"These measurements support no ranking: {workload.objection}.")
    draws = workload.posterior.sample(design, _DRAWS, np.random.default_rng(0))
    others = (machines["configuration"] != machines["configuration"][0]).to_numpy()
    ratios = (draws - draws[:, :1]) * others
    middle, low, high = np.quantile(ratios, [0.5, 0.05, 0.95], axis=0)
    if not measured and likeness:  # the geometric mean over the programs, as `rank` has it
        mean = mean_log_speed(market, likeness, design)
        middle = np.clip(mean - mean[0], low, high)
    table = machines[["cpu", "sockets"] if market.name == "cpu" else ["instance", "cpu"]].assign(
        relative_speed=np.exp(middle),
        low=np.exp(low),
        high=np.exp(high),
        chance_faster=np.where(others, (ratios > 0).mean(axis=0), np.nan),
        supported=not workload.objection,
    )
    return table.astype({"sockets": int}) if "sockets" in table else table
