"""Buying advice. docs/choosing-a-cpu.md explains the arguments."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from corecast.api import inputs
from corecast.api.inputs import Names, Runs, Table, Workloads
from corecast.cpu.advice import compare as comparing
from corecast.cpu.advice import likeness, rank_cloud
from corecast.cpu.advice import plan as planning
from corecast.cpu.advice import predict as predicting
from corecast.cpu.advice import rank as ranking
from corecast.cpu.advice.advisor import Advisor
from corecast.cpu.advice.cloud_market import CloudMarket
from corecast.cpu.advice.cpu_market import CpuMarket
from corecast.cpu.advice.filters import Filters
from corecast.cpu.advice.market import Market
from corecast.cpu.advice.measured import Measured
from corecast.cpu.advice.placing import placed
from corecast.cpu.advice.ranking import Question
from corecast.cpu.advice.user_workload import FEWEST_TO_CHECK
from corecast.errors import InputError

_NO_FILTERS = Filters()


def rank(
    measurements: Runs | None = None,
    *,
    like: str | None = None,
    workload: Workloads = None,
    by: str = "performance",
    sockets: Sequence[int] | int = (),
    filters: Filters = _NO_FILTERS,
    prices: Table | None = None,
    platform_cost: float | None = None,
    candidates: Names | None = None,
    specs: Table | None = None,
    cloud: bool = False,
    html: str | Path | None = None,
    results: str | Path | None = None,
) -> pd.DataFrame:
    """Every candidate, by `performance`, `dollar` or `watt`, for a workload that was measured, or
    is `like` some known ones, or both."""
    if measurements is None and like is None:
        raise InputError(
            "Give measurements, or say what the workload is like, as in `--like compile`. "
            "`corecast workloads` lists the words."
        )
    advisor, remarks = inputs.open_advisor(results)
    runs, label = _runs(measurements, workload, remarks)
    listed = inputs.read_names(candidates, "candidates")
    market = inputs.market_for(advisor, cloud, runs, listed)
    filters.check(cloud=isinstance(market, CloudMarket))
    counts = [int(count) for count in np.ravel(sockets)]
    _check_sockets(counts)
    if html is not None and Path(html).suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{html}: the page is HTML. Give a name that ends in .html.")
    if isinstance(market, CloudMarket) and (
        counts or specs is not None or platform_cost is not None
    ):
        raise InputError("--sockets, --specs and --platform-cost are for CPUs. Leave them out.")
    if not 0 <= (platform_cost or 0) < np.inf:
        raise InputError(f"The platform cannot cost {platform_cost}. Give 0 or more dollars.")
    released = len(market.table)
    if isinstance(market, CpuMarket) and specs is not None:
        market = inputs.with_unreleased(market, specs, remarks)
    measured = _measured(market, runs, label, like, remarks)
    market = inputs.with_prices(market, [runs, listed], prices, remarks)
    shortlist = None if listed is None else placed(market, listed, remarks)
    if shortlist is not None and specs is not None:
        new = market.machines(np.arange(released, len(market.table)))
        shortlist = pd.concat([shortlist, new], ignore_index=True)
    alike = None if like is None else likeness.like(market, like)
    question = Question(measured, alike, by, filters, shortlist, released)

    def answer(question: Question) -> pd.DataFrame:
        said = remarks.copy()
        if isinstance(market, CloudMarket):
            return _finish(rank_cloud.rank(market, question, said), advisor, said)
        return _finish(ranking.rank(market, question, counts, platform_cost, said), advisor, said)

    table = answer(question)
    if html is not None:
        from corecast.report.ranking_page import save_ranking_page

        # The page has every price, so that its reader can raise the budget too.
        unlimited = replace(question, filters=replace(filters, budget=None))
        page = table if filters.budget is None else answer(unlimited)
        page.attrs["budget"] = filters.budget
        save_ranking_page(page, html)
    return table


def compare(
    cpus: Sequence[str] | str,
    *others: str,
    like: str | None = None,
    measured: Runs | None = None,
    workload: Workloads = None,
    specs: Table | None = None,
    cloud: bool = False,
    results: str | Path | None = None,
) -> pd.DataFrame:
    """The speed of each CPU or instance over that of the first. By default on all real programs."""
    advisor, remarks = inputs.open_advisor(results)
    runs, label = _runs(measured, workload, remarks)
    names = [*([cpus] if isinstance(cpus, str) else cpus), *others]
    if len(names) < 2:
        raise InputError("Name at least two CPUs or instances to compare.")
    listed = inputs.read_names(names, "names")
    assert listed is not None
    market = inputs.market_for(advisor, cloud, listed, runs)
    if isinstance(market, CpuMarket) and specs is not None:
        market = inputs.with_unreleased(market, specs, remarks)
    alike = None if like is None else likeness.like(market, like)
    own = _measured(market, runs, label, like, remarks)
    table = comparing.compare(
        market, placed(market, listed.drop(columns="place"), remarks), own, alike, remarks
    )
    return _finish(table, advisor, remarks)


def plan(
    n: int | None = None,
    *,
    available: Names | None = None,
    measured: Names | None = None,
    filters: Filters = _NO_FILTERS,
    prices: Table | None = None,
    cloud: bool = False,
    results: str | Path | None = None,
) -> pd.DataFrame:
    """The `n` CPUs (10) or instances (5) of those `available` that teach most, beyond the ones
    already `measured`."""
    advisor, remarks = inputs.open_advisor(results)
    lists = [inputs.read_names(available, "available"), inputs.read_names(measured, "measured")]
    market = inputs.with_prices(inputs.market_for(advisor, cloud, *lists), lists, prices, remarks)
    filters.check(cloud=isinstance(market, CloudMarket))
    offered, done = (
        None if names is None else placed(market, names, remarks).drop_duplicates("configuration")
        for names in lists
    )
    if isinstance(market, CloudMarket):
        table = planning.plan_instances(
            market, 5 if n is None else n, offered, done, filters, remarks
        )
    else:
        table = planning.plan_cpus(market, 10 if n is None else n, offered, done, filters, remarks)
    return _finish(table, advisor, remarks)


def predict(
    cpus: Sequence[str] | str = (),
    *,
    specs: Table | None = None,
    suite: str | None = None,
    sockets: int = 1,
    results: str | Path | None = None,
) -> pd.DataFrame:
    """Each workload's result on the named CPUs, and on the unreleased ones in `specs`."""
    advisor, remarks = inputs.open_advisor(results)
    market = advisor.cpus
    _check_sockets([sockets])
    names = pd.DataFrame({"cpu": [cpus] if isinstance(cpus, str) else list(cpus)}, dtype=str)
    rows = placed(market, names, remarks)["row"].to_numpy(int)
    if specs is not None:
        market = inputs.with_unreleased(market, specs, remarks)
        rows = np.r_[rows, len(advisor.cpus.table) : len(market.table)]
    if not len(rows):
        raise InputError("Name a CPU, or give a table of specifications with --specs.")
    table = predicting.predict(market, pd.unique(rows), suite, sockets, remarks)
    return _finish(table, advisor, remarks)


