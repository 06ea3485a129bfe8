"""Which CPUs to measure a new workload on."""

import numpy as np
import pandas as pd

from corecast.cpu.advice.advisor import Advisor, whole_machines
from corecast.cpu.advice.filters import Filters
from corecast.cpu.models.gaussian.planning import choose_machines
from corecast.errors import InputError

MOST_PICKS = 200
_YEARS_ON_SALE = 6
_FEWEST_TARGETS = 20


def plan(
    advisor: Advisor,
    count: int,
    available: pd.DataFrame | None,
    measured: pd.DataFrame | None,
    filters: Filters,
    remarks: list[str],
) -> pd.DataFrame:
    """The picks, best first. They aim at the CPUs that pass `filters` and may still be on sale."""
    if not 1 <= count <= MOST_PICKS:
        raise InputError(f"Cannot plan {count} measurements. Ask for 1 to {MOST_PICKS}.")
    offered = filters.apply(whole_machines(advisor.cpus, [1]), remarks)
    on_sale = offered["launch_year"] >= offered["launch_year"].max() - _YEARS_ON_SALE
    if filters.since is None and on_sale.any():
        offered = offered[on_sale]
    # Aiming at CPUs that nobody has benchmarked would spend the picks on them, not the workload.
    benchmarked = advisor.evidence(offered) == "benchmarked"
    targets = offered[benchmarked] if benchmarked.sum() >= _FEWEST_TARGETS else offered
    if available is not None:
        offered = available
        if filters != Filters():
            remarks.append(
                "The filters say which CPUs to learn about. Any available one may teach."
            )
    groups = [offered, offered[:0] if measured is None else measured, targets]
    machines = pd.concat(groups, ignore_index=True)
    rows = np.split(np.arange(len(machines)), np.cumsum([len(group) for group in groups[:2]]))
    prior = advisor.knowledge.prior.components
    picks = choose_machines(prior, advisor.profiles(machines), rows[0], rows[1], rows[2], count)
    if len(picks) < count:
        remarks.append(f"Only {len(picks)} CPUs are left to measure.")
    table = machines.iloc[[row for row, _ in picks]].reset_index(drop=True)
    left = [sd / picks[0][1] for _, sd in picks]
    table = table.assign(order=table.index + 1, uncertainty_left=left)
    shown = [
        "order",
        "cpu",
        "sockets",
        "microarchitecture",
        "segment",
        "cores",
        "price_usd",
        "uncertainty_left",
    ]
    return table[shown].astype({"sockets": int, "cores": "Int64"})
