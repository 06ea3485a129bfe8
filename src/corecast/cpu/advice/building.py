"""A market from the data stage's tables: its offers, its workloads, and their fitted model."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from corecast.cpu.advice.host_lessons import with_lessons_of_hosts
from corecast.cpu.advice.machines import SIZE
from corecast.cpu.advice.market import KEY, OFFERS, RESULTS, WORKLOADS, Market
from corecast.cpu.advice.model.data import Results, Roles
from corecast.cpu.advice.model.fit import fit
from corecast.cpu.advice.products import Space, product_numbers
from corecast.cpu.advice.size_quirks import with_quirks_of_sizes
from corecast.cpu.data.instance_prices import with_region_codes
from corecast.cpu.data.market import never_for_sale
from corecast.cpu.data.programs import programs
from corecast.readers.cloud.prices.table import ON_DEMAND, PRICES
from corecast.tables import conform, stack

_SAME_TEST = {"Score (single-core)": "Single-Core", "Score (multi-core)": "Multi-Core"}
"""Geekbench's totals on instances, as its chart of CPUs calls them."""
_PASSMARK = ("Single Thread", "CPU Mark")
_THROUGHPUT = r"_r$|_rate$|^stress-ng-sweep$|^llm-\d+b-generation$"
_STREAMS = ("memory-read", "memory-write", "stream", "519.lbm_r", "549.fotonik3d_r", "fp_rate")
_BENCHMARKS_A_SUITE, _PROGRAMS_A_FAMILY = 6, 4
"""Workloads of one tool share its runs and its code, so together they count as at most so many."""
_HALF_WEIGHT_PRODUCTS = 50
"""A workload that ran on so few is fitted loosely, and has half the prior weight."""
_RECENT_YEARS, _RECENT_GAIN = 4, 1
"""Buyers ask about today's CPUs, so a workload that ran only on those has twice the weight."""


def market_of(
    catalog: pd.DataFrame,
    suites: Sequence[pd.DataFrame],
    instances: pd.DataFrame | None = None,
    instance_results: pd.DataFrame | None = None,
    prices: pd.DataFrame | None = None,
) -> Market:
    """The `catalog` need not have all CPUs that the `suites` describe."""
    rows = pd.concat(suites, ignore_index=True)
    cpus = _cpus(catalog, suites, rows)
    results = _of_cpus(rows, pd.Index(cpus["cpu"]))
    if instances is None or instance_results is None:
        return fitted(cpus, results)
    keys = ["provider", "instance"]
    scores = instance_results.merge(instances[keys].assign(row=range(len(instances))))
    scores = scores.assign(log_speed=np.log(scores["score"]), samples=1.0)
    # Commands know an instance by its name alone, which two providers may share.
    shared = instances["instance"].duplicated(keep=False)
    names = instances["instance"].mask(shared, instances["provider"] + ":" + instances["instance"])
    if prices is not None:
        prices = prices.merge(instances[keys].assign(name=names))
        prices["instance"] = prices["name"]
    return with_instances(cpus, results, instances.assign(instance=names), scores, prices)


def with_instances(
    cpus: pd.DataFrame,
    results: pd.DataFrame,
    instances: pd.DataFrame,
    scores: pd.DataFrame,
    prices: pd.DataFrame | None = None,
) -> Market:
    """The `row` of the instances' `scores` counts from the first instance. Without `prices`, they
    have only those in their own columns."""
    instances = with_region_codes(instances).assign(
        cores=instances["cores"].fillna(instances["vcpus"]),
        threads=instances["vcpus"],
        max_sockets=1,
        candidate=True,
        in_catalog=True,
        price_kind=instances["price_usd_per_hour"].notna().map({True: ON_DEMAND, False: None}),
    )
    own = instances.iloc[scores["row"]].set_axis(scores.index)
    threads = scores.reindex(columns=["threads"])["threads"].fillna(own["threads"])
    scores = scores.assign(
        row=scores["row"] + len(cpus),
        unit="score",
        sockets=1.0,
        enabled_cores=np.minimum(own["cores"], threads),
        enabled_threads=threads,
    )
    # A test that ran on CPUs too is one workload, and ties the two kinds of machine together.
    tests = results.drop_duplicates(KEY)[KEY].drop_duplicates(KEY[1:]).set_index(KEY[1:])["suite"]
    renamed = scores.assign(workload=scores["workload"].replace(_SAME_TEST))
    suite = renamed[KEY[1:]].join(tests, on=KEY[1:])["suite"]
    scores = scores.assign(
        suite=suite.fillna(scores["suite"]),
        workload=renamed["workload"].where(suite.notna(), scores["workload"]),
    )
    market = fitted(stack([cpus, instances], OFFERS), pd.concat([results, scores[results.columns]]))
    prices = instances.dropna(subset="price_usd_per_hour") if prices is None else prices
    return replace(market, prices=conform(prices, PRICES))


def without(market: Market, hidden: pd.Series) -> Market:
    """Fitted anew, as if the workloads that are `hidden` had never been published."""
    kept = market.results[~hidden.to_numpy()[market.results["column"]]]
    refitted = fitted(market.table, kept.join(market.workloads[KEY], on="column"))
    return replace(refitted, prices=market.prices)


