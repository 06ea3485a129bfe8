"""Buying advice.

A *table* is a path or a DataFrame, and `results` is always the folder of the study whose advisor
answers: by default the only one under ./results, or else the public one. In each answer's `attrs`,
`remarks` has all that the command would say, and `verdict`, `understood` and `caveats` its parts.
docs/reference/outputs.md explains the columns.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from corecast.api import inputs
from corecast.api.arguments import checked
from corecast.api.inputs import Names, Runs, Table, Workloads
from corecast.cpu.advice import compare as comparing
from corecast.cpu.advice import likeness, unlisted
from corecast.cpu.advice import plan as planning
from corecast.cpu.advice import predict as predicting
from corecast.cpu.advice import rank as ranking
from corecast.cpu.advice.answers import Answer
from corecast.cpu.advice.filters import Filters
from corecast.cpu.advice.fleet import fleet
from corecast.cpu.advice.leeway import leeway
from corecast.cpu.advice.months import Ownership
from corecast.cpu.advice.own_prices import with_prices
from corecast.cpu.advice.placing import placed
from corecast.cpu.advice.question import Question
from corecast.cpu.advice.rents import in_regions
from corecast.errors import InputError
from corecast.outputs import check_output
from corecast.report.advice import worded

_NO_FILTERS = Filters()


@checked
def rank(
    measurements: Runs | None = None,
    *,
    like: str | None = None,
    workload: Workloads = None,
    better: str | None = None,
    by: str | None = None,
    within: float | str | None = None,
    demand: float | None = None,
    current: Table | None = None,
    years: float | None = None,
    kwh_price: float | None = None,
    licence_per_core: float | None = None,
    sockets: Sequence[int] | int = (),
    filters: Filters = _NO_FILTERS,
    prices: Runs | None = None,
    region: Sequence[str] | str = (),
    pricing: str | None = None,
    platform_cost: float | None = None,
    candidates: Names | None = None,
    specs: Table | None = None,
    cloud: bool | None = None,
    html: str | Path | None = None,
    plot: str | Path | None = None,
    results: str | Path | None = None,
) -> pd.DataFrame:
    """Rank CPUs or cloud instances for a workload that you measured, or that is like known ones.

    Args:
        measurements: Your timings or scores: a table, or a list of files.
        like: A kind of program such as `compile`, one program, or a suite. See `workloads`.
        workload: Which of the measurements' workloads to rank for, or a dict of their weights.
            By default all count alike.
        better: `higher` or `lower`, where the measurements' heading does not say which is better.
        by: `performance`, `dollar` or `watt`. The default is `dollar` if a deadline, a demand,
            today's machine or a cost of owning is given, and else `performance`.
        within: A deadline for one run, in seconds or as a text such as `15min`.
        demand: The work to do: jobs an hour if you measured a time, and else in your rate's unit.
        current: Today's machine as `NAME` or `NAME=COUNT`, or an inventory as a table.
        years: Over how many years a bought machine is paid for. It sets CPUs beside instances.
        kwh_price: The price of electricity, in US dollars.
        licence_per_core: The yearly price of software for each physical core.
        sockets: The numbers of CPUs in a machine. By default 1, and each that you measured.
        filters: Which candidates to consider.
        prices: Tables of your own prices, or providers' lists, which beat the advisor's.
        region: Where to rent, by code or by place. By default each provider's main region.
        pricing: `on-demand`, `spot`, `1y` or `3y`.
        platform_cost: The dollars for the rest of a machine. By default it follows the socket.
        candidates: Rank only these names, given as a table, a file or a list.
        specs: A table that describes unreleased CPUs, which then become candidates.
        cloud: Whether to rank instances. By default they are ranked if you measured one.
        html: A file for an offline page in which to explore the ranking.
        plot: A PNG file for the figure of price against speed.
        results: The study whose advisor answers.

    Returns:
        A row for each candidate, the best first, with its `estimate` in your unit, the 90% interval
        from `low` to `high`, and its `chance_best`. For an inventory there is a row with the `move`
        of each of its rows instead, and `attrs["total"]` has the sums.

    Raises:
        InputError: If a table cannot be read, a name is unknown or ambiguous, the arguments do not
            fit together, no candidate is left, or there is no advisor.
    """
    if measurements is None and like is None:
        raise InputError(
            "Give measurements, or say what the workload is like, as in `--like compile`. "
            "`corecast workloads` lists the words."
        )
    check_output(html, "the page is HTML", ".html", ".htm")
    check_output(plot, "the plot is a PNG", ".png")
    market, remarks = inputs.open_market(results)
    runs, listed = inputs.read_runs(measurements), inputs.read_names(candidates, "candidates")
    today, is_inventory = inputs.read_current(current, remarks)
    market = inputs.with_generations_in(market, runs, remarks)
    offers = inputs.read_prices(prices, remarks)
    market = unlisted.with_unlisted(market, runs, [*today, *offers])
    rented = inputs.is_about_instances(market, cloud, listed, today, runs)
    stated = {"years": years, "kwh_price": kwh_price, "licence_per_core": licence_per_core}
    costs = {name: float(value) for name, value in stated.items() if value is not None}
    by_month, also_cpus = bool(costs or today or demand is not None), rented and years is not None
    chosen_by = by
    by = by or ("dollar" if by_month or within is not None else "performance")
    _check_goals(by, demand, bool(today) and is_inventory, html or plot)
    if demand is not None and today and today[0].table["count"].notna().any():
        raise InputError("A count and --demand both say how much work there is. Leave one out.")
    filters.check(rented, also_cpus)
    is_renting = rented or inputs.is_about_instances(market, None, today)
    terms = inputs.terms(region, pricing, is_renting)
    counts = [int(count) for count in np.ravel(sockets)]
    _check_sockets(counts)
    if (
        rented
        and not also_cpus
        and (counts or platform_cost is not None or (specs is not None and not listed))
    ):
        raise InputError(
            "--sockets, --specs and --platform-cost are for CPUs. Drop them, or add --no-cloud."
        )
    if not 0 <= (platform_cost or 0) < np.inf:
        raise InputError(f"The platform cannot cost {platform_cost}. Give 0 or more dollars.")
    released = len(market.table)
    if specs is not None:
        market = inputs.with_unreleased(market, specs, remarks)
    strangers = None
    measured = inputs.measured(market, runs, workload, better, not like, remarks)
    market = with_prices(market, [*runs, *listed, *offers], rented, terms, remarks)
    if not listed:
        market = in_regions(market, terms, filters, remarks)
    if measured:
        measured = replace(measured, machines=market.repriced(measured.machines))
        measured, strangers = unlisted.apart(market, measured, not like, remarks)
    shortlist = inputs.machines(market, listed, cloud, remarks)
    if shortlist is not None and specs is not None:
        new = market.machines(np.arange(released, len(market.table))).assign(sized=False)
        shortlist = pd.concat([shortlist, new], ignore_index=True)
    alike = None if like is None else likeness.like(market, like)
    question = Question(
        measured,
        alike,
        cloud=rented,
        shortlist=shortlist,
        by=by,
        filters=filters,
        sockets=counts,
        platform_usd=platform_cost,
        released=released,
        unlisted=strangers,
        within=inputs.seconds(within),
        demand=demand,
        current=inputs.current_machines(market, today[0], remarks) if today else None,
        ownership=Ownership(**costs),
        by_month=by_month,
        also_cpus=also_cpus,
        terms=terms,
    )
    if today and is_inventory:
        return worded(fleet(market, question, remarks))

    answer = ranking.rank(market, question, remarks.copy())
    table = worded(answer)
    if plot is not None:
        from corecast.report.price_figure import save_price_figure

        save_price_figure(table, Path(plot), answer.within and answer.within / answer.unit.seconds)
    if html is not None:
        from corecast.report.ranking_page import save_ranking_page

        named = [source.label for source in (*runs, *listed, *today, *offers)]
        named += [str(specs)] * isinstance(specs, str | Path)
        save_ranking_page(answer, leeway(market, question, chosen_by, remarks), html, named)
    return table


@checked
def compare(
    cpus: Sequence[str] | str,
    *others: str,
    like: str | None = None,
    measured: Runs | None = None,
    workload: Workloads = None,
    better: str | None = None,
    specs: Table | None = None,
    cloud: bool | None = None,
    results: str | Path | None = None,
) -> pd.DataFrame:
    """Compare the speed of CPUs or instances with that of the first one.

    Args:
        cpus: The names in a list, or the first one. `2x EPYC 7763` is a machine with two sockets.
        others: Further names.
        like: The programs to compare on, as for `rank`. By default they are all real programs.
        measured: Your own measurements, to compare on your workload.
        workload: Which of the measurements' workloads to compare on, as for `rank`.
        better: `higher` or `lower`, where the measurements' heading does not say which is better.
        specs: A table that describes unreleased CPUs, which may then be named.
        cloud: Whether a CPU's name stands for an instance that runs on it.
        results: The study whose advisor answers.

    Returns:
        A row for each name, with its `relative_speed`, the 90% interval from `low` to `high`, and
        its `chance_faster` than the first.

    Raises:
        InputError: If there are fewer than two names, one is unknown or ambiguous, a table cannot
            be read, or there is no advisor.
    """
    market, remarks = inputs.open_market(results)
    runs = inputs.read_runs(measured)
    market = inputs.with_generations_in(market, runs, remarks)
    names = [*([cpus] if isinstance(cpus, str) else cpus), *others]
    if len(names) < 2:
        raise InputError("Name at least two CPUs or instances to compare.")
    listed = inputs.read_names(names, "names")
    inputs.is_about_instances(market, cloud)
    if specs is not None:
        market = inputs.with_unreleased(market, specs, remarks)
    alike = None if like is None else likeness.like(market, like)
    own = inputs.measured(market, runs, workload, better, False, remarks)
    machines = placed(market, listed[0].runs.drop(columns="file"), remarks, bool(cloud))
    return worded(comparing.compare(market, machines, own, alike, remarks))


@checked
def plan(
    n: int | None = None,
    *,
    available: Names | None = None,
    measured: Names | None = None,
    filters: Filters = _NO_FILTERS,
    prices: Runs | None = None,
    region: Sequence[str] | str = (),
    pricing: str | None = None,
    cloud: bool | None = None,
    results: str | Path | None = None,
) -> pd.DataFrame:
    """Choose the machines whose measurement would teach most about all the others.

    Args:
        n: How many to choose: by default 10 CPUs or 5 instances.
        available: The machines to choose among, as a table, a file or a list of names.
        measured: Those that you have measured already, alike.
        filters: The machines that you want to learn about.
        prices: Tables of your own prices, or providers' lists. Cheaper instances are preferred.
        region: Where to rent, as for `rank`.
        pricing: `on-demand`, `spot`, `1y` or `3y`.
        cloud: Whether to choose instances. By default they are chosen if a list names one.
        results: The study whose advisor answers.

    Returns:
        A row for each pick, in order, with the `uncertainty_left` once it is measured.

    Raises:
        InputError: If a name is unknown, no machine is left to choose, or there is no advisor.
    """
    market, remarks = inputs.open_market(results)
    lists = [inputs.read_names(available, "available"), inputs.read_names(measured, "measured")]
    market = inputs.with_generations_in(market, lists[1], remarks)
    rented = inputs.is_about_instances(market, cloud, *lists)
    offers = inputs.read_prices(prices, remarks)
    filters.check(rented)
    terms = inputs.terms(region, pricing, rented)
    market = with_prices(market, [*lists[0], *lists[1], *offers], rented, terms, remarks)
    market = in_regions(market, terms, filters, remarks)
    offered, done = (
        None if found is None else found.drop_duplicates("configuration")
        for found in (inputs.machines(market, names, None, remarks) for names in lists)
    )
    count = (5 if rented else 10) if n is None else n
    table = planning.plan(market, count, rented, offered, done, filters, remarks)
    return worded(Answer(table, remarks))


@checked
def predict(
    cpus: Sequence[str] | str = (),
    *,
    specs: Table | None = None,
    suite: str | None = None,
    sockets: int = 1,
    results: str | Path | None = None,
) -> pd.DataFrame:
    """Give each benchmark's and program's published or estimated result on some machines.

    Args:
        cpus: The names of CPUs or instances.
        specs: A table that describes unreleased CPUs, each with its `cores` and a clock at least.
        suite: The one suite to predict. By default all are.
        sockets: The number of CPUs in each machine.
        results: The study whose advisor answers.

    Returns:
        A row for each machine and workload, with its `estimate` and the 90% interval from `low` to
        `high`. Only a row whose `kind` is `measured` is a published result.

    Raises:
        InputError: If no machine is given, a name or the suite is unknown, or there is no advisor.
    """
    market, remarks = inputs.open_market(results)
    if np.ndim(sockets):
        raise InputError("sockets: give one whole number.")
    _check_sockets([sockets])
    names = pd.DataFrame({"cpu": [cpus] if isinstance(cpus, str) else list(cpus)}, dtype=str)
    rows = placed(market, names, remarks)["row"].to_numpy(int)
    if specs is not None:
        released, market = len(market.table), inputs.with_unreleased(market, specs, remarks)
        rows = np.r_[rows, released : len(market.table)]
    if not len(rows):
        raise InputError("Name a CPU, or give a table of specifications with --specs.")
    return worded(predicting.predict(market, pd.unique(rows), suite, sockets, remarks))


@checked
def workloads(
    word: str | None = None, *, cloud: bool = False, results: str | Path | None = None
) -> pd.DataFrame:
    """List the programs and benchmarks that the advisor knows.

    Args:
        word: List only those that `like=word` stands for.
        cloud: List only those that ran on instances.
        results: The study whose advisor answers.

    Returns:
        A row for each workload, with the real programs first.

    Raises:
        InputError: If no workload is like the word, or there is no advisor.
    """
    market, remarks = inputs.open_market(results)
    return worded(
        Answer(likeness.listing(market, word, inputs.is_about_instances(market, cloud)), remarks)
    )


def _check_goals(by: str, demand: float | None, is_inventory: bool, picture: object) -> None:
    if by not in ("performance", "dollar", "watt"):
        raise InputError(f"Cannot rank by '{by}'. Choose from: performance, dollar, watt.")
    if demand is not None and not 0 < demand < 1e15:
        raise InputError(f"--demand is {demand:g}. Give jobs an hour, or a rate in your unit.")
    if is_inventory and (by != "dollar" or demand is not None or picture):
        raise InputError(
            "An inventory gets the cheapest move for each row, so --by, --demand, --html and "
            "--plot do not apply. They do for one row, as in --from NAME=COUNT."
        )


def _check_sockets(counts: Sequence[int]) -> None:
    if min(counts, default=1) < 1:
        raise InputError(f"A machine cannot have {min(counts)} sockets. Ask for 1 or more.")
