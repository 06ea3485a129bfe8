"""`corecast rank`, `compare`, `plan`, `predict` and `workloads`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

from corecast import api
from corecast.cli import answers
from corecast.cli import options as o
from corecast.cli.output import Format, show


class By(StrEnum):
    performance = "performance"
    dollar = "dollar"
    watt = "watt"


def rank(
    context: Context,
    measurements: Annotated[
        list[Path] | None,
        Argument(help="A table of `cpu` and a time or score, or a tool's file for each machine."),
    ] = None,
    like: o.Like = None,
    workload: o.Workload = None,
    better: o.Better = None,
    by: Annotated[
        By | None, Option(help="By default performance, or dollar for a deadline, demand or cost.")
    ] = None,
    within: Annotated[
        str | None, Option(metavar="TIME", help="A deadline for one run, such as 90s or 1h30m.")
    ] = None,
    demand: Annotated[
        float | None,
        Option(metavar="N", help="Jobs an hour, or a rate in your measurements' unit."),
    ] = None,
    current: Annotated[
        str | None,
        Option("--from", metavar="NAME[=COUNT]|FILE", help="Today's machine, or an inventory."),
    ] = None,
    years: Annotated[
        float | None, Option(help="Rank CPUs, bought for so many years, beside instances.")
    ] = None,
    kwh_price: Annotated[
        float | None, Option(metavar="USD", help="The price of electricity; by default 0.15.")
    ] = None,
    licence_per_core: Annotated[
        float | None, Option(metavar="USD", help="A year's licence for each core; by default 0.")
    ] = None,
    sockets: Annotated[
        list[int] | None, Option(min=1, help="Candidates' sockets; by default 1 and as measured.")
    ] = None,
    budget: o.Budget = None,
    max_watts: o.Watts = None,
    since: o.Since = None,
    vendor: o.Vendor = None,
    segment: o.Segment = None,
    prices: o.Prices = None,
    platform_cost: Annotated[
        float | None, Option(min=0, metavar="USD", help="What the rest of a machine costs.")
    ] = None,
    candidates: Annotated[Path | None, Option(help="A shortlist: rank only these.")] = None,
    specs: o.Specs = None,
    cloud: o.Cloud = None,
    provider: o.Provider = None,
    region: o.Region = None,
    pricing: o.Pricing = None,
    architecture: o.Architecture = None,
    vcpus: o.Vcpus = None,
    min_memory: o.Memory = None,
    include: o.Include = None,
    top: Annotated[int | None, Option(min=1, help="Rows to show: 10 in a table, else all.")] = None,
    plot: Annotated[Path | None, Option(help="Draw price against performance in this PNG.")] = None,
    html: Annotated[Path | None, Option(help="Write a page to explore the answer.")] = None,
    results: o.Results = None,
    output: o.Output = Format.table,
) -> None:
    """Rank CPUs or cloud instances for a workload that you measured, or that is like known ones."""
    table = api.rank(
        measurements or None,
        like=like,
        workload=workload,
        better=better,
        by=by,
        within=within,
        demand=demand,
        current=current,
        years=years,
        kwh_price=kwh_price,
        licence_per_core=licence_per_core,
        sockets=sockets or (),
        filters=o.filters(context.params),
        prices=prices or None,
        region=region or (),
        pricing=pricing,
        platform_cost=platform_cost,
        candidates=candidates,
        specs=specs,
        cloud=cloud,
        html=html,
        plot=plot,
        results=results,
    )
    if output == Format.table:
        table = answers.moves(table) if "move" in table else answers.first_rows(table, top or 10)
    show(table[:top] if output != Format.table or "move" in table else table, output)


def compare(
    cpus: Annotated[list[str], Argument(metavar="A B...", help="CPUs or instance types.")],
    like: o.Like = None,
    measured: Annotated[
        list[Path] | None, Option(help="Your measurements; may be repeated.")
    ] = None,
    workload: o.Workload = None,
    better: o.Better = None,
    specs: o.Specs = None,
    cloud: o.Cloud = None,
    results: o.Results = None,
    output: o.Output = Format.table,
) -> None:
    """Say how much faster each CPU or instance is than the first, with 90% intervals."""
    table = api.compare(
        cpus,
        like=like,
        measured=measured or None,
        workload=workload,
        better=better,
        specs=specs,
        cloud=cloud,
        results=results,
    )
    show(table.drop(columns=["supported", "whole"]) if output == Format.table else table, output)


def plan(
    context: Context,
    n: Annotated[
        int | None, Option("-n", help="How many to measure: 10 CPUs or 5 instances.")
    ] = None,
    available: Annotated[Path | None, Option(help="A list of those that you can get.")] = None,
    measured: Annotated[
        list[Path] | None, Option(help="A list or table of those measured; may be repeated.")
    ] = None,
    budget: o.Budget = None,
    max_watts: o.Watts = None,
    since: o.Since = None,
    vendor: o.Vendor = None,
    segment: o.Segment = None,
    prices: o.Prices = None,
    cloud: o.Cloud = None,
    provider: o.Provider = None,
    region: o.Region = None,
    pricing: o.Pricing = None,
    architecture: o.Architecture = None,
    vcpus: o.Vcpus = None,
    min_memory: o.Memory = None,
    include: o.Include = None,
    results: o.Results = None,
    output: o.Output = Format.table,
) -> None:
    """Choose the CPUs or cloud instances on which to measure a new workload."""
    table = api.plan(
        n,
        available=available,
        measured=measured or None,
        filters=o.filters(context.params),
        prices=prices or None,
        region=region or (),
        pricing=pricing,
        cloud=cloud,
        results=results,
    )
    show(answers.without_rates(table) if output == Format.table else table, output)


def predict(
    cpus: Annotated[list[str] | None, Argument(metavar="CPU...", show_default=False)] = None,
    specs: o.Specs = None,
    suite: Annotated[str | None, Option(help="Only this suite's workloads.")] = None,
    sockets: Annotated[int, Option(min=1, help="Sockets in the machine.")] = 1,
    results: o.Results = None,
    output: o.Output = Format.table,
) -> None:
    """Estimate each benchmark workload on some CPUs, with 90% intervals."""
    table = api.predict(cpus or [], specs=specs, suite=suite, sockets=sockets, results=results)
    show(answers.short_suites(table) if output == Format.table and not suite else table, output)


def workloads(
    word: Annotated[str | None, Argument(help="A kind, a suite or a word of a name.")] = None,
    cloud: o.Cloud = None,
    results: o.Results = None,
    output: o.Output = Format.table,
) -> None:
    """List the kinds, programs and benchmarks that --like takes."""
    table = api.workloads(word, cloud=bool(cloud), results=results)
    show(answers.kinds(table) if word is None and output == Format.table else table, output)