def fitted(table: pd.DataFrame, results: pd.DataFrame) -> Market:
    """`results` has each workload's `KEY`, and those columns of RESULTS that describe a result."""
    table = conform(table, OFFERS)
    table["memory_gb"] = table["memory_gb"].mask(table["instance"].isna())  # else of some one run
    table["product"] = product_numbers(table)
    results = results.assign(column=results.groupby(KEY).ngroup()).reset_index(drop=True)
    results["product"] = table["product"].to_numpy()[results["row"]]
    space = Space.of(table, results["row"].unique())
    prior = space.prior()
    workloads, roles = _workloads(results, space.table["launch_year"].to_numpy(float))
    # Instances that differ only in memory or disks are repeats of one machine.
    machine = results.groupby(["product", *SIZE], dropna=False, sort=False).ngroup()
    machines = results[~machine.duplicated()]
    product = machines["product"].to_numpy()
    sizes = prior.sizes(product, machines[SIZE].to_numpy(float))
    repeats = results.groupby(["column", machine.rename("machine")])
    merged = repeats.agg(
        log_speed=("log_speed", "median"), samples=("samples", "sum")
    ).reset_index()
    of = product[merged["machine"]]
    merged = merged.iloc[np.lexsort([of, prior.line[of], merged["column"]])]
    data = Results(*(merged[name].to_numpy() for name in merged))
    products, fits, moves = fit(prior, space.basis(), product, sizes, data, roles)
    x, k = products.features(product, sizes), results["column"].to_numpy()
    fitted_speed = (x @ fits.theta.T)[machine, k] + fits.intercept[k]
    results["residual"] = results["log_speed"] - fitted_speed
    table["quirk"], fits = with_quirks_of_sizes(table, results, products, fits)
    untested = np.setdiff1d(np.flatnonzero(space.table["instance"].isna()), space.tested)
    products = space.extrapolated(products, untested)
    names = space.table["cpu"].to_numpy(str)
    products, fits = with_lessons_of_hosts(names, results, products, fits)
    return Market(
        table, conform(workloads, WORKLOADS), conform(results, RESULTS), products, fits, moves
    )


def _cpus(
    catalog: pd.DataFrame, suites: Sequence[pd.DataFrame], rows: pd.DataFrame
) -> pd.DataFrame:
    cpus = stack([catalog, *(suite.drop_duplicates("cpu") for suite in suites)], OFFERS)
    # A suite whose runs all had a CPU's second threads off does not know of them.
    cpus = cpus.assign(**cpus.groupby("cpu")[["threads", "hyper_threading"]].transform("max"))
    cpus = cpus.groupby("cpu", as_index=False).first()
    seen = cpus["cpu"].map(rows.groupby("cpu")["sockets"].max())
    # A CPU that only its results describe is on offer, unless its name says otherwise.
    unsold = cpus["cpu"].str.contains(" masked CPU ") | never_for_sale(cpus["cpu"])
    return cpus.assign(
        max_sockets=cpus["max_sockets"].fillna(seen).fillna(1),
        candidate=cpus["candidate"].astype("boolean").fillna(~unsold).astype(bool),
    )


def _of_cpus(rows: pd.DataFrame, cpus: pd.Index) -> pd.DataFrame:
    """The median submission over memory sizes and clocks.

    A single-thread benchmark sees no machine size.
    """
    sized = rows["parallel"] | rows["workload"].isin(programs()["program"])
    rows = rows.assign(
        **rows[SIZE].where(sized),
        row=cpus.get_indexer(rows["cpu"]),
        log_speed=-np.log(rows["runtime"]),
    )
    keys = [*KEY, "row", *SIZE]
    rows = rows.sort_values("log_speed", kind="stable")
    counts = rows.groupby(keys, dropna=False)["submissions"]
    rows = rows.assign(samples=counts.transform("sum"), through=counts.cumsum())
    half = rows["samples"] / 2
    middle = rows[(rows["through"] >= half) & (rows["through"] - rows["submissions"] <= half)]
    groups = middle.groupby(keys, dropna=False, as_index=False)
    return groups.agg(log_speed=("log_speed", "mean"), samples=("samples", "first"))


def _workloads(results: pd.DataFrame, launches: np.ndarray) -> tuple[pd.DataFrame, Roles]:
    recent = launches >= np.nanmax(launches, initial=0) - _RECENT_YEARS
    ran = results.drop_duplicates(["column", "product"])
    workloads = results.groupby(KEY).size().reset_index(name="machines")
    described = programs().rename(columns={"program": "workload"})
    workloads = workloads.merge(described.drop(columns=["parallel", "held_out"]), how="left")
    seen, is_program = np.bincount(ran["column"]), workloads["kind"].notna()
    tool = (workloads["family"] + workloads["kind"]).where(
        is_program, "suite " + workloads["suite"]
    )
    most = np.where(is_program, _PROGRAMS_A_FAMILY, _BENCHMARKS_A_SUITE)
    share = (most / tool.groupby(tool).transform("size")).clip(upper=1).to_numpy()
    weight = share * seen / (seen + _HALF_WEIGHT_PRODUCTS)
    weight *= 1 + _RECENT_GAIN * np.bincount(ran["column"], recent[ran["product"]]) / seen
    # PassMark's totals win a near tie with their own subtests.
    cover = seen * np.where(workloads["workload"].isin(_PASSMARK), 1.2, 1)
    is_marker = workloads.index.isin(pd.Series(cover).groupby(workloads["parallel"]).idxmax())
    is_throughput = workloads["workload"].str.contains(_THROUGHPUT) & workloads["parallel"]
    kinds = (
        workloads["parallel"].to_numpy(),
        is_throughput.to_numpy(),
        workloads["workload"].isin(_STREAMS).to_numpy(),
    )
    return workloads.assign(marker=is_marker), Roles(
        weight, is_marker, np.where(is_marker, 1, share), *kinds
    )