def workloads(
    word: str | None = None, *, cloud: bool = False, results: str | Path | None = None
) -> pd.DataFrame:
    """The programs and benchmarks that `like=word` stands for; without a word, all of them."""
    advisor, remarks = inputs.open_advisor(results)
    return _finish(likeness.listing(inputs.market_for(advisor, cloud), word), advisor, remarks)


def _check_sockets(counts: Sequence[int]) -> None:
    if min(counts, default=1) < 1:
        raise InputError(f"A machine cannot have {min(counts)} sockets. Ask for 1 or more.")


def _runs(
    given: Runs | None, workload: Workloads, remarks: list[str]
) -> tuple[pd.DataFrame | None, str]:
    if given is None and workload:
        raise InputError("--workload chooses among your measurements. Without any, use --like.")
    return (None, "") if given is None else inputs.read_runs(given, workload, remarks)


def _measured(
    market: Market, runs: pd.DataFrame | None, label: str, like: str | None, remarks: list[str]
) -> Measured | None:
    return (
        None
        if runs is None
        else Measured.of(market, runs, label, 1 if like else FEWEST_TO_CHECK, remarks)
    )


def _finish(table: pd.DataFrame, advisor: Advisor, remarks: list[str]) -> pd.DataFrame:
    if advisor.synthetic:
        table["synthetic"] = True
    table.attrs["remarks"] = remarks
    return table
