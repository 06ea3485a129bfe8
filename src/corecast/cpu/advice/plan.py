"""Which CPUs or instances to measure a new workload on."""

import numpy as np
import pandas as pd

from corecast.cpu.advice import answers
from corecast.cpu.advice.answers import Remark
from corecast.cpu.advice.costs import with_costs
from corecast.cpu.advice.filters import Filters, plain_types
from corecast.cpu.advice.market import Market
from corecast.cpu.advice.model.planning import choose_machines
from corecast.cpu.advice.rents import price_remarks
from corecast.errors import InputError
from corecast.readers.cloud.prices.table import PRICE

MOST_PICKS = 200
_YEARS_ON_SALE = 6
_FEWEST_TARGETS = 20
USUAL_VCPUS = (2, 64)
_THRIFT = 0.1
"""An instance at ten times the price must teach a quarter more. It is rented only briefly."""
_OF_CPUS = "cpu sockets microarchitecture segment cores price_usd"
_OF_INSTANCES = f"instance provider cpu architecture vcpus memory_gb {' '.join(PRICE)}"


def plan(
    market: Market,
    count: int,
    cloud: bool,
    available: pd.DataFrame | None,
    measured: pd.DataFrame | None,
    filters: Filters,
    remarks: list[Remark],
) -> pd.DataFrame:
    """The picks, best first. They aim at the usual instances, or CPUs, that pass the `filters`."""
    if not 1 <= count <= MOST_PICKS:
        raise InputError(f"Cannot plan {count} measurements. Ask for 1 to {MOST_PICKS}.")
    rows = np.flatnonzero(market.table["candidate"] & (market.is_instance == cloud))
    targets = filters.apply(with_costs(market.whole_machines(rows, [1]), market.newest), remarks)
    targets, offered = (
        _to_rent(targets, filters, count) if cloud else _to_buy(market, targets, filters, count)
    )
    if available is not None:
        offered = with_costs(available, market.newest)
        if filters != Filters():
            remarks += [answers.FiltersAim()] * (not cloud)
        elif len(offered) >= _FEWEST_TARGETS and not cloud:
            # A long list shows what kind of CPUs its owner cares about.
            targets = offered
    done = offered[:0] if measured is None else measured
    pool, known, wanted = map(market.design, (offered, done, targets))
    picks = choose_machines(market.fits, pool, known, wanted, count, _rents(offered) ** _THRIFT)
    if len(picks) < count:
        remarks.append(answers.NoneLeft(cloud))
    table = offered.iloc[[row for row, _ in picks]].reset_index(drop=True)
    table = table.assign(
        order=table.index + 1, uncertainty_left=[sd / picks[0][1] for _, sd in picks]
    )
    rented = offered["instance"].notna()
    if rented.any():
        hourly = table["price_usd_per_hour"][table["instance"].notna()]
        remarks.append(answers.PlanCost(hourly.sum(), hourly.isna().sum()))
        remarks += price_remarks(table, decide=False)
    own = f"{_OF_INSTANCES * bool(rented.any())} {_OF_CPUS * (not rented.all())}"
    shown = f"order {own} uncertainty_left"
    return table.astype({"sockets": int, "cores": "Int64", "vcpus": "Int64"})[
        list(dict.fromkeys(shown.split()))
    ]


def _to_buy(
    market: Market, targets: pd.DataFrame, filters: Filters, count: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The CPUs that may still be on sale, and those of them that one can get hold of."""
    on_sale = targets["launch_year"] >= targets["launch_year"].max() - _YEARS_ON_SALE
    if filters.since is None and on_sale.any():
        targets = targets[on_sale]
    # Aiming at CPUs that nobody has benchmarked would spend the picks on them, not the workload.
    if (benchmarked := market.benchmarked(targets["row"])).sum() >= _FEWEST_TARGETS:
        targets = targets[benchmarked]
    samples = pd.Series(market.samples[targets["row"]], targets.index)
    common = samples >= samples.groupby(targets["segment"].fillna("")).transform("quantile", 0.75)
    common &= targets["segment"] != "embedded"
    return targets, targets[common] if common.sum() >= max(_FEWEST_TARGETS, 2 * count) else targets


def _to_rent(
    targets: pd.DataFrame, filters: Filters, count: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The plain types of the usual sizes, and those of them that have a price."""
    targets = plain_types(targets, filters, [])
    if filters.vcpus is None and (usual := targets["vcpus"].between(*USUAL_VCPUS)).any():
        targets = targets[usual]
    return targets, targets.dropna(subset="price") if targets["price"].count() >= count else targets


def _rents(offered: pd.DataFrame) -> np.ndarray:
    """An instance's goes by its size, where nothing else says. A CPU at hand costs the least."""
    hourly = offered["price_usd_per_hour"]
    per_vcpu = (hourly / offered["vcpus"]).median()
    hourly = hourly.fillna(offered["vcpus"] * (per_vcpu if per_vcpu > 0 else 1))
    return hourly.fillna(hourly.min()).fillna(1).to_numpy(float)
