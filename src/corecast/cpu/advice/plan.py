"""Which CPUs or instances to measure a new workload on."""

import numpy as np
import pandas as pd

from corecast.cpu.advice import answers
from corecast.cpu.advice.answers import Remark
from corecast.cpu.advice.cloud_market import CloudMarket
from corecast.cpu.advice.costs import with_costs
from corecast.cpu.advice.cpu_market import CpuMarket
from corecast.cpu.advice.filters import Filters
from corecast.cpu.advice.market import Market
from corecast.cpu.advice.model.planning import choose_machines
from corecast.cpu.advice.rank_cloud import plain_types, priced
from corecast.errors import InputError

MOST_PICKS = 200
_YEARS_ON_SALE = 6
_FEWEST_TARGETS = 20
_USUAL_VCPUS = (2, 64)
_THRIFT = 0.3
"""An instance at ten times the price must teach twice as much."""


def plan_cpus(
    market: CpuMarket,
    count: int,
    available: pd.DataFrame | None,
    measured: pd.DataFrame | None,
    filters: Filters,
    remarks: list[Remark],
) -> pd.DataFrame:
    """The picks, best first. They aim at the CPUs that pass `filters` and may still be on sale."""
    every = market.whole_machines(np.flatnonzero(market.table["candidate"]), [1])
    targets = filters.apply(with_costs(every, market.newest), remarks)
    on_sale = targets["launch_year"] >= targets["launch_year"].max() - _YEARS_ON_SALE
    if filters.since is None and on_sale.any():
        targets = targets[on_sale]
    # Aiming at CPUs that nobody has benchmarked would spend the picks on them, not the workload.
    if (benchmarked := market.benchmarked(targets["row"])).sum() >= _FEWEST_TARGETS:
        targets = targets[benchmarked]
    # A pick is of use only if one can get hold of it, so rare CPUs are not offered.
    samples = pd.Series(market.samples(targets["row"]), targets.index)
    common = samples >= samples.groupby(targets["segment"].fillna("")).transform("quantile", 0.75)
    common &= targets["segment"] != "embedded"
    offered = targets[common] if common.sum() >= max(_FEWEST_TARGETS, 2 * count) else targets
    if available is not None:
        offered = with_costs(available, market.newest)
        if filters != Filters():
            remarks.append(answers.FiltersAim())
        elif len(offered) >= _FEWEST_TARGETS:
            # A long list shows what kind of CPUs its owner cares about.
            targets = offered
    table = _picks(market, count, offered, measured, targets, 1.0, remarks)
    shown = ["order", "cpu", "sockets", "microarchitecture", "segment", "cores", "price_usd"]
    return table[[*shown, "uncertainty_left"]].astype({"sockets": int, "cores": "Int64"})


def plan_instances(
    market: CloudMarket,
    count: int,
    available: pd.DataFrame | None,
    measured: pd.DataFrame | None,
    filters: Filters,
    remarks: list[Remark],
) -> pd.DataFrame:
    """The picks, best first, preferring cheap ones."""
    targets = filters.apply(priced(market.machines(np.arange(len(market.table)))), remarks)
    targets = plain_types(targets, filters, [])
    if filters.vcpus is None and (usual := targets["vcpus"].between(*_USUAL_VCPUS)).any():
        targets = targets[usual]
    offered = targets if available is None else priced(available)
    if available is None and offered["price"].count() >= count:
        offered = offered.dropna(subset="price")
    # An instance's price goes by its size, where nothing else says.
    per_vcpu = (offered["price"] / offered["vcpus"]).median()
    prices = offered["price"].fillna(offered["vcpus"] * (per_vcpu if per_vcpu > 0 else 1))
    table = _picks(market, count, offered, measured, targets, prices.to_numpy() ** _THRIFT, remarks)
    remarks.append(answers.PlanCost(table["price"].sum(), table["price"].isna().sum()))
    shown = ["order", "instance", "provider", "cpu", "architecture", "vcpus", "memory_gb"]
    return table[[*shown, "price_usd_per_hour", "uncertainty_left"]]


def _picks(
    market: Market,
    count: int,
    offered: pd.DataFrame,
    measured: pd.DataFrame | None,
    targets: pd.DataFrame,
    handicap: np.ndarray | float,
    remarks: list[Remark],
) -> pd.DataFrame:
    if not 1 <= count <= MOST_PICKS:
        raise InputError(f"Cannot plan {count} measurements. Ask for 1 to {MOST_PICKS}.")
    done = offered[:0] if measured is None else measured
    pool, known, wanted = map(market.design, (offered, done, targets))
    picks = choose_machines(market.fits, pool, known, wanted, count, handicap)
    if len(picks) < count:
        remarks.append(answers.NoneLeft(market.name != "cpu"))
    table = offered.iloc[[row for row, _ in picks]].reset_index(drop=True)
    return table.assign(
        order=table.index + 1, uncertainty_left=[sd / picks[0][1] for _, sd in picks]
    )
